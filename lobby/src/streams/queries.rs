//! What a stream has to ask of engines and the store, a few questions at a time.

use std::{
    collections::VecDeque,
    ops::Range,
    task::{Context, Poll},
    time::Duration,
};

use croupier_proto::{Refusal, TableId, stored, time::Timestamp};
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};

use crate::{cluster::Access, tables::Tables};

/// So that streams of many tables, all opened at once, take turns and overload nothing.
const AT_ONCE: usize = 8;
const RETRY_AFTER: Duration = Duration::from_millis(250);

/// Why a table is followed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Origin {
    /// With the tag of its request.
    Asked(u64),
    Noticed,
}

pub enum Query {
    /// From this index, with the time of the event before it.
    Admit(Origin, Access, u64, Option<Timestamp>),
    Read(Range<u64>),
}

pub enum Outcome {
    /// With the index as of which the caller may follow the table.
    Admitted(Origin, Result<u64, Refusal>),
    Read(Result<Vec<stored::Event>, Refusal>),
    /// It met an outage, and has waited long enough to be tried again.
    Failed(Query),
}

/// A table's id, and the serial number of the stream's entry for it.
pub type Key = (TableId, u64);

#[derive(Default)]
pub struct Queries {
    waiting: VecDeque<(Key, Query)>,
    failed: VecDeque<(Key, Query)>,
    running: FuturesUnordered<BoxFuture<'static, (Key, Outcome)>>,
}

impl Queries {
    pub fn len(&self) -> usize {
        self.waiting.len() + self.failed.len() + self.running.len()
    }

    pub fn push(&mut self, key: Key, query: Query) {
        match query {
            Query::Admit(..) => self.waiting.push_back((key, query)),
            // A table that is followed already comes before new ones.
            Query::Read(_) => self.waiting.push_front((key, query)),
        }
    }

    pub fn retry(&mut self, key: Key, query: Query) {
        self.failed.push_back((key, query));
    }

    /// Retries get half of the places, so that one engine's outage holds up no other's tables.
    fn next(&mut self) -> Option<(Key, Query)> {
        match self.running.len() {
            AT_ONCE.. => None,
            running if running >= AT_ONCE / 2 => self.waiting.pop_front(),
            _ => self.waiting.pop_front().or_else(|| self.failed.pop_front()),
        }
    }

    /// One that has finished. If there is none, the task is woken when there is.
    pub fn take(&mut self, tables: &Tables, context: &mut Context<'_>) -> Option<(Key, Outcome)> {
        while let Some((key, query)) = self.next() {
            let outcome = run(tables.clone(), key.0, query);
            self.running
                .push(outcome.map(move |outcome| (key, outcome)).boxed());
        }
        if self.running.is_empty() {
            self.waiting.shrink_to_fit();
            return None;
        }
        match self.running.poll_next_unpin(context) {
            Poll::Ready(finished) => finished,
            Poll::Pending => None,
        }
    }
}

/// An outage is worth another try, unless the client has asked and can be told. Of overload it is
/// not told: it would only ask again, for all of its tables.
async fn run(tables: Tables, table_id: TableId, query: Query) -> Outcome {
    match &query {
        Query::Admit(origin, access, from_index, time) => {
            match tables.admit(table_id, access, *from_index, *time).await {
                Err(refusal) if *origin == Origin::Noticed && refusal.is_outage() => {}
                Err(refusal) if refusal.is_overloaded() => {}
                outcome => return Outcome::Admitted(*origin, outcome),
            }
        }
        Query::Read(indexes) => match tables.backlogs.page(table_id, indexes.clone()).await {
            Err(refusal) if refusal.is_outage() => {}
            outcome => return Outcome::Read(outcome),
        },
    }
    tokio::time::sleep(RETRY_AFTER).await;
    Outcome::Failed(query)
}

impl Tables {
    async fn admit(
        &self,
        table_id: TableId,
        access: &Access,
        from_index: u64,
        last_event_time: Option<Timestamp>,
    ) -> Result<u64, Refusal> {
        // A crowd of spectators does not reach the engine. Only the engine's word refuses, though.
        let known = self.engines.peek(table_id, |snapshot| {
            (snapshot.viewer(access).is_ok() && from_index <= snapshot.next_index)
                .then_some(snapshot.next_index)
        });
        let next_index = match known {
            Some(next_index) => next_index,
            None => {
                self.snapshot(table_id, access, from_index, false)
                    .await?
                    .0
                    .next_index
            }
        };
        self.check_last_event(table_id, from_index, last_event_time)
            .await?;
        Ok(next_index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retries_leave_room_for_new_queries() {
        let mut queries = Queries::default();
        let start_all = |queries: &mut Queries| {
            let next = std::iter::from_fn(|| {
                let ((table_id, _), _) = queries.next()?;
                queries.running.push(std::future::pending().boxed());
                Some(table_id.0)
            });
            next.collect::<Vec<_>>()
        };
        (0..20).for_each(|_| queries.retry((TableId(1), 0), Query::Read(0..1)));
        assert_eq!(start_all(&mut queries), [1; AT_ONCE / 2]);
        (0..20).for_each(|_| queries.push((TableId(2), 0), Query::Read(0..1)));
        assert_eq!(start_all(&mut queries), [2; AT_ONCE / 2]);
    }
}
