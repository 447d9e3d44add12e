//! What a lobby does unasked. One query, a few times a second, tells each job whether it has work.

use std::{sync::Arc, time::Duration};

use croupier_proto::time::{self, Millis};
use croupier_store::{Error, Result, Store, background::Pending};
use tokio::{sync::watch, time::sleep};

use crate::{
    auth::Sessions,
    cluster::Engines,
    limits::Limits,
    matchmaking::Matchmaker,
    settlement::Settlement,
    tables::{Attendance, Tables},
    webhooks::{self, Receiver},
};

/// A new engine waits twice this long before it takes shards, so that every lobby has found it.
const POLL_EVERY: Duration = Duration::from_millis(250);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(1);
const SWEEP_EVERY: Duration = Duration::from_secs(60);
/// Between batches of deletions, so that a backlog does not crowd out moves.
const DELETION_GAP: Duration = Duration::from_millis(20);

pub struct Background {
    pub store: Store,
    /// The poll has a connection of its own, so that a busy lobby does not seem to have lost its
    /// database.
    pub reader: Store,
    pub engines: Engines,
    pub sessions: Arc<Sessions>,
    pub limits: Arc<Limits>,
    pub matchmaker: Arc<Matchmaker>,
    pub settlement: Arc<Settlement>,
    pub tables: Tables,
    pub receivers: Vec<Arc<Receiver>>,
    pub retention: Option<Millis>,
    pub session_lifetime: Millis,
    /// `None` while the database does not answer.
    pub pending: watch::Sender<Option<Pending>>,
}

impl Background {
    /// Runs until dropped. Each job has a loop of its own, so a slow one delays no other.
    pub async fn run(self) {
        let renew_every = Duration::from_millis(self.session_lifetime as u64 / 10);
        tokio::join!(
            self.poll(),
            self.after_each_poll("follow sign-outs", |pending| self
                .sessions
                .catch_up(pending)),
            self.settle(),
            self.after_each_poll("abort tables", |pending| self.abort(pending)),
            self.after_each_poll("finish matches", |pending| self.finish_matches(pending)),
            self.after_each_poll("dismiss players", |pending| self
                .tables
                .dismiss_departed(pending)),
            self.after_each_poll("review tables", |pending| self.tables.review(pending)),
            self.after_each_poll("erase players", |pending| self
                .tables
                .erase_players(pending)),
            every(SWEEP_EVERY, || {
                attempt(
                    "note the receivers of webhooks",
                    webhooks::vouch_for(&self.store, &self.receivers),
                )
            }),
            every(SWEEP_EVERY, || {
                drain("delete old webhooks", || {
                    self.store.delete_old_deliveries(time::now())
                })
            }),
            self.report_attendance(),
            every(POLL_EVERY, || async { self.sessions.expire() }),
            // More often than the sweep, which drops the sessions of short visits.
            every(renew_every.clamp(POLL_EVERY, SWEEP_EVERY / 2), || {
                attempt(
                    "renew tickets",
                    self.sessions.renew_guests(self.session_lifetime),
                )
            }),
            every(SWEEP_EVERY, || async {
                self.sessions.sweep();
                self.limits.sweep();
            }),
            every(SWEEP_EVERY, || {
                attempt(
                    "delete old claims",
                    self.store.delete_expired_claims(time::now()),
                )
            }),
            every(SWEEP_EVERY, || {
                drain("delete old usage", || {
                    self.store.delete_old_usage(time::now())
                })
            }),
            every(SWEEP_EVERY.min(10 * renew_every), || {
                drain("delete old sessions", || {
                    self.store.delete_expired_sessions(time::now())
                })
            }),
            self.delete_old_tables(),
        );
    }

    async fn poll(&self) {
        every(POLL_EVERY, || async {
            let pending = self.reader.pending().await;
            if pending.as_ref().is_ok_and(|pending| pending.results) {
                self.settlement.ask_for_pass();
            }
            self.engines.take_in_poll(pending.as_ref().ok());
            let before = self.pending.send_replace(pending.as_ref().ok().copied());
            if let (Err(error), Some(_)) = (pending, before) {
                tracing::warn!(%error, "the database has stopped answering");
            }
        })
        .await;
    }

    async fn after_each_poll<F: Future<Output = Result<()>>>(
        &self,
        name: &str,
        job: impl Fn(Pending) -> F,
    ) {
        let mut polls = self.pending.subscribe();
        while polls.changed().await.is_ok() {
            let Some(pending) = *polls.borrow_and_update() else {
                continue;
            };
            attempt(name, job(pending)).await;
        }
    }

    async fn settle(&self) {
        loop {
            attempt("settle tables", self.settlement.next_pass()).await;
        }
    }

    async fn abort(&self, pending: Pending) -> Result<()> {
        if !pending.aborts {
            return Ok(());
        }
        let orders = self.store.ordered_aborts().await?;
        self.tables.carry_out_aborts(orders).await
    }

    async fn report_attendance(&self) {
        let mut last = Attendance::default();
        loop {
            attempt(
                "report waiting players",
                self.tables.report_attendance(&mut last),
            )
            .await;
            sleep(2 * POLL_EVERY).await;
        }
    }

    async fn finish_matches(&self, pending: Pending) -> Result<()> {
        match pending.oldest_match {
            Some(oldest) => self.matchmaker.adopt_matches(oldest).await,
            None => Ok(()),
        }
    }

    async fn delete_old_tables(&self) {
        let Some(kept) = self.retention else {
            return;
        };
        let pause = Duration::from_millis(kept as u64).min(SWEEP_EVERY);
        let batch = || self.store.delete_ended_tables(time::now() - kept);
        every(pause, || drain("delete old tables", batch)).await;
    }
}

/// Deletes batches until there is nothing left. The store shrinks a batch that was too slow.
async fn drain<F: Future<Output = Result<u64>>>(name: &str, batch: impl Fn() -> F) {
    loop {
        match batch().await {
            Ok(0) => return,
            Ok(_) => sleep(DELETION_GAP).await,
            Err(error) => report(name, error).await,
        }
    }
}

async fn every<F: Future<Output = ()>>(pause: Duration, work: impl Fn() -> F) {
    loop {
        work().await;
        sleep(pause).await;
    }
}

async fn attempt(name: &str, job: impl Future<Output = Result<()>>) {
    if let Err(error) = job.await {
        report(name, error).await;
    }
}

async fn report(name: &str, error: Error) {
    tracing::warn!(%error, "cannot {name}");
    sleep(PAUSE_AFTER_FAILURE).await;
}
