//! Fuzz targets. Each has a check, which panics on a fault, and seeds, most of them from real play.

mod database;
pub mod differences;
mod edits;
pub mod moves;
pub mod options;
pub mod page_tokens;
mod play;
pub mod requests;
pub mod settings;
pub mod small_parsers;
pub mod stored_records;
pub mod websocket;
pub mod weights;

// These are private in their crates, so they are compiled here a second time.
#[path = "../../../lobby/src/server/address.rs"]
mod address;
#[allow(dead_code)]
#[path = "../../../lobby/src/cluster"]
mod cluster {
    pub mod view_patch;
}
#[path = "../../../lobby/src/page.rs"]
mod page;
#[path = "../../../table-engine/sandbox/src/source_map.rs"]
mod source_map;
#[allow(dead_code)]
#[path = "../../../lobby/src/text.rs"]
mod text;
#[path = "../../../clients/rust/src/views.rs"]
mod views;
#[path = "../../../lobby/src/word_filter.rs"]
mod word_filter;

use croupier_proto::v1;

pub struct Target {
    pub name: &'static str,
    pub check: fn(&[u8]),
    pub seeds: fn() -> Vec<Vec<u8>>,
}

/// A module's `check` and `seeds`, or a function of `small_parsers` with one seed.
macro_rules! targets {
    ($($module:ident),*; $($parser:ident $seed:literal),*) => {
        &[
            $(Target { name: stringify!($module), check: $module::check, seeds: $module::seeds },)*
            $(Target {
                name: stringify!($parser),
                check: |input| small_parsers::$parser(&String::from_utf8_lossy(input)),
                seeds: || vec![$seed.into()],
            },)*
        ]
    };
}

pub const TARGETS: &[Target] = targets![
    differences, moves, options, page_tokens, requests, settings, stored_records, websocket, weights;
    chat "# Words\n*darn\ngo away\0 D4rn it, gö  AWAY\u{200d}!",
    forwarded_for "[2001:db8::1]:80, ::ffff:10.0.0.2,10.0.0.3",
    position "r3k3/8/8/3pP3/8/8/8/4K2R w Kq d6 0 9",
    source_maps "AAAA,IACgB;;ACDA,KAAK"
];

/// Takes two bytes off the input, to choose one of `items`.
fn pick<'i, T>(items: &'i [T], input: &mut &[u8]) -> Option<&'i T> {
    let (number, rest) = input.split_first_chunk()?;
    *input = rest;
    items.get(usize::from(u16::from_le_bytes(*number)) % items.len())
}

/// The input from which [`pick`] takes this item, and leaves `rest`.
fn picking(index: usize, rest: &[u8]) -> Vec<u8> {
    let index = u16::try_from(index).expect("two bytes can choose any item");
    [&index.to_le_bytes(), rest].concat()
}

#[test]
fn every_target_passes_on_its_seeds() {
    for target in TARGETS {
        let seeds = (target.seeds)();
        assert!(!seeds.is_empty(), "{} has no seeds", target.name);
        seeds.iter().for_each(|seed| (target.check)(seed));
    }
}
