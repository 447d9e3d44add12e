//! The games that the engines offer, which the lobby knows by name and size alone.

use std::sync::Arc;

use croupier_proto::{Refusal, v1};

use crate::cluster::Engines;

pub fn all(engines: &Engines) -> Result<Arc<[v1::Game]>, Refusal> {
    let games = Some(engines.games()).filter(|games| !games.is_empty());
    games.ok_or_else(|| Refusal::unavailable("no engine is running; try again shortly"))
}

/// The game that a request names, in any letter case.
pub fn find(engines: &Engines, typed: &str) -> Result<v1::Game, Refusal> {
    let games = all(engines)?;
    let found = games
        .iter()
        .find(|game| game.game.eq_ignore_ascii_case(typed.trim()));
    found.cloned().ok_or_else(|| {
        let names: Vec<&str> = games.iter().map(|game| game.game.as_str()).collect();
        Refusal::invalid("game", format_args!("must be one of {}", names.join(", ")))
    })
}
