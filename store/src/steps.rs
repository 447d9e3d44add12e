//! Reading a table's history.

use croupier_proto::{
    TableId,
    stored::{Event, Step},
};

use crate::{
    Error, Result, Store, bounded,
    history_row::{self, Columns, HistoryRow, SOURCES, columns},
    lists::integer_rows,
};

/// Consecutive events of one table.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Span {
    pub table_id: TableId,
    pub from_index: u64,
    pub count: u64,
}

impl Span {
    fn end(&self) -> u64 {
        self.from_index.saturating_add(self.count)
    }

    /// `rows` may begin before the span and end after it.
    fn events(&self, rows: &[HistoryRow]) -> Result<Vec<Event>> {
        let mut events = Vec::new();
        for row in rows {
            for step in row.steps()? {
                let indexed = (step.first_index..).zip(step.events);
                let wanted =
                    indexed.filter(|(index, _)| (self.from_index..self.end()).contains(index));
                events.extend(wanted.map(|(_, event)| event));
            }
            if row.next_index as u64 >= self.end() {
                break;
            }
        }
        Ok(events)
    }
}

/// What a read of rows is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Wanted {
    Events,
    /// The states too, so the read begins at the last whole state before the span.
    States,
}

/// The step that holds the event, or else the last one. Its `state` has the differences up to it appended.
pub(crate) fn step_with_state(rows: &[HistoryRow], event_index: u64) -> Result<Step> {
    let holder = rows
        .iter()
        .position(|row| row.next_index as u64 > event_index);
    let rows = &rows[..holder.map_or(rows.len(), |at| at + 1)];
    let whole = rows.iter().rposition(|row| !row.is_difference);
    let rows = &rows[whole.unwrap_or(rows.len())..];
    let has_gap = rows
        .windows(2)
        .any(|pair| pair[0].number + 1 != pair[1].number);
    let missing = || Error::Corrupt("a step of the table is missing".into());
    let (last, earlier) = rows.split_last().filter(|_| !has_gap).ok_or_else(missing)?;

    let mut state = Vec::new();
    for part in earlier.iter().flat_map(|row| &row.state) {
        state.extend_from_slice(part);
    }
    let mut steps = last.steps()?.into_iter().peekable();
    while let Some(mut step) = steps.next() {
        match step.take_state() {
            (difference, true) => state.extend(difference),
            (whole, false) => state = whole,
        }
        if step.next_index() > event_index || steps.peek().is_none() {
            return Ok(Step { state, ..step });
        }
    }
    Err(missing())
}

impl Store {
    /// The events from `from_index` on, `limit` at most.
    pub async fn events(
        &self,
        table_id: TableId,
        from_index: u64,
        limit: usize,
    ) -> Result<Vec<Event>> {
        let span = Span {
            table_id,
            from_index,
            count: limit as u64,
        };
        self.events_of(&[span]).await?.swap_remove(0)
    }

    /// The events of each span, in one query. One that is corrupt does not fail the rest.
    pub async fn events_of(&self, spans: &[Span]) -> Result<Vec<Result<Vec<Event>>>> {
        let found = spans.iter().zip(self.rows_of(spans, Wanted::Events).await?);
        Ok(found.map(|(span, rows)| span.events(&rows)).collect())
    }

    /// The step that holds this event, with a state that needs no other step.
    pub async fn step_at(&self, table_id: TableId, event_index: u64) -> Result<Option<Step>> {
        let span = Span {
            table_id,
            from_index: event_index,
            count: 1,
        };
        let rows = self.rows_of(&[span], Wanted::States).await?.swap_remove(0);
        let exists = (rows.last()).is_some_and(|row| row.next_index as u64 > event_index);
        exists
            .then(|| step_with_state(&rows, event_index))
            .transpose()
    }

    /// All of a table's steps, as they are stored.
    pub async fn steps(&self, table_id: TableId) -> Result<Vec<Step>> {
        let span = Span {
            table_id,
            from_index: 0,
            count: u64::MAX,
        };
        let rows = self.rows_of(&[span], Wanted::States).await?.swap_remove(0);
        history_row::steps(&rows)
    }

    /// For each span, in order, the rows that hold it. One statement reads both sources, since packing
    /// moves rows between them.
    pub(crate) async fn rows_of(
        &self,
        spans: &[Span],
        wanted: Wanted,
    ) -> Result<Vec<Vec<HistoryRow>>> {
        let select = |source: &str| {
            let own = format!("{source} WHERE table_id = id");
            let (state, first) = match wanted {
                Wanted::Events => ("CAST(NULL AS BYTEA)", "> start".to_owned()),
                Wanted::States => (
                    "state",
                    format!(
                        ">= coalesce((SELECT next_index FROM {own} AND next_index <= start \
                         AND is_difference = 0 ORDER BY next_index DESC LIMIT 1), 0)"
                    ),
                ),
            };
            let rows = format!(
                "{own} AND next_index {first} AND next_index <= \
                 coalesce((SELECT min(next_index) FROM {own} AND next_index >= stop), stop)"
            );
            let rows = self.backend.for_each_row("*", &rows);
            format!("SELECT {} FROM batch {rows}", columns("place", state))
        };
        let query = sqlx::query_as::<_, Columns>(sqlx::AssertSqlSafe(format!(
            "{} {}",
            self.backend.with_batch(&["place", "id", "start", "stop"]),
            SOURCES.map(select).join(" UNION ALL ")
        )));
        let index = |index: u64| i64::try_from(index).unwrap_or(i64::MAX);
        let bounds = (0..).zip(spans).map(|(place, span)| {
            [
                place,
                span.table_id.0,
                index(span.from_index),
                index(span.end()),
            ]
        });
        let query = query.bind(integer_rows(bounds));
        let rows = bounded(query.fetch_all(&self.reader())).await?;
        Ok(history_row::by_place(rows, spans.len()))
    }
}
