//! The webhooks that a report gives rise to. They are committed with its step.

use croupier_proto::{PlayerId, TableId, v1::TableStatus};
use croupier_store::outbox::{OpenTurn, Webhook};

use super::Dealer;
use crate::worker::protocol::Done;

impl Dealer {
    /// Call it before the report is applied, since it compares the table's status with the report's.
    pub(super) fn webhooks(&mut self, table_id: TableId, done: &Done) -> Vec<Webhook> {
        let (Some(extras), true) = (&done.extras, self.may_have_webhooks && done.step.is_some())
        else {
            return Vec::new();
        };
        let resident = self.tables.resident(table_id);
        let before = match resident.status {
            // The table has just been loaded. Its first job never starts the game, so that job must
            // cause no webhook for a start.
            TableStatus::Unspecified if resident.number > 0 => TableStatus::Playing,
            status => status,
        };
        let of_table =
            (extras.row.iter()).flat_map(|row| Webhook::of_table(before, &row.info, self.now));
        let of_turns = extras.turns.iter().flat_map(|turn| {
            let open = OpenTurn {
                table_id,
                player_id: PlayerId(turn.player_id),
                slot_index: turn.slot,
                decision_id: turn.decision_id,
                opened: turn.opened,
                deadline: turn.deadline,
            };
            Webhook::of_turn(
                open,
                self.watchers.is_present(table_id, turn.player_id),
                self.now,
            )
        });
        of_table.chain(of_turns).collect()
    }
}
