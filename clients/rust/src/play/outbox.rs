use std::collections::{BTreeMap, BTreeSet, HashMap};

use tokio::{sync::mpsc, time::Instant};
use tokio_stream::wrappers::UnboundedReceiverStream;

use crate::{
    backoff::Backoff,
    calls::is_safe_to_resend,
    v1::{self, play_request::Request},
};

pub(super) struct Pending {
    pub request: Request,
    pub backoff: Backoff,
}

/// A Play stream's requests, each kept until its result has come.
#[derive(Default)]
pub(super) struct Outbox {
    sender: Option<mpsc::UnboundedSender<v1::PlayRequest>>,
    last_tag: u64,
    pending: BTreeMap<u64, Pending>,
    /// Tags of pending requests that wait to be sent again.
    postponed: BTreeSet<(Instant, u64)>,
    /// By table, the tag of its pending follow or unfollow.
    follows: HashMap<i64, u64>,
}

impl Outbox {
    pub fn is_empty(&self) -> bool {
        self.pending.is_empty()
    }

    pub fn awaits_result(&self) -> bool {
        self.pending.len() > self.postponed.len()
    }

    pub fn send(&mut self, request: Request) {
        let tag = self.keep(request, Backoff::default());
        self.transmit(tag);
    }

    pub fn send_at(&mut self, due: Instant, Pending { request, backoff }: Pending) {
        let tag = self.keep(request, backoff);
        self.postponed.insert((due, tag));
    }

    pub fn settle(&mut self, tag: u64) -> Option<Pending> {
        let pending = self.pending.remove(&tag)?;
        if let Some(table_id) = table_to_follow(&pending.request) {
            self.follows.remove(&table_id);
        }
        Some(pending)
    }

    pub fn awaits_follow(&self, table_id: i64) -> bool {
        self.follows.contains_key(&table_id)
    }

    pub fn next_due(&self) -> Option<Instant> {
        self.postponed.first().map(|&(due, _)| due)
    }

    pub fn send_next_due(&mut self) {
        if let Some((_, tag)) = self.postponed.pop_first() {
            self.transmit(tag);
        }
    }

    /// The requests of a new stream: what the old one left unanswered, and the tables to follow.
    pub fn restart(
        &mut self,
        cursors: impl Iterator<Item = v1::Cursor>,
    ) -> UnboundedReceiverStream<v1::PlayRequest> {
        let (sender, receiver) = mpsc::unbounded_channel();
        self.sender = Some(sender);
        self.postponed.clear();
        for (_, tag) in self.follows.drain() {
            self.pending.remove(&tag);
        }
        self.pending.keys().for_each(|&tag| self.transmit(tag));
        cursors.for_each(|cursor| self.send(Request::Follow(cursor)));
        UnboundedReceiverStream::new(receiver)
    }

    /// Takes out the moves that are not safe to send again.
    pub fn take_unrepeatable(&mut self) -> Vec<v1::PlayerTurnRequest> {
        let taken = self
            .pending
            .extract_if(.., |_, pending| !is_repeatable(&pending.request));
        let turns = taken.filter_map(|(_, pending)| match pending.request {
            Request::Turn(turn) => Some(turn),
            _ => None,
        });
        turns.collect()
    }

    fn keep(&mut self, request: Request, backoff: Backoff) -> u64 {
        self.last_tag += 1;
        // An earlier follow or unfollow of the table is dropped, since resending it would undo this one.
        if let Some(table_id) = table_to_follow(&request)
            && let Some(earlier) = self.follows.insert(table_id, self.last_tag)
        {
            self.pending.remove(&earlier);
            self.postponed.retain(|&(_, tag)| tag != earlier);
        }
        self.pending
            .insert(self.last_tag, Pending { request, backoff });
        self.last_tag
    }

    fn transmit(&self, tag: u64) {
        if let (Some(sender), Some(pending)) = (&self.sender, self.pending.get(&tag)) {
            let request = Some(pending.request.clone());
            // If the stream has broken, the next one carries it.
            let _ = sender.send(v1::PlayRequest {
                request,
                tag,
                ..Default::default()
            });
        }
    }
}

fn table_to_follow(request: &Request) -> Option<i64> {
    match request {
        Request::Follow(cursor) => Some(cursor.table_id),
        Request::UnfollowTableId(table_id) => Some(*table_id),
        _ => None,
    }
}

pub(super) fn is_repeatable(request: &Request) -> bool {
    !matches!(request, Request::Turn(turn) if !is_safe_to_resend(turn))
}
