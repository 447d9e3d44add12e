//! The task that drives the dealer: it feeds it links, workers, the store and the time.

use std::{collections::HashMap, pin::pin, sync::Arc, time::Duration};

use croupier_proto::{
    link::{LinkRequest, LinkResponse},
    time,
};
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use parking_lot::Mutex;
use tokio::{
    sync::{mpsc, watch},
    time::Instant,
};
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use crate::{
    dealer::{
        Dealer, Effect, Input, LinkId,
        queries::{Executor, Outcome, Query},
    },
    lease::{self, Held},
    pool::{
        WorkerId,
        process::{Output, Processes},
    },
};

/// How soon the engine learns of a game's new version.
const READ_PUBLISHED_EVERY: Duration = Duration::from_millis(500);

/// What a link's task sends.
pub enum Traffic {
    Opened(LinkId, mpsc::Sender<LinkResponse>),
    Request(LinkId, LinkRequest),
    Closed(LinkId),
}

pub struct Driver {
    pub dealer: Dealer,
    pub executor: Arc<Executor>,
    pub processes: Processes,
    pub keeper: lease::thread::Inbox,
    /// When the loop last went round.
    pub seen_at: Arc<Mutex<Instant>>,
    pub links: HashMap<LinkId, mpsc::Sender<LinkResponse>>,
    pub queries: FuturesUnordered<BoxFuture<'static, Outcome>>,
}

impl Driver {
    pub async fn run(
        mut self,
        mut traffic: mpsc::Receiver<Traffic>,
        mut outputs: mpsc::Receiver<(WorkerId, Output)>,
        mut held: watch::Receiver<Box<Held>>,
        stop: CancellationToken,
    ) {
        let mut stopped = pin!(stop.cancelled());
        let (mut alarm, mut alarm_at) = (pin!(tokio::time::sleep(Duration::ZERO)), None);
        self.read_published(Duration::ZERO);
        loop {
            // The alarm is only ever moved earlier. Ringing too early does no harm, and costs less
            // than setting it each time.
            let wake_at = self.dealer.wake_at();
            if alarm_at.is_none_or(|at| wake_at < at) {
                let (now, wait) = (Instant::now(), (wake_at - time::now()).max(0) as u64);
                alarm.as_mut().reset(now + Duration::from_millis(wait));
                (alarm_at, *self.seen_at.lock()) = (Some(wake_at), now);
            }
            tokio::select! {
                biased;
                Some(outcome) = self.queries.next() => self.on_outcome(outcome),
                Ok(()) = held.changed() => {
                    let held = held.borrow_and_update().clone();
                    self.handle(Input::Leases(held));
                }
                () = &mut alarm => alarm_at = None,
                Some(output) = outputs.recv(), if self.dealer.takes_reports() => self.on_output(output),
                Some(item) = traffic.recv(), if self.dealer.takes_requests() => self.on_traffic(item),
                () = &mut stopped => return,
            }
            // Whatever else is ready shares the commit, and comes before the clocks.
            for _ in 0..outputs.len() {
                let output = self.dealer.takes_reports().then(|| outputs.try_recv());
                output
                    .into_iter()
                    .flatten()
                    .for_each(|output| self.on_output(output));
            }
            for _ in 0..traffic.len() {
                let item = self.dealer.takes_requests().then(|| traffic.try_recv());
                item.into_iter()
                    .flatten()
                    .for_each(|item| self.on_traffic(item));
            }
            for effect in self.dealer.poll(time::now()) {
                self.carry_out(effect);
            }
        }
    }

    fn handle(&mut self, input: Input) {
        self.dealer.handle(input, time::now());
    }

    fn on_outcome(&mut self, outcome: Outcome) {
        if let Outcome::Published(games) = &outcome {
            for (game, _) in games.iter().flatten() {
                crate::zero_faults(game);
            }
            self.read_published(READ_PUBLISHED_EVERY);
        }
        self.handle(Input::Store(outcome));
    }

    fn read_published(&mut self, after: Duration) {
        (self.queries).push(self.executor.clone().read_published(after).boxed());
    }

    fn on_output(&mut self, (id, output): (WorkerId, Output)) {
        self.handle(match output {
            Output::Bytes(bytes) => Input::WorkerOutput(id, bytes),
            Output::Exited(exit) => Input::WorkerExited(id, exit),
        });
    }

    fn on_traffic(&mut self, traffic: Traffic) {
        let input = match traffic {
            Traffic::Opened(link, responses) => {
                self.links.insert(link, responses);
                Input::LinkOpened(link)
            }
            Traffic::Request(link, request) => Input::Request(link, request),
            Traffic::Closed(link) => {
                self.links.remove(&link);
                Input::LinkClosed(link)
            }
        };
        self.handle(input);
    }

    fn carry_out(&mut self, effect: Effect) {
        match effect {
            // A lobby that does not keep up is cut off. It then closes its side too.
            Effect::Send(link, response) => {
                if (self.links.get(&link)).is_some_and(|link| link.try_send(response).is_err()) {
                    self.on_traffic(Traffic::Closed(link));
                }
            }
            // These hold locks or take CPU time, so they run as tasks of their own.
            Effect::Query(
                query @ (Query::CommitStaked(..) | Query::Pack(_) | Query::Erase(..)),
            ) => {
                let task = AbortOnDropHandle::new(tokio::spawn(self.executor.clone().run(query)));
                let outcome = task.map(|outcome| outcome.expect("a query does not panic"));
                self.queries.push(outcome.boxed());
            }
            Effect::Query(query) => self.queries.push(self.executor.clone().run(query).boxed()),
            Effect::Worker(id, order) => self.processes.carry_out(id, order),
            // Once the keeper has gone, the engine is about to stop.
            Effect::Keeper(input) => drop(self.keeper.send(input)),
        }
    }
}
