//! Staked games that go on through any disturbance, and the check of all that the players were told.

mod audit;
mod party;

use std::{cell::Cell, time::Duration};

use croupier_client::Server;
use futures_util::future::join_all;
use tokio::time::{sleep, timeout};

use self::party::Party;
use crate::{
    checker::{self, record::Record},
    harness::*,
};

const AUDIT_EVERY: Duration = Duration::from_millis(200);
const VIOLATIONS_SHOWN: usize = 30;

/// How far the games have come.
#[derive(Default)]
pub struct Progress {
    moves: Cell<u64>,
    last_round: Cell<bool>,
    troubled: Cell<bool>,
}

impl Progress {
    /// A player got an answer that a sound server cannot give, so the run may as well end.
    pub fn is_troubled(&self) -> bool {
        self.troubled.get()
    }

    /// Waits until this many more moves have been acknowledged.
    pub async fn more_moves(&self, count: u64) {
        let goal = self.moves.get() + count;
        until("play to go on", async || {
            self.moves.get() >= goal || self.is_troubled()
        })
        .await;
    }
}

/// Keeps `tables` games going through these lobbies while `disturb` runs. Then lets them finish,
/// and fails unless the checker finds nothing.
pub async fn under_load(
    database: &Database,
    urls: &[String],
    tables: usize,
    disturb: impl AsyncFnOnce(&Progress),
) {
    let servers = (0..urls.len()).map(|first| {
        let in_turn = urls.iter().cycle().skip(first).take(urls.len());
        Server::at(in_turn).unwrap().patience(PATIENCE)
    });
    let servers: Vec<Server> = servers.collect();
    let mut parties = Vec::new();
    for number in 0..tables {
        parties.push(Party::gather(&servers, number % 2 == 1).await);
    }
    let mut record = Record::open(&parties).await;

    let progress = Progress::default();
    let play = join_all(parties.iter_mut().map(|party| party.play(&progress)));
    let disturbance = async {
        progress.more_moves(5 * tables as u64).await;
        disturb(&progress).await;
        progress.last_round.set(true);
        // Reached only if games hang, which the checker then reports.
        sleep(PATIENCE).await;
    };
    let audit = async {
        let mut auditor = None;
        loop {
            let _ = timeout(PATIENCE, record.audit_chips(database, &mut auditor)).await;
            sleep(AUDIT_EVERY).await;
        }
    };
    let all_stopped = tokio::select! {
        _ = play => true,
        () = disturbance => false,
        () = audit => false,
    };

    record.close(database, parties).await;
    let violations = checker::check(&record);
    let (games, moves, audits) = (
        record.games.len(),
        progress.moves.get(),
        record.chip_totals.len(),
    );
    println!(
        "{games} games, {moves} moves, {audits} audits of chips: {} violations",
        violations.len()
    );
    let shown = violations
        .iter()
        .take(VIOLATIONS_SHOWN)
        .map(|v| format!("{:?}: {}\n", v.kind, v.detail));
    assert!(violations.is_empty(), "{}", shown.collect::<String>());
    assert!(all_stopped && progress.last_round.get() && audits > 0);
}
