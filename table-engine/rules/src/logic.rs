//! A game as a value. The automaton, the bots and the kit know a game only as a [`Logic`], which
//! the Rust traits provide as [`crate::Native`], and a script's module can provide too.

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::value::RawValue;

use crate::book::Book;
pub use crate::outline::{Outline, Schemas, StageOutline};
pub use crate::weighing::{Choices, Weighing};
use crate::{Ask, Asked, Awaits, BadOption, Context, Event, Next, Rng, Slot, Slots};

/// A [`crate::Saved`] whose state is still text. A `Value` would sort each object's properties, whose
/// order a TypeScript game can see.
#[derive(Deserialize)]
pub struct SavedJson {
    /// The version whose shape it has.
    pub version: u32,
    /// The stage's id.
    pub stage: String,
    /// The game's state.
    pub state: Box<RawValue>,
}

/// The moves that a stage waits for, or its side moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MoveSet {
    pub stage: usize,
    pub side: bool,
}

/// A cheap handle to a game's rules. A stage is named by its index, and a fault is a panic.
///
/// Each method does what its namesake in [`crate::Game`], [`crate::Stage`] or [`crate::SideMoves`] does.
pub trait Logic: Clone + Send + Sync + 'static {
    type State: Clone + Send + Serialize + DeserializeOwned;
    type View: PartialEq + Send + Serialize;

    fn outline(&self) -> Outline<'_>;
    fn stage(&self, stage: usize) -> StageOutline<'_>;
    fn schemas(&self) -> Schemas;
    fn team(&self, slot: Slot, slots: usize) -> Option<usize>;
    fn book(&self) -> Option<&Book>;

    fn check_options(&self, options_json: &str, slots: usize) -> Result<(), BadOption>;
    fn is_tutorial(&self, options_json: &str, slots: usize) -> bool;
    /// This and [`Self::standard_setup`] are called only for a game that has setups, and with
    /// options that it accepts.
    fn check_setup(&self, options_json: &str, slots: usize, setup_json: &str)
    -> Result<(), String>;
    fn standard_setup(&self, options_json: &str, slots: usize, rng: &mut Rng) -> String;
    /// `setups` has a checked setup for each slot, or none in a game without them.
    fn new_state(
        &self,
        options_json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
    ) -> Result<Self::State, BadOption>;
    /// Rewrites a state as the next version's. It gives false if the game cannot.
    fn upgrade(&self, saved: &mut SavedJson) -> serde_json::Result<bool>;

    fn view(&self, state: &Self::State, viewer: Option<Slot>) -> Self::View;
    fn sample(&self, view: &Self::View, slot: Slot, rng: &mut Rng) -> Option<Self::State>;
    fn score(&self, state: &Self::State, slot: Slot) -> i64;
    fn worth(&self, state: &Self::State, slot: Slot) -> f32;
    fn is_out(&self, state: &Self::State, slot: Slot) -> bool;
    fn secret_team(&self, state: &Self::State, slot: Slot) -> Option<usize>;
    fn draws_on_timeout(&self, state: &Self::State, slot: Slot) -> bool;
    fn move_bound(&self, state: &Self::State) -> u32;
    fn payouts(&self, state: &Self::State, places: &[u32], stake: i64) -> Option<Vec<i64>>;
    /// See [`crate::scripts::Scripts::notice`]. `view` is called only if the event has a notice.
    fn notice(
        &self,
        view: impl FnOnce() -> Self::View,
        slot: Slot,
        event_type: &str,
    ) -> Option<&'static str>;

    fn enter(&self, stage: usize, state: &mut Self::State, cx: &mut Context<Self::State>) -> Next;
    fn proceed(&self, stage: usize, state: &mut Self::State, cx: &mut Context<Self::State>)
    -> Next;
    fn awaits(&self, stage: usize, state: &Self::State) -> Awaits;
    fn invites(&self, stage: usize, state: &Self::State) -> Slots;
    fn default_move(&self, stage: usize, view: &Self::View, slot: Slot) -> Option<Vec<String>>;

    fn build(&self, of: MoveSet, view: &Self::View, ask: &mut Ask) -> Asked<()>;
    /// Builds the move, and applies it.
    fn apply(
        &self,
        of: MoveSet,
        state: &mut Self::State,
        view: &Self::View,
        ask: &mut Ask,
        cx: &mut Context<Self::State>,
    ) -> Asked<Next>;
    /// Calls [`Weighing::run`] with the functions that build and rate these moves.
    fn weigh(&self, of: MoveSet, view: &Self::View, weighing: Weighing) -> Choices;
    /// Builds the move, and seals it. The event is given as a public one, and is then hidden.
    fn seal(&self, stage: usize, view: &mut Self::View, ask: &mut Ask) -> Asked<Option<Event>>;
    /// Builds the move, and evaluates it.
    fn evaluate(
        &self,
        stage: usize,
        view: &Self::View,
        ask: &mut Ask,
        closely: bool,
    ) -> Option<f32>;
}

pub(crate) fn stages(logic: &impl Logic) -> impl Iterator<Item = StageOutline<'_>> {
    (0..logic.outline().stage_count).map(|stage| logic.stage(stage))
}

pub(crate) fn find_stage(logic: &impl Logic, id: &str) -> Option<usize> {
    stages(logic).position(|stage| stage.id == id)
}
