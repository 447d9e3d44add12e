//! One table as a pure state machine: it takes an [`Input`] and the time, and returns [`Effects`].
//!
//! Everything that is the same for every game is here: seats, clocks, stand-in AIs, retries and the
//! ending. It reads no clock, draws no randomness but its seed's, and does no IO.
//!
//! A table runs its game's code with no guard. After a panic it must be dropped, and its last stored
//! state aborted: see [`Table::load_without_game`].
//!
//! This crate is internal to Croupier and has no stable API: depend on `croupier`.

mod api;
mod bots;
mod chain;
mod change;
mod clocks;
mod departures;
mod difference;
mod drivers;
mod ending;
mod erasure;
mod events;
mod flow;
mod from_info;
mod holders;
mod host;
mod idempotency;
mod moves;
mod oversight;
mod own_words;
mod prompts;
mod rating;
mod record;
mod rematch;
mod requests;
mod script_world;
mod scripts;
mod seating;
mod settings;
mod setups;
mod side_moves;
mod stalling;
mod state;
mod teams;
mod timeouts;
mod timing;
mod undo;
mod validation;
mod versions;
mod views;

use std::sync::Arc;

use croupier_proto::TableId;
use croupier_rules::{Match, Rules};

pub use api::{BotDecision, Effects, Input, LoadError, Opening, Secrets, describe};
pub use chain::{Chain, plain_state};
pub use change::GAME_FAILED;
pub use croupier_proto::time::Millis;
pub use croupier_rules::Catalog;
pub use erasure::Eraser;
pub use oversight::{OpenTurn, stored_game_state};
pub use record::{stored_game, stored_stage};
pub use versions::Properties;

use settings::Settings;
use state::State;

/// A table, from its creation to its rematch.
pub struct Table {
    id: TableId,
    /// `None` only for an aborted table of a game that this server lacks, or one about to be aborted.
    rules: Option<Arc<dyn Rules>>,
    settings: Settings,
    /// The state at the start of the game, by which later ones are shortened.
    /// Only a table that began in format 1 has one.
    base: Option<Box<[u8]>>,
    state: State,
    /// `None` before the start, and after an abort.
    game: Option<Box<dyn Match>>,
    next_index: u64,
    /// The table was loaded under new rules, which await other slots or timers than its stored drivers
    /// do.
    out_of_step: bool,
    /// If false, the table is aborted once it is full.
    may_start: bool,
}

/// Runs the examples of the manual's page on scenarios.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/scenarios.md")]
struct ScenariosPage;
