use std::collections::HashMap;

use crate::v1;

/// Follows a table at which the player sits, from its first event.
pub fn from_start(table_id: i64) -> v1::Cursor {
    v1::Cursor {
        table_id,
        ..Default::default()
    }
}

/// Only chat follows this event, and only on a stream that stays for it.
pub fn ends_table(event: &v1::Event) -> bool {
    event.ends_table()
}

/// Where a new stream must take up each table that has not ended.
#[derive(Default)]
pub(crate) struct Cursors(pub HashMap<i64, v1::Cursor>);

impl Cursors {
    pub fn insert(&mut self, cursor: v1::Cursor) {
        self.0.insert(cursor.table_id, cursor);
    }

    pub fn advance(&mut self, table_id: i64, events: &[v1::Event]) {
        if let Some(last) = events.last() {
            let cursor = self.0.entry(table_id).or_insert(from_start(table_id));
            cursor.from_index = last.event_index + 1;
            cursor.last_event_time = last.time;
        }
    }
}
