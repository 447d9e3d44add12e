//! This lobby's rounds at the queue, and the tables that come of them.

use std::{sync::Arc, time::Duration};

use croupier_proto::{
    PlayerId, Reason, Refusal, TableId, link,
    time::{self, Millis},
    v1::BotLevel,
};
use croupier_store::{
    Result,
    queue::{Candidate, Match, Round, RoundResult},
};
use futures_util::future::join_all;
use rustc_hash::FxHashMap;
use tokio::time::{sleep, timeout};

use super::{Matchmaker, Progress, Waiter, grouping, replaced, search, seats};

/// How often a round runs while any player waits on this lobby. With nobody waiting, it runs none.
const ROUND_EVERY: Duration = Duration::from_millis(250);
/// Lets arrivals gather, and other lobbies have their turn.
const ROUND_GAP: Duration = Duration::from_millis(20);
const LEAVING_TIME: Duration = Duration::from_secs(3);
const ADOPTED_AT_ONCE: i64 = 500;
/// By then, the lobby that made a match has created its table or has failed.
const ORPHANED_AFTER: Millis = 2000;

impl Matchmaker {
    /// Runs until the lobby closes. Its streams end then, so nobody may be matched with them.
    pub async fn run(self: Arc<Self>) {
        let mut lobby_id = None;
        self.closing
            .run_until_cancelled(self.run_rounds(&mut lobby_id))
            .await;
        if let Some(lobby_id) = lobby_id {
            // Failing that, the places go stale, as those of a lobby that has crashed.
            let _ = timeout(LEAVING_TIME, self.store.leave_queue(lobby_id)).await;
        }
    }

    async fn run_rounds(self: &Arc<Self>, lobby_id: &mut Option<i64>) {
        loop {
            if self.waiters.lock().is_empty() {
                self.changed.notified().await;
            } else {
                let _ = timeout(ROUND_EVERY, self.changed.notified()).await;
            }
            let size = self.store.round_size();
            let round = self.next_round(*lobby_id.get_or_insert_with(rand::random), size);
            match self
                .store
                .run_round(&round, |queue| make_matches(&queue, round.now, size))
                .await
            {
                Ok(result) => self.conclude(&round, result),
                Err(error) => {
                    let (refusal, waiters) = (
                        Refusal::from(error),
                        std::mem::take(&mut *self.waiters.lock()),
                    );
                    waiters
                        .into_values()
                        .for_each(|waiter| waiter.end(Err(refusal.clone())));
                    // The places are kept, so that a player who was matched at the last moment gets the
                    // table on asking again.
                    *lobby_id = None;
                }
            }
            sleep(ROUND_GAP).await;
        }
    }

    fn next_round(&self, lobby_id: i64, most_arrivals: usize) -> Round {
        let mut round = Round {
            lobby_id,
            arrivals: Vec::new(),
            open: Vec::new(),
            now: time::now(),
        };
        for (&player_id, waiter) in self.waiters.lock().iter() {
            if matches!(*waiter.progress.borrow(), Progress::Arriving) {
                if round.arrivals.len() == most_arrivals {
                    self.changed.notify_one();
                    continue;
                }
                round
                    .arrivals
                    .push((player_id, waiter.place_id, waiter.search.clone()));
            }
            round.open.push(waiter.place_id);
        }
        round.open.sort_unstable();
        round
    }

    fn conclude(self: &Arc<Self>, round: &Round, result: RoundResult) {
        let seated = FxHashMap::from_iter(result.seated);
        let places = FxHashMap::from_iter(result.places);
        let goes_on = |player_id: &PlayerId, waiter: &mut Waiter| {
            if round.open.binary_search(&waiter.place_id).is_err() {
                return true;
            }
            let outcome = match (seated.get(&waiter.place_id), places.get(player_id)) {
                (Some(&table_id), _) => Ok(table_id),
                (None, Some(&place_id)) if place_id == waiter.place_id => {
                    if matches!(*waiter.progress.borrow(), Progress::Arriving) {
                        waiter.progress.send_replace(Progress::Queued);
                    }
                    return true;
                }
                (None, Some(_)) => Err(replaced()),
                (None, None) => Err(Refusal::unavailable(
                    "the place in the queue was lost; ask again",
                )),
            };
            waiter.end(outcome);
            false
        };
        self.waiters.lock().retain(goes_on);
        if !result.matches.is_empty() {
            let matchmaker = self.clone();
            tokio::spawn(async move {
                if let Err(error) = matchmaker.create_tables(result.matches).await {
                    tracing::warn!(%error, "cannot close matches; a lobby will try again");
                }
            });
        }
    }

    /// Creates the tables of matches that other lobbies have left undone.
    pub async fn adopt_matches(&self, oldest: Millis) -> Result<()> {
        let before = time::now() - ORPHANED_AFTER;
        if oldest >= before {
            return Ok(());
        }
        self.create_tables(self.store.open_matches(before, ADOPTED_AT_ONCE).await?)
            .await
    }

    /// Creating a table that exists changes nothing, so several lobbies may do this at once.
    async fn create_tables(&self, matches: Vec<Match>) -> Result<()> {
        let calls = matches
            .into_iter()
            .map(|Match { table_id, table }| async move {
                let request = Some(link::call::Request::Create(Box::new(table)));
                let call = link::Call {
                    table_id: table_id.0,
                    request,
                    ..Default::default()
                };
                (table_id, self.engines.call(call).await)
            });
        let (mut created, mut refused) = (Vec::new(), Vec::new());
        for (table_id, answer) in join_all(calls).await {
            match answer {
                Ok(_) => created.push(table_id),
                Err(refusal) if refusal.reason == Reason::Unavailable => {}
                Err(refusal) => {
                    tracing::error!(table_id = table_id.0, %refusal, "the engine refused a match");
                    refused.push(table_id);
                }
            }
        }
        self.store.close_matches(&created, &refused).await?;
        self.changed.notify_one();
        Ok(())
    }
}

fn make_matches(queue: &[Candidate], now: Millis, most: usize) -> Vec<Match> {
    let groups = grouping::groups(queue, now, most).into_iter();
    let matches = groups.map(|parties| {
        let search = &queue[parties[0][0]].search;
        let (group, slots) = seats::draw(search, &parties, &mut rand::rng());
        let table = link::NewTable {
            game: search.game.clone(),
            slot_count: search.slot_count,
            slots,
            players: group
                .iter()
                .map(|&index| queue[index].player.clone())
                .collect(),
            bots: vec![BotLevel::Simple.into(); search.slot_count as usize - group.len()],
            ..search::times(search)
        };
        Match {
            table_id: TableId::from_random(rand::random()),
            table,
        }
    });
    matches.collect()
}
