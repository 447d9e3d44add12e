//! Which link serves each shard, and the calls that wait for an answer. It does no IO and reads no clock.

use std::{
    collections::{BTreeMap, VecDeque},
    task::{Context, Poll, Waker},
};

use croupier_proto::{
    ByShard, Epoch, Refusal, Shard, ShardSet, TableId,
    link::{self, CALL_DEADLINE, Call, LinkRequest, Reply, Watch, call::Request, reply::Answer},
    time::Millis,
};
use prost::Message;
use rustc_hash::FxHashMap;
use tokio::sync::oneshot;

/// The most calls that may wait for one engine, whether it is alive or dead.
const MAX_PENDING_CALLS: usize = 20_000;
/// Once an engine has been this slow to answer, its queue is kept short: more calls would time out
/// while it still worked on them.
const SLOW_ANSWER: Millis = 500;
const SHORT_QUEUE: usize = 2_000;
/// The queue stays short for this long after the last slow answer or refused call. If it grew
/// sooner, the callers who are waiting would fill it again.
const SHED_FOR: Millis = 2_000;
/// A batch is limited in items as well as bytes, since an item of a few bytes can ask for a whole snapshot.
const BATCH_ITEMS: usize = 500;
/// For this long after a route is lost, the engines are nudged to look at the leases. A hand-over
/// or a takeover after a crash takes less, and nudging does not help if an engine is frozen.
const NUDGE_FOR: Millis = 500;
/// A route goes back to a lower epoch only after this long. Until then, the claim may come from an
/// engine that has lost the shard without knowing it, and would show old states. Later, it can only
/// mean that the database was restored.
const REFUSE_LOWER_EPOCHS_FOR: Millis = 6_000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkId(u64);

#[derive(Default)]
pub struct Router {
    links: FxHashMap<LinkId, Link>,
    routes: ByShard<Route>,
    route_lost_at: Option<Millis>,
    /// The unanswered calls by id, which puts the oldest first.
    calls: BTreeMap<u64, Pending>,
    /// How many unanswered calls each shard has.
    waiting: ByShard<usize>,
    last_id: u64,
}

/// What [`Router::tend`] has found.
pub struct Tended {
    /// Every shard has a route, and no call is held.
    pub is_calm: bool,
    pub rerouted: ShardSet,
}

/// Where a shard's calls go. When the engine stops serving, the link and epoch are kept until
/// another engine takes the shard.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
struct Route {
    link: LinkId,
    epoch: Option<Epoch>,
    is_live: bool,
}

#[derive(Default)]
struct Link {
    epochs: ByShard<Option<Epoch>>,
    call_ids: VecDeque<u64>,
    watches: BTreeMap<TableId, Watch>,
    nudge: bool,
    /// The task that sends this link's batches, and the length of queue at which to wake it.
    writer: Option<(Waker, usize)>,
    unanswered: usize,
    sheds_until: Option<Millis>,
}

struct Pending {
    call: Call,
    since: Millis,
    /// When it was queued on a link. `None` while it is held, and no engine has it.
    sent_at: Option<Millis>,
    reply: oneshot::Sender<Answer>,
}

impl Link {
    fn queued(&self) -> usize {
        self.call_ids.len() + self.watches.len() + usize::from(self.nudge)
    }

    fn wake(&mut self) {
        let queued = self.queued();
        if let Some((writer, _)) = self.writer.take_if(|(_, least)| queued >= *least) {
            writer.wake();
        }
    }

    /// Whether to refuse a call because the engine is slow. Reads may fill twice as much of the
    /// queue as moves, so that reconnecting players get in.
    fn sheds_call(&mut self, call: &Call, now: Millis) -> bool {
        let room = match call.request {
            Some(Request::Look(_)) => 2 * SHORT_QUEUE,
            _ => SHORT_QUEUE,
        };
        let sheds = self.unanswered >= room && self.sheds_until > Some(now);
        if sheds {
            self.sheds_until = Some(now + SHED_FOR);
        }
        sheds
    }
}

impl Pending {
    fn shard(&self) -> Shard {
        TableId(self.call.table_id).shard()
    }

    /// Only a move with neither a decision id nor an idempotency key is unsafe. Any other call
    /// changes nothing, or carries an id by which its table does it once.
    fn is_safe_to_resend(&self) -> bool {
        !matches!(&self.call.request, Some(Request::PlayerMove(turn)) if turn.decision_id == 0 && self.call.idempotency_key == 0)
    }

    fn is_overdue(&self, now: Millis) -> bool {
        self.sent_at.is_some_and(|at| now - at > SLOW_ANSWER)
    }

    fn send(&mut self, route: Route, links: &mut FxHashMap<LinkId, Link>, now: Millis) {
        if let Some(link) = links.get_mut(&route.link).filter(|_| route.is_live) {
            self.sent_at = Some(now);
            link.unanswered += 1;
            link.call_ids.push_back(self.call.call_id);
            link.wake();
        }
    }
}

impl Router {
    pub fn submit(
        &mut self,
        mut call: Call,
        now: Millis,
    ) -> Result<oneshot::Receiver<Answer>, Refusal> {
        let shard = TableId(call.table_id).shard();
        let route = self.routes[shard];
        let link = self.links.get_mut(&route.link);
        if link.is_some_and(|link| link.sheds_call(&call, now)) || self.is_full(route.link) {
            return Err(Refusal::overloaded());
        }
        self.last_id += 1;
        call.call_id = self.last_id;
        let (reply, receiver) = oneshot::channel();
        let mut pending = Pending {
            call,
            since: now,
            sent_at: None,
            reply,
        };
        pending.send(route, &mut self.links, now);
        self.calls.insert(self.last_id, pending);
        self.waiting[shard] += 1;
        Ok(receiver)
    }

    /// A dead engine's calls count against its old link alone, so that they hold up no other engine's.
    fn is_full(&self, link: LinkId) -> bool {
        let shards = self.routes.iter().filter(|(_, route)| route.link == link);
        self.calls.len() >= MAX_PENDING_CALLS
            && shards.map(|(shard, _)| self.waiting[shard]).sum::<usize>() >= MAX_PENDING_CALLS
    }

    /// Hands replies to their callers. Returns whether the engine sent any call back because it
    /// does not own the shard.
    pub fn answer(&mut self, link_id: LinkId, replies: Vec<Reply>, now: Millis) -> bool {
        if let (Some(link), Some(last)) = (self.links.get_mut(&link_id), replies.last()) {
            link.unanswered = link.unanswered.saturating_sub(replies.len());
            // A call that is no longer pending has timed out, so its answer counts as slow.
            let is_slow = self
                .calls
                .get(&last.call_id)
                .is_none_or(|pending| pending.is_overdue(now));
            if is_slow {
                link.sheds_until = Some(now + SHED_FOR);
            }
        }
        let mut bounced = false;
        for Reply { call_id, answer } in replies {
            if let Some(Answer::NotMine(_)) = answer {
                self.calls
                    .entry(call_id)
                    .and_modify(|pending| pending.sent_at = None);
                bounced = true;
            } else if let Some(pending) = self.calls.remove(&call_id) {
                self.waiting[pending.shard()] -= 1;
                if let Some(answer) = answer {
                    let _ = pending.reply.send(answer);
                }
            }
        }
        bounced
    }

    /// Queues a watch. If its shard has no link, the watch is dropped, since a new route sends
    /// every watch again.
    pub fn watch(&mut self, mut watch: Watch) {
        if let Some(link) = self
            .links
            .get_mut(&self.routes[TableId(watch.table_id).shard()].link)
        {
            watch.snapshot |= link
                .watches
                .get(&TableId(watch.table_id))
                .is_some_and(|unsent| unsent.snapshot);
            link.watches.insert(TableId(watch.table_id), watch);
            link.wake();
        }
    }

    pub fn epochs(&self) -> ByShard<Option<Epoch>> {
        ByShard(self.routes.0.map(|route| route.epoch))
    }

    pub fn has_route(&self) -> bool {
        self.routes.0.iter().any(|route| route.is_live)
    }

    pub fn add_link(&mut self) -> LinkId {
        self.last_id += 1;
        self.links.insert(LinkId(self.last_id), Link::default());
        LinkId(self.last_id)
    }

    /// Takes a link's epochs, or `None` as it closes. Gives the shards with a new route.
    pub fn set_epochs(
        &mut self,
        link_id: LinkId,
        epochs: Option<Vec<i64>>,
        now: Millis,
    ) -> ShardSet {
        match (epochs, self.links.get_mut(&link_id)) {
            (Some(epochs), Some(link)) => {
                link.epochs =
                    ByShard::from_fn(|shard| Epoch::from_field(*epochs.get(shard.index())?))
            }
            _ => {
                let writer = self.links.remove(&link_id).and_then(|link| link.writer);
                writer.into_iter().for_each(|(writer, _)| writer.wake());
            }
        }
        self.reroute(now)
    }

    /// Routes each shard to the link that claims the highest epoch. Returns the shards with a new route.
    fn reroute(&mut self, now: Millis) -> ShardSet {
        let mut rerouted = ShardSet::default();
        for (shard, route) in Shard::all().zip(&mut self.routes.0) {
            let claims = self
                .links
                .iter()
                .filter_map(|(&id, link)| Some((link.epochs[shard]?, id)));
            let best = match claims
                .max()
                .filter(|&(epoch, _)| Some(epoch) >= route.epoch)
            {
                Some((epoch, link)) => Route {
                    link,
                    epoch: Some(epoch),
                    is_live: true,
                },
                None => Route {
                    is_live: false,
                    ..*route
                },
            };
            if std::mem::replace(route, best) == best {
                continue;
            }
            match best.is_live {
                true => rerouted.insert(shard),
                false => self.route_lost_at = Some(now),
            }
        }
        for pending in self.calls.values_mut() {
            let shard = pending.shard();
            let may_send = pending.sent_at.is_none() || pending.is_safe_to_resend();
            if rerouted.contains(shard) && may_send {
                pending.send(self.routes[shard], &mut self.links, now);
            }
        }
        rerouted
    }

    /// Ready once a link has this many items queued, or has closed.
    pub fn poll_queue(&mut self, link_id: LinkId, least: usize, context: &Context<'_>) -> Poll<()> {
        match self.links.get_mut(&link_id) {
            Some(link) if link.queued() < least => {
                link.writer = Some((context.waker().clone(), least));
                Poll::Pending
            }
            _ => Poll::Ready(()),
        }
    }

    /// What is queued for a link, up to a batch. `None` once the link has closed.
    pub fn take_batch(&mut self, link_id: LinkId) -> Option<LinkRequest> {
        let link = self.links.get_mut(&link_id)?;
        let mut batch = LinkRequest {
            nudge: std::mem::take(&mut link.nudge),
            ..LinkRequest::default()
        };
        let mut bytes = 0;
        while bytes < link::BATCH_BYTES && batch.calls.len() + batch.watches.len() < BATCH_ITEMS {
            if let Some((_, watch)) = link.watches.pop_first() {
                bytes += batch.watches.push_mut(watch).encoded_len();
            } else if let Some(call_id) = link.call_ids.pop_front() {
                let call = self.calls.get(&call_id).map(|pending| pending.call.clone());
                bytes += call.map_or(0, |call| batch.calls.push_mut(call).encoded_len());
            } else {
                break;
            }
        }
        Some(batch)
    }

    /// Drops calls that are overdue, and sends held ones.
    pub fn tend(&mut self, database_is_up: bool, now: Millis) -> Tended {
        let mut rerouted = ShardSet::default();
        if (self.route_lost_at)
            .take_if(|lost| now - *lost >= REFUSE_LOWER_EPOCHS_FOR)
            .is_some()
        {
            let lost = self.routes.0.iter_mut().filter(|route| !route.is_live);
            lost.for_each(|route| route.epoch = None);
            rerouted = self.reroute(now);
        }
        let Self {
            links,
            routes,
            calls,
            waiting,
            ..
        } = self;
        let mut has_held = false;
        // The unanswered calls are counted afresh, since an engine that loses a shard answers none
        // of its calls.
        links.values_mut().for_each(|link| link.unanswered = 0);
        calls.retain(|_, pending| {
            let route = routes[pending.shard()];
            if pending.sent_at.is_none() {
                pending.send(route, links, now);
                has_held = true;
            } else if let Some(link) = links.get_mut(&route.link) {
                link.unanswered += 1;
                // An engine that answers nothing is slow too.
                if pending.is_overdue(now) {
                    link.sheds_until = Some(now + SHED_FOR);
                }
            }
            // A call with no route is dropped at once while the database is down, since no engine
            // can take its shard.
            let stays = now - pending.since < CALL_DEADLINE && (route.is_live || database_is_up);
            waiting[pending.shard()] -= usize::from(!stays);
            stays
        });
        metrics::gauge!("croupier_pending_calls").set(calls.len() as f64);

        let is_complete = routes.0.iter().all(|route| route.is_live);
        let nudge = !is_complete
            && self
                .route_lost_at
                .is_some_and(|lost| now - lost < NUDGE_FOR);
        for link in links.values_mut() {
            link.call_ids.retain(|call_id| calls.contains_key(call_id));
            if nudge {
                link.nudge = true;
                link.wake();
            }
        }
        let is_calm = is_complete && !has_held;
        Tended { is_calm, rerouted }
    }
}

#[cfg(test)]
mod tests;
