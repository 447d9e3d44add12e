//! What trick-taking games for four have in common: the pack, the deal, tricks and following suit.

mod card;
mod trick;
mod voids;

use croupier_rules::prelude::*;

pub use card::{Card, Cards, Listed};
pub use trick::Trick;
pub use voids::Voids;

/// Thirteen cards for each slot.
pub fn deal(rng: &mut Rng) -> [Cards; 4] {
    let mut deck: Vec<Card> = Cards::DECK.iter().collect();
    deck.shuffle(rng);
    std::array::from_fn(|slot| deck[slot * 13..][..13].iter().copied().collect())
}

pub fn not_held(card: Card) -> Reason {
    Reason::new("card_not_held", format!("you do not hold {card}"))
}

pub fn must_follow(led: Card) -> Reason {
    let message = format!("you must follow {}", led.suit_name());
    Reason::new("must_follow_suit", message)
}
