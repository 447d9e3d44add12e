//! What a game and its stages declare about themselves.

use std::ops::RangeInclusive;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// What a game declares about itself. [`crate::Game`] explains each part.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Outline<'a> {
    pub name: &'a str,
    pub slots: RangeInclusive<usize>,
    pub stage_count: usize,
    pub version: u32,
    pub equal_slots: bool,
    pub rated_after: Option<u32>,
    pub search: Search,
    pub undo: bool,
    pub on_timeout: OnTimeout,
    pub has_setup: bool,
}

/// What a stage declares about itself. [`crate::Stage`] explains each part.
#[derive(Clone, Copy, Debug)]
#[doc(hidden)]
pub struct StageOutline<'a> {
    pub id: &'static str,
    pub next: &'a [&'static str],
    pub verbs: &'a [&'static str],
    /// Empty in a stage without side moves.
    pub side_verbs: &'a [&'static str],
    pub time: Option<Duration>,
}

/// JSON Schemas of what a game reads and writes. That of events has a branch for each type, in
/// which the data is the one property, named for the type.
#[derive(Clone, Debug)]
#[doc(hidden)]
pub struct Schemas {
    pub options: String,
    pub view: String,
    pub event: String,
    /// Empty for a game without setups.
    pub setup: String,
}

/// What happens when a player runs out of time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OnTimeout {
    /// The simple bot plays for them until they wake.
    #[default]
    StandIn,
    /// They lose, as if they had resigned.
    Forfeit,
    /// [`Stage::default_move`](crate::Stage::default_move) is made for them, and they play on.
    DefaultMove,
}

/// How the strong bot spends its time on a game.
#[derive(Clone, Copy, Debug)]
pub struct Search {
    /// How many moves it may build for one decision. It counts work, not time, so that a seed
    /// gives the same move on any machine.
    pub budget: u32,
    /// How many of the best rated moves it weighs.
    pub candidates: usize,
    /// How many times the turn passes before it asks [`crate::Game::worth`]. A pause stops it too.
    pub horizon: u32,
}

impl Search {
    /// The usual settings. Change some with `Search { budget: 10_000, ..Search::DEFAULT }`.
    pub const DEFAULT: Self = Self {
        budget: 50_000,
        candidates: 16,
        horizon: 100,
    };
}
