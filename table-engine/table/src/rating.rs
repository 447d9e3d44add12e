//! Whether a table is rated, and how much each player's result proves.

use croupier_proto::stored;
use croupier_rules::Slot;

use crate::Table;
use crate::drivers::Holder;
use crate::state::End;

/// The moves that a player must have made before quitting, unless the game says otherwise.
const RATED_AFTER_QUITTING: u32 = 10;

impl Table {
    pub(crate) fn is_rated(&self) -> bool {
        let has_bot =
            (0..self.slots()).any(|slot| matches!(self.state.holder(slot), Some(Holder::Bot(_))));
        let chose_an_edge =
            !self.has_equal_slots() && self.state.seats.iter().any(|seat| seat.chosen);
        let is_void = matches!(
            self.state.end,
            Some(End::Aborted { .. } | End::Finished { void: true, .. })
        );
        self.slots() > 1 && !(has_bot || chose_an_edge || is_void || self.settings.tutorial)
    }

    /// A share that says only how the slot's player took part.
    pub(crate) fn conduct(&self, slot: Slot) -> stored::Share {
        let seat = &self.state.seats[slot];
        let stood_in = seat.stood_in.unwrap_or(0);
        // A decision that was left open is no move.
        let last_answered = seat.latest_move.map_or(0, |latest| latest.decision_id);
        let moves = seat.decisions.saturating_sub(stood_in).min(last_answered);
        let absent = 4 * stood_in > seat.decisions;
        let resigned = self.state.holder(slot) == Some(Holder::Resigned);
        let by_default = if absent || resigned {
            RATED_AFTER_QUITTING
        } else {
            1
        };
        let needed = self
            .rules
            .as_ref()
            .and_then(|rules| rules.outline().rated_after)
            .unwrap_or(by_default);
        stored::Share {
            absent,
            barely_played: moves < needed.max(1).into() || moves < stood_in,
            ..stored::Share::default()
        }
    }
}
