//! The test kit: `kit::check::<MyGame>()` plays seeded games and checks what the server relies on.

mod balance;
mod declaration;
mod legality;
mod outcome;
mod playout;
mod secrets;
mod setups;
mod side_moves;
mod stalling;
mod supervisor;
mod transcript;

use std::io::{Write, stderr};
use std::sync::Arc;
use std::time::Duration;

use crate::logic::Logic;
use crate::native::Native;
use crate::{Game, Rng, Slot};
use playout::Playout;
use supervisor::supervise;

pub use crate::arena::{Balance, Estimate};

/// This is long, since checking one step runs the game's code thousands of times in a debug build.
const DEFAULT_PATIENCE: Duration = Duration::from_secs(15);
/// How many decisions with very many moves get every check in each game. Later ones get fewer.
const LARGE_DECISIONS: usize = 1;

/// Checks a game with its default options, and panics with a report if it is at fault.
#[track_caller]
pub fn check<G: Game>() {
    Kit::<G>::new().check();
}

/// What the kit checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Check {
    /// Stage ids are distinct, and edges lead from the first stage to every other and to the end.
    /// No event has the name of one of the server's.
    Declaration,
    /// The kit's options are accepted.
    Options,
    /// Nothing panics. An undeclared transition does, and so do payouts that do not add up.
    NoPanic,
    /// Games end by themselves, before their move bound.
    MoveBound,
    /// Listing, prompts and validation agree.
    Agreement,
    /// Whoever must move has a move, and every option leads to one.
    NoDeadEnd,
    /// Saving and loading change nothing, then or later.
    SaveAndLoad,
    /// The order in which sealed moves arrive changes nothing.
    SealedOrder,
    /// What is hidden from a viewer does not show in their view, events or the awaited slots.
    Secrets,
    /// Every step returns within the kit's [patience](Kit::patience).
    Time,
    /// No step recurses or allocates without end. Nothing can stop one that does, so the kit prints
    /// its report and ends the process.
    Memory,
    /// In a game with [`Game::EQUAL_SLOTS`], the same slot does not always begin.
    EqualSlots,
    /// No slot can keep the game going round by itself.
    Stalling,
    /// Side moves and the awaited move may come in any order, and leave a game that can go on.
    SideMoves,
    /// An undo restores the state before the move, and no move that shows a secret can be undone.
    Undo,
    /// The setups are accepted, and a slot's setup does not show to anybody else.
    Setups,
    /// Every slot has a team or none has, and partners are paid alike.
    Teams,
    /// A stage's default move is legal.
    DefaultMove,
    /// While the game goes on, whoever is [out](Game::is_out) ranks below all who are still in.
    Elimination,
}

/// A fault that the kit has found.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{check:?}: {message}")]
#[non_exhaustive]
pub struct Failure {
    /// The check that failed.
    pub check: Check,
    /// What is wrong, with the seed and the last moves before it.
    pub message: String,
}

fn ensure(holds: bool, check: Check, message: impl FnOnce() -> String) -> Result<(), Failure> {
    let message = || Failure {
        check,
        message: message(),
    };
    holds.then_some(()).ok_or_else(message)
}

/// Changes at random what a slot must not know, and nothing else.
pub type Vary<G> = fn(&mut G, Slot, &mut Rng);

type VaryWith<S> = Arc<dyn Fn(&mut S, Slot, &mut Rng) + Send + Sync>;

/// [`check`], with settings.
pub type Kit<G> = KitOf<Native<G>>;

/// The kit, for a game in any language. A Rust game's is a [`Kit`].
#[derive(Clone)]
pub struct KitOf<L: Logic> {
    logic: L,
    options_json: String,
    setups: Vec<String>,
    playouts: u64,
    vary: Option<VaryWith<L::State>>,
    patience: Duration,
    shows_setups: bool,
    allows_cycles: bool,
}

impl<G: Game> Default for Kit<G> {
    fn default() -> Self {
        Self::new()
    }
}

impl<G: Game> Kit<G> {
    /// Plays 16 games with the default options.
    pub fn new() -> Self {
        Self::of(Native::GAME)
    }

    /// The kit varies secrets with [`Game::sample`]. Give `vary` to a game that has no `sample`,
    /// or as a second opinion: a `sample` that copies a leak from the view hides it.
    pub fn vary(self, vary: Vary<G>) -> Self {
        self.vary_with(vary)
    }
}

impl<L: Logic> KitOf<L> {
    #[doc(hidden)]
    pub fn of(logic: L) -> Self {
        Self {
            logic,
            options_json: String::new(),
            setups: Vec::new(),
            playouts: 16,
            vary: None,
            patience: DEFAULT_PATIENCE,
            shows_setups: false,
            allows_cycles: false,
        }
    }

    /// The options of the tables, as the JSON object that a client would send.
    pub fn options(mut self, json: &str) -> Self {
        json.clone_into(&mut self.options_json);
        self
    }

    /// How many games to play. They go through the numbers of slots, with random and simple bots.
    pub fn playouts(mut self, playouts: u64) -> Self {
        self.playouts = playouts;
        self
    }

    #[doc(hidden)]
    pub fn vary_with(
        mut self,
        vary: impl Fn(&mut L::State, Slot, &mut Rng) + Send + Sync + 'static,
    ) -> Self {
        self.vary = Some(Arc::new(vary));
        self
    }

    /// Setups as players would bring them, in JSON. The kit seats them along with the standard one.
    pub fn setups(mut self, setups: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.setups = setups.into_iter().map(Into::into).collect();
        self
    }

    /// For a game that shows part of a setup from the start, such as a hero. Otherwise the others'
    /// first views must not depend on it.
    pub fn shows_setups(mut self) -> Self {
        self.shows_setups = true;
        self
    }

    /// Leaves out [`Check::Stalling`], for a game in which a player may go back and forth.
    pub fn allow_cycles(mut self) -> Self {
        self.allows_cycles = true;
        self
    }

    /// How long the checks of one step may take before the game is thought to loop: 15 s by default.
    pub fn patience(mut self, patience: Duration) -> Self {
        self.patience = patience;
        self
    }

    /// Panics with a report if the game is at fault.
    #[track_caller]
    pub fn check(&self) {
        if let Err(failure) = self.run() {
            panic!("{} fails the check {failure}", self.name());
        }
    }

    /// The first failure, with its seed and the end of its game's transcript.
    pub fn run(&self) -> Result<(), Failure> {
        declaration::check(&self.logic)?;
        let sizes = self.logic.outline().slots.cycle();
        for (seed, slots) in (0..self.playouts).zip(sizes) {
            self.play(seed, slots, LARGE_DECISIONS)?;
        }
        self.check_opener()
    }

    /// One checked game, as text to read: every move, every viewer's events, and the result.
    #[track_caller]
    pub fn transcript(&self, seed: u64, slots: usize) -> String {
        let lines = self.play(seed, slots, usize::MAX);
        let lines = lines.unwrap_or_else(|failure| panic!("{} fails {failure}", self.name()));
        lines.join("\n") + "\n"
    }

    fn name(&self) -> &str {
        self.logic.outline().name
    }

    fn play(&self, seed: u64, slots: usize, large: usize) -> Result<Vec<String>, Failure> {
        let mut lines = Vec::new();
        let kit = self.clone();
        let play = move |lines: &_| Playout::run(&kit, seed, slots, large, lines);
        let result = supervise(self.patience, &mut lines, play);
        match result {
            Ok(()) => Ok(lines),
            Err(Failure { check, message }) => {
                let end = lines[lines.len().saturating_sub(20)..].join("\n");
                let message =
                    format!("{message}\nwith seed {seed} and {slots} slots, after:\n{end}");
                let failure = Failure { check, message };
                if check == Check::Memory {
                    // This bypasses the test harness's capture of output, which the exit would lose.
                    let _ = writeln!(stderr(), "{} fails the check {failure}", self.name());
                    std::process::exit(1);
                }
                Err(failure)
            }
        }
    }
}
