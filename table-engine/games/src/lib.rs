//! The games that ship with Croupier: [`Hearts`], [`Spades`], [`Chess`], [`Backgammon`] and [`Dice`].
//!
//! Serve all with [`catalog`], or some with [`Catalog::with`]. Their moves, views and events are
//! stable as JSON. The Rust types behind those are public for Croupier's own tests alone, and may
//! change in any release.

#![warn(missing_docs)]

#[doc(hidden)]
pub mod backgammon;
#[doc(hidden)]
pub mod cards;
#[doc(hidden)]
pub mod chess;
#[doc(hidden)]
pub mod dice;
#[doc(hidden)]
pub mod hearts;
#[doc(hidden)]
pub mod spades;

use croupier_rules::Catalog;

#[doc(inline)]
pub use backgammon::Backgammon;
#[doc(inline)]
pub use chess::Chess;
#[doc(inline)]
pub use dice::Dice;
#[doc(inline)]
pub use hearts::Hearts;
#[doc(inline)]
pub use spades::Spades;

/// Every game in this crate.
pub fn catalog() -> Catalog {
    let catalog = Catalog::new().with::<Hearts>();
    let catalog = catalog.with::<Backgammon>().with::<Dice>();
    catalog.with::<Spades>().with::<Chess>()
}

/// Lets serde skip a field that has its default value, which keeps stored states short.
fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The positions of a mask's set bits, from the lowest.
fn bits(mask: impl Into<u64>) -> impl Iterator<Item = usize> {
    let mut mask = mask.into();
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize)?;
        mask &= mask - 1;
        Some(bit)
    })
}
