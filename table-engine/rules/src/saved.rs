//! The stored form of a match. Every later release reads it: add fields, and change none.

use std::borrow::Cow;
use std::ops::Not;

use serde::{Deserialize, Serialize};
use serde_json::{Value, value::RawValue};

use crate::automaton::Progress;
use crate::history::History;
use crate::logic::{Logic, SavedJson, find_stage};
use crate::names::Names;
use crate::{Automaton, FINISHED, Slot, Slots};

/// A stored state of an older version, for [`Game::upgrade`](crate::Game::upgrade) to rewrite in place.
#[derive(Debug)]
#[non_exhaustive]
pub struct Saved {
    /// The [`Game::VERSION`](crate::Game::VERSION) whose shape it has.
    pub version: u32,
    /// The stage's id.
    pub stage: String,
    /// The game's state as JSON.
    pub state: Value,
}

/// Why a stored state cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// It is newer than the game, or [`Game::upgrade`](crate::Game::upgrade) gave up on it.
    #[error(
        "{game} state version {found} is unknown: this server has version {known}{}",
        if found < known { ", and the game's `upgrade` is missing or returned false" } else { "" }
    )]
    Version {
        /// The game's name.
        game: &'static str,
        /// The stored version.
        found: u32,
        /// The game's own version.
        known: u32,
    },
    /// It is in a stage that the game does not have.
    #[error("the stored stage {0:?} is unknown")]
    Stage(String),
    /// It does not parse. serde's message is left out, since it may quote a secret.
    #[error(
        "the stored state is corrupt at column {0}, or does not fit the game's type: \
         if the type has changed, raise `VERSION` and check `upgrade`"
    )]
    Corrupt(usize),
}

impl From<serde_json::Error> for LoadError {
    fn from(error: serde_json::Error) -> Self {
        Self::Corrupt(error.column())
    }
}

#[derive(Serialize, Deserialize)]
struct Record<'a, S> {
    v: u32,
    #[serde(borrow)]
    stage: Cow<'a, str>,
    slots: usize,
    moves: u32,
    /// This and `chance` are left out while they equal `moves`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    wait: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    chance: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    turn: Option<(Slot, u32)>,
    #[serde(default, skip_serializing_if = "Not::not")]
    cut_off: bool,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    sealed: Cow<'a, [(Slot, Vec<String>)]>,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    side_movers: Cow<'a, [Slot]>,
    state: S,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    history: Option<Cow<'a, History>>,
}

const NOT_JSON: &str = "a game's state must serialise as JSON";

fn record<L: Logic>(position: &Automaton<L>) -> Record<'_, &L::State> {
    let progress = position.progress;
    let unless_moves = |count: u32| (count != progress.moves).then_some(count);
    Record {
        v: position.logic.outline().version,
        stage: position.stage_id().into(),
        slots: position.slots,
        moves: progress.moves,
        wait: unless_moves(progress.wait),
        chance: unless_moves(progress.chance),
        turn: progress.turn,
        cut_off: progress.is_cut_off,
        sealed: position.sealed.as_slice().into(),
        side_movers: position.side_movers.as_slice().into(),
        state: &position.game,
        history: position.history.as_deref().map(Cow::Borrowed),
    }
}

pub(crate) fn save<L: Logic>(position: &Automaton<L>, out: &mut Vec<u8>) {
    serde_json::to_writer(out, &record(position)).expect(NOT_JSON);
}

pub(crate) fn to_raw<L: Logic>(position: &Automaton<L>) -> Box<RawValue> {
    serde_json::value::to_raw_value(&record(position)).expect(NOT_JSON)
}

pub(crate) fn load<L: Logic>(logic: &L, json: &[u8]) -> Result<Automaton<L>, LoadError> {
    let record: Record<&RawValue> = serde_json::from_slice(json)?;
    if record.slots > Slots::MAX || record.turn.is_some_and(|(slot, _)| slot >= record.slots) {
        return Err(LoadError::Corrupt(0));
    }
    let outline = logic.outline();
    let is_current = record.v == outline.version;
    let (game, stage) = if is_current {
        (serde_json::from_str(record.state.get())?, record.stage)
    } else {
        let saved = upgraded(logic, &record)?;
        (serde_json::from_str(saved.state.get())?, saved.stage.into())
    };
    let found = find_stage(logic, &stage);
    if found.is_none() && stage != FINISHED {
        return Err(LoadError::Stage(stage.into_owned()));
    }
    let mut position = Automaton::new(logic.clone(), game, record.slots, found);
    position.progress = Progress {
        moves: record.moves,
        wait: record.wait.unwrap_or(record.moves),
        chance: record.chance.unwrap_or(record.moves),
        turn: record.turn,
        is_cut_off: record.cut_off,
    };
    position.side_movers = record.side_movers.into_owned();
    let history = record.history.filter(|_| is_current && outline.undo);
    position.history = history.map(|history| Box::new(history.into_owned()));
    // A fix to the rules may have outlawed a sealed move.
    position.keep_sealed(record.sealed.into_owned());
    Ok(position)
}

fn upgraded(logic: &impl Logic, record: &Record<&RawValue>) -> Result<SavedJson, LoadError> {
    let outline = logic.outline();
    let unknown = || LoadError::Version {
        game: Names::default().keep(outline.name),
        found: record.v,
        known: outline.version,
    };
    if record.v > outline.version {
        return Err(unknown());
    }
    let mut saved = SavedJson {
        version: record.v,
        stage: record.stage.to_string(),
        state: record.state.to_owned(),
    };
    for version in record.v..outline.version {
        saved.version = version;
        if !logic.upgrade(&mut saved)? {
            return Err(unknown());
        }
    }
    Ok(saved)
}
