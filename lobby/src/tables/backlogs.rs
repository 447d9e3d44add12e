//! Reading events from the store. A crowd that resumes at once shares a few queries.

use std::{ops::Range, time::Duration};

use croupier_proto::{Refusal, TableId, stored};
use croupier_store::{Span, Store};
use prost::Message;
use rustc_hash::FxHashMap;
use tokio::sync::{mpsc, oneshot};

const PAGE_EVENTS: u64 = 500;
const PAGE_BYTES: usize = 256 << 10;
const EVENTS_PER_QUERY: u64 = 2_000;
/// Spans are limited too, since even a short one may need a run of hundreds of steps unpacked.
const SPANS_PER_QUERY: usize = 64;
/// Each reader has its own time limit. Otherwise a database that is down would fail them only one query
/// at a time.
const PATIENCE: Duration = Duration::from_secs(5);

type Page = Result<Vec<stored::Event>, Refusal>;
type Request = (Span, oneshot::Sender<Page>);

/// The queue is bounded by the calls and streams that wait on it. A bound of its own would let
/// readers that have stalled hold its places.
#[derive(Clone)]
pub struct Backlogs(mpsc::UnboundedSender<Request>);

impl Backlogs {
    pub fn new(store: Store) -> Self {
        let (requests, queue) = mpsc::unbounded_channel();
        tokio::spawn(read_pages(store, queue));
        Self(requests)
    }

    /// One page from the start of `indexes`: at least one event, unless the range is empty.
    pub async fn page(&self, table_id: TableId, indexes: Range<u64>) -> Page {
        if indexes.is_empty() {
            return Ok(Vec::new());
        }
        let span = Span {
            table_id,
            from_index: indexes.start,
            count: (indexes.end - indexes.start).min(PAGE_EVENTS),
        };
        let (reply, page) = oneshot::channel();
        let _ = self.0.send((span, reply));
        match tokio::time::timeout(PATIENCE, page).await {
            Ok(Ok(page)) => page,
            _ => Err(croupier_store::Error::TimedOut.into()),
        }
    }
}

/// What one query reads: `first`, and as much of the queue as fits. Equal spans count once.
fn take_batch(
    first: Request,
    queue: &mut mpsc::UnboundedReceiver<Request>,
) -> FxHashMap<Span, Vec<oneshot::Sender<Page>>> {
    let mut readers: FxHashMap<Span, Vec<_>> = FxHashMap::default();
    let (mut next, mut events) = (Some(first), 0);
    while let Some((span, reply)) = next {
        if !reply.is_closed() {
            let replies = readers.entry(span).or_default();
            events += if replies.is_empty() { span.count } else { 0 };
            replies.push(reply);
        }
        next = (events < EVENTS_PER_QUERY && readers.len() < SPANS_PER_QUERY)
            .then(|| queue.try_recv().ok())
            .flatten();
    }
    readers
}

async fn read_pages(store: Store, mut queue: mpsc::UnboundedReceiver<Request>) {
    while let Some(first) = queue.recv().await {
        let (spans, replies): (Vec<_>, Vec<_>) = take_batch(first, &mut queue).into_iter().unzip();
        let pages = match store.events_of(&spans).await {
            Ok(found) => spans.iter().zip(found).map(into_page).collect(),
            Err(error) => vec![Err(error.into()); spans.len()],
        };
        for (page, replies) in pages.into_iter().zip(replies) {
            for (page, reply) in std::iter::repeat_n(page, replies.len()).zip(replies) {
                let _ = reply.send(page);
            }
        }
    }
}

fn into_page((span, events): (&Span, croupier_store::Result<Vec<stored::Event>>)) -> Page {
    let report = |error: &_| tracing::error!(table_id = span.table_id.0, %error, "cannot read a table's events");
    let (mut events, mut bytes) = (events.inspect_err(report)?, 0);
    events.retain(|event| {
        let fits = bytes < PAGE_BYTES;
        bytes += event.encoded_len();
        fits
    });
    match events.is_empty() {
        // Retention has just deleted the table.
        true => Err(Refusal::no_such_table(span.table_id.0)),
        false => Ok(events),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// How many queries it takes to read a page from each of these indexes.
    fn queries(from_indexes: impl Iterator<Item = u64>) -> usize {
        let (requests, mut queue) = mpsc::unbounded_channel();
        let ask = |from_index| {
            let span = Span {
                table_id: TableId(1),
                from_index,
                count: PAGE_EVENTS,
            };
            let (reply, page) = oneshot::channel();
            requests.send((span, reply)).unwrap();
            page
        };
        let _waiting: Vec<_> = from_indexes.map(ask).collect();
        std::iter::from_fn(|| Some(take_batch(queue.try_recv().ok()?, &mut queue))).count()
    }

    #[test]
    fn a_crowd_that_resumes_at_one_index_shares_one_query() {
        assert_eq!(queries(std::iter::repeat_n(0, 1000)), 1);
        assert_eq!(queries(0..1000), 250);
    }
}
