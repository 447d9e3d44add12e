//! Paying and rating the tables that have ended, in one pass at a time.
//!
//! Passes run unasked. A call that shows chips or ratings also waits for one, so that whoever has
//! seen a game end sees what it earned. Any number of such calls share that pass.

use std::time::{Duration, Instant};

use croupier_proto::{Refusal, time};
use croupier_store::Store;
use tokio::{
    sync::{Notify, watch},
    time::timeout,
};

use crate::weng_lin;

const LONGEST_WAIT: Duration = Duration::from_secs(3);

pub struct Settlement {
    store: Store,
    wanted: Notify,
    last: watch::Sender<Pass>,
}

struct Pass {
    began: Instant,
    succeeded: bool,
}

impl Settlement {
    pub fn new(store: Store) -> Self {
        Self {
            store,
            wanted: Notify::new(),
            last: watch::Sender::new(Pass {
                began: Instant::now(),
                succeeded: false,
            }),
        }
    }

    pub fn ask_for_pass(&self) {
        self.wanted.notify_one();
    }

    /// Waits until a pass is asked for, and makes it.
    pub async fn next_pass(&self) -> croupier_store::Result<()> {
        self.wanted.notified().await;
        let began = Instant::now();
        let outcome = self.settle_all().await;
        let succeeded = outcome.is_ok();
        self.last.send_replace(Pass { began, succeeded });
        outcome
    }

    async fn settle_all(&self) -> croupier_store::Result<()> {
        let mut after = None;
        loop {
            after = self
                .store
                .settle(after, weng_lin::rate, time::now())
                .await?;
            if after.is_none() {
                return Ok(());
            }
        }
    }

    /// Waits for every table that has ended by now. Gives false if the database can be read but
    /// has not taken the payments, as with a full disk.
    pub async fn catch_up(&self) -> Result<bool, Refusal> {
        if !self.store.pending().await?.results {
            return Ok(true);
        }
        let (asked, mut passes) = (Instant::now(), self.last.subscribe());
        self.ask_for_pass();
        let pass = timeout(LONGEST_WAIT, passes.wait_for(|pass| pass.began >= asked)).await;
        Ok(matches!(pass, Ok(Ok(pass)) if pass.succeeded))
    }
}
