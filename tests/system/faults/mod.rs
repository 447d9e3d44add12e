//! Two lobbies, three engines and PostgreSQL under load, through a seeded schedule of faults.
//!
//! `CROUPIER_TEST_FAULTS` sets how many, and `CROUPIER_TEST_SEED` which. The seed fixes the faults,
//! their victims and their lengths; what they happen to interrupt differs from run to run.

mod fault;
mod site;

use std::{env, time::Instant};

use rand::{SeedableRng, seq::SliceRandom};
use rand_chacha::ChaCha8Rng;

use self::{fault::Fault, site::Site};
use crate::workload::under_load;

const TABLES: usize = 12;
/// Enough to show that play goes on, and too few for every table to have recovered.
const MOVES_BETWEEN_FAULTS: u64 = 12;

fn setting(name: &str, default: u64) -> u64 {
    env::var(name).map_or(default, |text| text.trim().parse().expect(name))
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
#[ignore = "needs PostgreSQL's programs: tests/run installs them"]
async fn no_fault_loses_a_move_a_chip_or_a_game() {
    let count = setting("CROUPIER_TEST_FAULTS", Fault::ALL.len() as u64);
    let mut rng = ChaCha8Rng::seed_from_u64(setting("CROUPIER_TEST_SEED", 1));
    let mut site = Site::start().await;
    let (database, urls) = (site.postgres.database(), site.urls());

    under_load(&database, &urls, TABLES, async |progress| {
        let (started, mut round) = (Instant::now(), Vec::new());
        for number in (1..=count).take_while(|_| !progress.is_troubled()) {
            if round.is_empty() {
                round.extend(Fault::ALL);
                round.shuffle(&mut rng);
            }
            let fault: Fault = round.pop().unwrap();
            println!(
                "{:7.1} s: fault {number}, {fault:?}",
                started.elapsed().as_secs_f32()
            );
            fault.strike(&mut site, &mut rng).await;
            progress.more_moves(MOVES_BETWEEN_FAULTS).await;
        }
    })
    .await;
    for node in site.engines.iter_mut().chain(&mut site.lobbies) {
        node.process.ready().await;
    }
    site.receiver.expect_every_result(&database).await;
}
