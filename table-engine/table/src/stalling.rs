//! A game that its move bound has cut off. Dragging it there must not pay whoever is ahead, nor
//! save whoever is behind.

use croupier_rules::{Slot, Slots};

use crate::Table;

/// A side that has made this many times the moves of another has stalled.
const STALLING_RATIO: i64 = 3;

impl Table {
    /// The slots that dragged the game out to its move bound. There are none if all sides moved about
    /// as often.
    pub(crate) fn stallers(&self) -> Slots {
        let own = |slot: Slot| {
            let seat = &self.state.seats[slot];
            seat.decisions as i64 + seat.moves_less_decisions
        };
        let moves = |slot| self.side_of(slot).iter().map(own).max().unwrap_or(0);
        let contenders = self.contenders();
        let least = contenders.iter().map(moves).min().unwrap_or(0).max(1);
        let has_stalled = |&slot: &Slot| moves(slot) > STALLING_RATIO * least;
        contenders.iter().filter(has_stalled).collect()
    }
}
