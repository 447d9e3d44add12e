//! Fuzz targets. Each module has `check`, which panics on a fault, and `seeds`, from real play.

mod database;
pub mod differences;
mod edits;
pub mod moves;
pub mod options;
pub mod page_tokens;
mod play;
pub mod small_parsers;
pub mod stored_records;
pub mod websocket;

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

macro_rules! targets {
    ($($name:ident),*) => {
        &[$(Target { name: stringify!($name), check: $name::check, seeds: $name::seeds }),*]
    };
}

pub const TARGETS: &[Target] = targets![
    differences,
    moves,
    options,
    page_tokens,
    small_parsers,
    stored_records,
    websocket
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
