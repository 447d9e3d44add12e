//! The API in which Croupier's games are written.
//!
//! A game is its state ([`Game`]) and an automaton of [`Stage`]s. A stage says whom it awaits,
//! asks for a move as questions over that slot's view ([`Ask`]), and applies the move. Prompts,
//! validation, move lists and bots all come from those questions.
//!
//! A [`Catalog`] gives games to a server. The [`kit`] tests a whole game, and a [`Position`] one
//! situation in it. What these pages do not show is for Croupier's own crates, and may change in
//! any release.
//!
//! ```
//! use croupier_rules::prelude::*;
//!
//! /// Two players take one to three sticks in turn, and the last stick wins.
//! #[derive(Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
//! struct Nim {
//!     sticks: i64,
//!     turn: Slot,
//! }
//!
//! impl Game for Nim {
//!     const NAME: &str = "nim";
//!     const SLOTS: RangeInclusive<usize> = 2..=2;
//!     const STAGES: &[AnyStage<Self>] = &[stage(Taking)];
//!     type Options = NoOptions;
//!     type View = Self;
//!     type Event = ();
//!
//!     fn new(_: NoOptions, _slots: usize, rng: &mut Rng) -> Self {
//!         Self { sticks: rng.random_range(10..20), turn: 0 }
//!     }
//!     fn view(&self, _viewer: Option<Slot>) -> Self {
//!         self.clone()
//!     }
//!     fn score(&self, slot: Slot) -> i64 {
//!         (self.sticks == 0 && self.turn != slot).into()
//!     }
//! }
//!
//! struct Taking;
//!
//! impl Stage<Nim> for Taking {
//!     const ID: &str = "taking";
//!     const NEXT: &[&str] = &[FINISHED];
//!     const VERBS: &[&str] = &["take"];
//!     type Move = i64;
//!
//!     fn awaits(game: &Nim) -> Awaits {
//!         Awaits::Turn(game.turn)
//!     }
//!     fn build(view: &Nim, ask: &mut Ask) -> Asked<i64> {
//!         ask.pick("verb", Self::VERBS)?;
//!         ask.number("sticks", 1..=view.sticks.min(3))
//!     }
//!     fn apply(game: &mut Nim, slot: Slot, taken: i64, cx: &mut Context<Nim>) -> Next {
//!         cx.announce_move();
//!         (game.sticks, game.turn) = (game.sticks - taken, 1 - slot);
//!         if game.sticks == 0 { Next::To(FINISHED) } else { Next::Stay }
//!     }
//! }
//!
//! croupier_rules::kit::check::<Nim>();
//! ```

#![warn(missing_docs)]

#[doc(hidden)]
pub mod arena;
pub mod kit;
#[doc(hidden)]
pub mod logic;

mod ask;
mod automaton;
mod book;
mod bots;
mod catalog;
mod context;
mod erased;
mod flow;
mod game;
mod halt;
mod history;
mod key;
mod moves;
mod names;
mod native;
mod options;
mod outline;
mod own_words;
mod path;
mod position;
mod reason;
mod reserved;
mod saved;
mod slots;
mod standings;
mod undo;
mod weighing;

pub use ask::{Amounts, Ask, Label, Labelled, Question};
pub use automaton::Automaton;
pub use bots::network;
pub use catalog::Catalog;
pub use context::{Context, Event};
pub use erased::Match;
pub use flow::{Awaits, FINISHED, Next, WAITING};
pub use game::setup::{AnySeatSetup, SeatSetup, seat_setup};
pub use game::side::{AnySideMoves, SideMoves, side_moves};
pub use game::stage::{AnyStage, Stage, stage};
pub use game::{Game, scripts};
pub use halt::{Asked, Because, Halt};
pub use moves::{MoveList, Prompt};
pub use options::{BadOption, NoOptions, Within};
pub use outline::{OnTimeout, Search};
pub use position::Position;
pub use reason::{MoveError, Reason};
pub use saved::{LoadError, Saved};
pub use slots::{Slot, Slots};
pub use standings::by_place as payouts_by_place;
pub use undo::{UndoReach, Undone};

#[doc(hidden)]
pub use {
    bots::{Job, Level},
    catalog::{Rules, RulesOf},
    key::MOVE_LIMITS,
    names::Names,
    native::Native,
    outline::Schemas,
    reserved::{SERVER_EVENTS, TIMED_OUT_EVENT, UNDO_EVENTS, UNDO_VERBS, reserved_events},
};

/// The only source of chance. The server seeds it for each table, and the seed never leaves.
///
/// The [`prelude`] has `rand`'s traits: `rng.random_range(1..=6)`, `deck.shuffle(rng)`.
pub type Rng = rand_chacha::ChaCha8Rng;

/// The most that a table's state may take as JSON, together with the events of one move. More is a
/// fault, long before it could fail the commit that the table shares with others.
pub const MAX_STEP_BYTES: usize = 1 << 20;

/// Everything that a game's source needs.
pub mod prelude {
    pub use std::ops::RangeInclusive;
    pub use std::time::Duration;

    pub use rand::seq::{IndexedRandom, IteratorRandom, SliceRandom};
    pub use rand::{RngExt, SeedableRng};
    pub use schemars::JsonSchema;
    pub use serde::{Deserialize, Serialize};

    pub use crate::{
        AnySeatSetup, AnySideMoves, AnyStage, Ask, Asked, Awaits, BadOption, Because, Context,
        FINISHED, Game, Next, NoOptions, OnTimeout, Reason, Rng, Saved, Search, SeatSetup,
        SideMoves, Slot, Slots, Stage, Within, seat_setup, side_moves, stage,
    };
}
