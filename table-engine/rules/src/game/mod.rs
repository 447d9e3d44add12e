//! The traits that a Rust game implements. `native` makes a `Logic` of them, and nothing else in
//! the automaton or the bots knows them.

mod any_moves;
mod events;
pub(crate) mod options;
pub mod scripts;
pub(crate) mod setup;
pub(crate) mod side;
pub(crate) mod stage;

use std::ops::RangeInclusive;

use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) use self::any_moves::AnyMoves;
use self::scripts::Scripts;
use crate::{AnySeatSetup, AnyStage, BadOption, OnTimeout, Rng, Saved, Search, Slot};

/// A game, implemented on its whole state, secrets included. The state is stored as JSON after
/// every move, and no client ever receives it.
pub trait Game: Clone + Send + Serialize + DeserializeOwned + 'static {
    /// What clients call the game.
    const NAME: &'static str;
    /// How many may play.
    const SLOTS: RangeInclusive<usize>;
    /// The automaton. Play begins in the first stage.
    const STAGES: &'static [AnyStage<Self>];
    /// Says that no slot is better than another, because the game draws who begins with its `Rng`
    /// or all begin together. If this is false, the server draws the players' slots, and does not
    /// rate a table at which a player chose one.
    const EQUAL_SLOTS: bool = false;
    /// How many moves a player must make before a result against them raises a rating. With
    /// `None` it is one move, or ten for a player who resigns or leaves.
    const RATED_AFTER: Option<u32> = None;
    /// Raise it when the stored state changes shape, and write [`Game::upgrade`].
    const VERSION: u32 = 1;
    /// How the strong bot spends its time on this game.
    const SEARCH: Search = Search::DEFAULT;
    /// Lets players take back moves that used no chance and showed nothing hidden. Unless the view
    /// is the whole state, this needs [`Game::sample`], and each such move must call
    /// [`Context::allow_undo`](crate::Context::allow_undo).
    const UNDO: bool = false;
    /// What a timeout does at a table that does not choose.
    const ON_TIMEOUT: OnTimeout = OnTimeout::StandIn;
    /// What each player brings to the table: see [`crate::SeatSetup`].
    const SETUP: Option<AnySeatSetup<Self>> = None;

    /// A struct, read from the JSON object that a table is created with; or [`crate::NoOptions`].
    type Options: DeserializeOwned + JsonSchema;
    /// All that one viewer may know. Prompts, refusals and bots get nothing else.
    type View: PartialEq + Send + Serialize + JsonSchema + 'static;
    /// An enum, in which a variant's name is the event's type and its fields the data; or `()`.
    type Event: Serialize + JsonSchema;

    /// The state in which the first stage is entered.
    fn new(options: Self::Options, slots: usize, rng: &mut Rng) -> Self;

    /// What a slot sees, or with `None` a spectator.
    fn view(&self, viewer: Option<Slot>) -> Self::View;

    /// Ranks the slots: higher is better. Also asked in mid-game, after resignations and at the
    /// move bound.
    fn score(&self, slot: Slot) -> i64;

    /// Whether the slot is eliminated while others play on. It must score below those still in.
    fn is_out(&self, _slot: Slot) -> bool {
        false
    }

    /// The slot's team, from 0, at a table of this many slots. Everybody knows it from the start.
    /// A team ranks by its best score, shares a place, and resigns as one.
    fn team(_slot: Slot, _slots: usize) -> Option<usize> {
        None
    }

    /// A team that the server shows only when the game is over, and then ranks like any other.
    fn secret_team(&self, _slot: Slot) -> Option<usize> {
        None
    }

    /// Whether the game is drawn, and not lost, if this slot forfeits on time now.
    fn draws_on_timeout(&self, _slot: Slot) -> bool {
        false
    }

    /// Checks what the options' type cannot, such as whether they suit this many slots.
    fn check(_options: &Self::Options, _slots: usize) -> Result<(), BadOption> {
        Ok(())
    }

    /// After this many moves and pauses the game ends, and is ranked as it stands. A player who
    /// stalled is then last. If none did, the table is unrated and its stakes go back.
    fn move_bound(&self) -> u32 {
        10_000
    }

    /// The chips that each slot gets back, which must add up to a stake for each slot. `None`
    /// shares them by place. Whoever resigned gets no more than that share, and those in first
    /// place divide the difference.
    fn payouts(&self, _places: &[u32], _stake: i64) -> Option<Vec<i64>> {
        None
    }

    /// The game's tutorial, hints, achievements and bots' remarks. The rules know nothing of them.
    fn scripts() -> Option<&'static Scripts<Self>> {
        None
    }

    /// Rewrites a stored state of `saved.version` as the next version. Returns false if it cannot.
    fn upgrade(_saved: &mut Saved) -> bool {
        false
    }

    /// A random state in which `slot` would have this view. With it, the strong bot can search.
    fn sample(_view: &Self::View, _slot: Slot, _rng: &mut Rng) -> Option<Self> {
        None
    }

    /// How good this state is for `slot`, where the strong bot stops looking ahead.
    fn worth(&self, slot: Slot) -> f32 {
        self.score(slot) as f32
    }
}
