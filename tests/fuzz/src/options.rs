//! Any options for any game, and then a few moves. The input chooses a game and its slots; the rest
//! is the JSON.

use croupier_proto::{Reason, TableId, v1::TableStatus};
use croupier_table::Table;

use crate::{
    pick, picking,
    play::{CATALOG, GAMES, START, advance, create},
};

const MOVES: usize = 6;

pub fn check(mut input: &[u8]) {
    let Some(&(game, slots, _)) = pick(GAMES, &mut input) else {
        return;
    };
    let (mut table, first) = match create(game, slots, &String::from_utf8_lossy(input), 0) {
        Ok(created) => created,
        Err(refusal) => {
            assert_eq!(refusal.reason, Reason::ParamInvalid);
            assert_eq!(refusal.get("field"), Some("options_json"));
            return;
        }
    };
    assert_eq!(
        (first.warning, table.status()),
        (None, TableStatus::Playing)
    );

    let mut now = START;
    let later = (0..MOVES).map_while(|_| advance(&mut table, &mut now));
    let last = later.filter_map(|effects| effects.step).last();
    let last = last.expect("the game gets under way");
    let loaded = Table::load(&CATALOG, TableId(1), &table.settings(), &last).unwrap();
    assert_eq!(loaded.views(now), table.views(now));
}

pub fn seeds() -> Vec<Vec<u8>> {
    let games = GAMES.iter().enumerate();
    let seeds = games.map(|(index, (_, _, options))| picking(index, options.as_bytes()));
    seeds.collect()
}

/// The tests of the lobby's `address` look for this here.
#[cfg(test)]
pub(crate) fn parse_network(text: &str) -> anyhow::Result<ipnet::IpNet> {
    let alone = text.trim().parse::<std::net::IpAddr>();
    Ok(alone.map(ipnet::IpNet::from).or_else(|_| text.parse())?)
}

#[test]
fn every_game_is_fuzzed() {
    for rules in CATALOG.games() {
        let name = rules.name();
        assert!(GAMES.iter().any(|game| game.0 == name), "add {name}");
    }
}
