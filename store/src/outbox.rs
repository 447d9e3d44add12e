//! The events that become webhooks. Each is stored, for every receiver, in the transaction that
//! causes it. They hold ids and results, and never a name, a line of chat or a secret of the game.

use croupier_proto::{
    PlayerId, ReportId, TableId,
    time::Millis,
    v1::{DeliveryState, TableInfo, TableStatus},
};
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe};

use crate::Backend;

/// The state of a reminder, until its time comes and the turn is found to be still open.
pub(crate) const SCHEDULED: i64 = 0;
/// A shorter clock gets no reminder.
const LONG_CLOCK: Millis = 3_600_000;

pub struct Webhook {
    pub(crate) table_id: Option<TableId>,
    /// An event is stored once, however often it is given with the same id.
    id: String,
    event_type: &'static str,
    data: Value,
    time: Millis,
    state: i64,
}

/// A decision that waits for a player.
#[derive(Clone, Copy)]
pub struct OpenTurn {
    pub table_id: TableId,
    pub player_id: PlayerId,
    pub slot_index: u32,
    pub decision_id: u64,
    pub opened: Millis,
    pub deadline: Millis,
}

fn rfc3339(time: Millis) -> String {
    croupier_proto::time::timestamp(time).to_string()
}

impl Webhook {
    fn new(
        event_type: &'static str,
        key: String,
        table_id: Option<TableId>,
        data: Value,
        time: Millis,
    ) -> Self {
        Self {
            table_id,
            id: format!("{}_{key}", event_type.replace('.', "_")),
            event_type,
            data,
            time,
            state: DeliveryState::Pending as i64,
        }
    }

    /// The events of a table whose status was `before`, and is now that of `info`.
    pub fn of_table(before: TableStatus, info: &TableInfo, time: Millis) -> Vec<Self> {
        use TableStatus::{Aborted, Finished, Playing};
        let slot = |index| info.slots.iter().find(|slot| slot.slot_index == index);
        let slots = || (0..info.slot_count).map(slot);
        let player_ids: Vec<_> = slots().map(|slot| slot?.player_id).collect();
        if before.is_over() || player_ids.iter().all(Option::is_none) {
            return Vec::new();
        }
        let event = |event_type| {
            let data =
                json!({"table_id": info.table_id, "game": info.game, "player_ids": player_ids});
            let key = format!("{}_{time}", info.table_id);
            Self::new(event_type, key, Some(TableId(info.table_id)), data, time)
        };
        let mut events = Vec::new();
        if before != Playing && matches!(info.status(), Playing | Finished) {
            events.push(event("table.started"));
        }
        match info.status() {
            Finished => {
                let places: Vec<_> = slots().map(|slot| slot?.place).collect();
                events.push_mut(event("table.finished")).data["places"] = json!(places);
            }
            Aborted => events.push(event("table.aborted")),
            _ => {}
        }
        events
    }

    /// `turn.opened` unless the player is there, and `turn.reminder` if the clock is long.
    pub fn of_turn(turn: OpenTurn, is_present: bool, now: Millis) -> impl Iterator<Item = Self> {
        let event = move |event_type, time| {
            let data = json!({
                "table_id": turn.table_id,
                "player_id": turn.player_id,
                "slot_index": turn.slot_index,
                "decision_id": turn.decision_id,
                "deadline": rfc3339(turn.deadline),
            });
            let key = format!(
                "{}_{}_{}_{}",
                turn.table_id, turn.slot_index, turn.decision_id, turn.opened
            );
            Self::new(event_type, key, Some(turn.table_id), data, time)
        };
        let length = turn.deadline - turn.opened;
        let reminder = (length >= LONG_CLOCK).then(|| Self {
            state: SCHEDULED,
            ..event("turn.reminder", turn.deadline - length / 4)
        });
        let opened = (!is_present).then(|| event("turn.opened", now));
        opened.into_iter().chain(reminder)
    }

    pub(crate) fn player_reported(
        report_id: ReportId,
        reporter_id: PlayerId,
        player_id: PlayerId,
        table_id: Option<TableId>,
        time: Millis,
    ) -> Self {
        let data = json!({"report_id": report_id, "reporter_id": reporter_id, "player_id": player_id, "table_id": table_id});
        Self::new(
            "player.reported",
            format!("{report_id}_{time}"),
            table_id,
            data,
            time,
        )
    }

    pub(crate) fn player_deleted(player_id: PlayerId, time: Millis) -> Self {
        let data = json!({"player_id": player_id});
        Self::new(
            "player.deleted",
            format!("{player_id}_{time}"),
            None,
            data,
            time,
        )
    }
}

/// The value of the parameter of [`Backend::outbox_insert`].
pub(crate) fn rows(webhooks: &[Webhook]) -> String {
    let row = |webhook: &Webhook| {
        let Webhook {
            id,
            event_type,
            time,
            state,
            ..
        } = webhook;
        json!([
            TableId::to_field(webhook.table_id),
            id,
            event_type,
            webhook.data.to_string(),
            time,
            state
        ])
    };
    Value::from_iter(webhooks.iter().map(row)).to_string()
}

impl Backend {
    /// Stores the events in a parameter, if their `table_id` meets `condition`.
    pub(crate) fn outbox_insert(self, parameter: usize, condition: &str) -> String {
        format!(
            "INSERT INTO deliveries (receiver_id, webhook_id, event_type, data, external_id, state, time, due_at) \
             SELECT receiver_id, item->>1, item->>2, item->>3, \
             (SELECT external_id FROM external_ids WHERE external_ids.table_id = events.table_id), \
             CAST(item->>5 AS BIGINT), CAST(item->>4 AS BIGINT), CAST(item->>4 AS BIGINT) \
             FROM (SELECT CAST(value->>0 AS BIGINT) AS table_id, value AS item FROM {}) AS events, receivers \
             WHERE {condition} ON CONFLICT DO NOTHING",
            self.json_items(parameter)
        )
    }

    pub(crate) async fn post(
        self,
        connection: &mut AnyConnection,
        webhooks: &[Webhook],
    ) -> sqlx::Result<()> {
        if webhooks.is_empty() {
            return Ok(());
        }
        let insert = sqlx::query(AssertSqlSafe(self.outbox_insert(1, "TRUE")));
        insert
            .bind(rows(webhooks))
            .execute(connection)
            .await
            .map(drop)
    }
}
