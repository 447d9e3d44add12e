//! Whom a stage waits for, and where the automaton goes from it.

use crate::{Slot, Slots};

/// The stage of a table that is not yet full. The server runs it.
pub const WAITING: &str = "waiting";
/// The stage in which every game ends.
pub const FINISHED: &str = "finished";

/// Whom a stage waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Awaits {
    /// This slot must move.
    Turn(Slot),
    /// Each of these must move. The moves stay sealed until all are in; then they are applied in
    /// slot order, and `proceed` alone says where to go next.
    Together(Slots),
    /// The first of these to move takes the chance; if none does, `proceed` runs. A slot may be
    /// asked and have no move, so that being asked gives nothing away.
    Reaction(Slots),
    /// Nobody moves: players get a moment to look, then `proceed` runs.
    Pause,
}

impl Awaits {
    /// The slot whose turn it is, unless several may move, or none.
    pub fn turn(self) -> Option<Slot> {
        match self {
            Self::Turn(slot) => Some(slot),
            _ => None,
        }
    }

    /// The slots that may move.
    pub fn slots(self) -> Slots {
        match self {
            Self::Turn(slot) => Slots::from_iter([slot]),
            Self::Together(slots) | Self::Reaction(slots) => slots,
            Self::Pause => Slots::default(),
        }
    }
}

/// Where the automaton goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
#[non_exhaustive]
pub enum Next {
    /// It stays in this stage, which is asked again whom it awaits.
    Stay,
    /// To the stage with this id, or to [`FINISHED`].
    To(&'static str),
}
