//! FindMatch. The queue is in the database, so players of different lobbies meet.

mod grouping;
mod rounds;
mod search;
mod seats;

use std::sync::Arc;

use croupier_proto::{
    PlayerId, Reason, Refusal, TableId,
    v1::{FindMatchRequest, FindMatchResponse},
};
use croupier_store::{Store, queue::Search};
use futures_util::{Stream, stream};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tokio::{
    sync::{Notify, watch},
    time::sleep,
};
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::{
    auth::{Caller, dead_ticket},
    cluster::Engines,
    limits::HEARTBEAT_AFTER,
    limits::{Limits, SeatPermit, StreamPermit},
};

pub struct Matchmaker {
    store: Store,
    engines: Engines,
    limits: Arc<Limits>,
    closing: CancellationToken,
    /// This lobby's open streams, by player.
    waiters: Mutex<FxHashMap<PlayerId, Waiter>>,
    changed: Notify,
}

struct Waiter {
    place_id: i64,
    search: Search,
    progress: watch::Sender<Progress>,
}

#[derive(Clone)]
enum Progress {
    Arriving,
    Queued,
    /// With the table.
    Over(Result<TableId, Refusal>),
}

impl Matchmaker {
    pub fn new(
        store: Store,
        engines: Engines,
        limits: Arc<Limits>,
        closing: CancellationToken,
    ) -> Arc<Self> {
        let (waiters, changed) = Default::default();
        Arc::new(Self {
            store,
            engines,
            limits,
            closing,
            waiters,
            changed,
        })
    }

    /// The first message comes once the place is stored, and the last has the table.
    pub async fn find(
        self: &Arc<Self>,
        caller: Caller,
        request: &FindMatchRequest,
    ) -> Result<impl Stream<Item = Result<FindMatchResponse, Status>> + use<>, Refusal> {
        let permit = self.limits.open_stream(&caller)?;
        let search = self.search(&caller, request).await;
        let mut seat = self.claim_seat(&caller, search.as_ref().ok()).await?;
        if search.is_err() {
            seat.release(&self.store).await;
        }

        let place_id = rand::random();
        let (sender, progress) = watch::channel(Progress::Arriving);
        let waiter = Waiter {
            place_id,
            search: search?,
            progress: sender,
        };
        if let Some(earlier) = self.waiters.lock().insert(caller.player_id(), waiter) {
            earlier.end(Err(replaced()));
        }
        self.changed.notify_one();
        let matchmaker = self.clone();
        let place = QueueHold {
            matchmaker,
            caller,
            place_id,
            progress,
            seat,
            _permit: permit,
        };
        Ok(stream::unfold(Some(place), |place| async {
            let mut place = place?;
            let news = place.news().await;
            place.seat.release(&place.matchmaker.store).await;
            let rest = (news == Ok(None)).then_some(place);
            let message = news.map(|table_id| FindMatchResponse {
                table_id: table_id.map(|id| id.0),
            });
            Some((message.map_err(Status::from), rest))
        }))
    }

    /// A retry needs no further seat or table, so it is let through even if its first try used the last
    /// of a quota.
    async fn claim_seat(
        &self,
        caller: &Caller,
        search: Option<&Search>,
    ) -> Result<SeatPermit, Refusal> {
        let claim = |table_id| self.limits.another_seat(&self.store, caller, table_id);
        let permit = match self.limits.another_table(&self.store, caller, None).await {
            Ok(()) => claim(None).await,
            Err(refusal) => Err(refusal),
        };
        if let (Err(refusal), Some(search)) = (&permit, search)
            && refusal.reason == Reason::RateLimited
            && let Some(table_id) = self.store.matched_table(caller.player_id(), search).await?
        {
            return claim(Some(table_id)).await;
        }
        permit
    }
}

impl Waiter {
    fn end(&self, outcome: Result<TableId, Refusal>) {
        self.progress.send_replace(Progress::Over(outcome));
    }
}

fn replaced() -> Refusal {
    let message = "a newer FindMatch of this player has taken over the place in the queue";
    Refusal::new(Reason::JoinedAlready, message).with("rule", "queued_elsewhere")
}

/// A stream's hold on its place in the queue.
struct QueueHold {
    matchmaker: Arc<Matchmaker>,
    caller: Caller,
    place_id: i64,
    progress: watch::Receiver<Progress>,
    /// The claim to a seat. It is held until the place is stored, since from then on the place counts
    /// as a seat.
    seat: SeatPermit,
    _permit: StreamPermit,
}

impl QueueHold {
    async fn news(&mut self) -> Result<Option<TableId>, Refusal> {
        tokio::select! {
            biased;
            _ = self.progress.changed() => match self.progress.borrow_and_update().clone() {
                Progress::Arriving | Progress::Queued => Ok(None),
                Progress::Over(outcome) => outcome.map(Some),
            },
            () = self.caller.ended().cancelled_owned() => Err(dead_ticket()),
            () = self.matchmaker.closing.cancelled() => {
                Err(Refusal::unavailable("this lobby is stopping; ask again"))
            }
            () = sleep(HEARTBEAT_AFTER) => Ok(None),
        }
    }
}

impl Drop for QueueHold {
    fn drop(&mut self) {
        let (mut waiters, player_id) = (self.matchmaker.waiters.lock(), self.caller.player_id());
        if waiters
            .get(&player_id)
            .is_some_and(|waiter| waiter.place_id == self.place_id)
        {
            waiters.remove(&player_id);
            self.matchmaker.changed.notify_one();
        }
    }
}
