//! A whole cluster in one thread, from a seed: the real dealers, lease keepers, routers, workers'
//! jobs and SQL, with simulated time, networks, processes and clients.
//!
//! `CROUPIER_TEST_SEEDS` chooses the seeds, as in `7` or `0..10000`. With one seed, the faults and
//! the servers' logs are printed.

#[path = "../checker/mod.rs"]
mod checker;
mod client;
#[path = "../checker/doctored.rs"]
mod doctored;
mod engine;
mod faults;
mod game;
mod lobby;
mod replaced;
mod verdict;
mod worker;
mod world;

use std::{env, ops::Range};

use verdict::Verdict;

/// About a minute of one core, in a debug build.
const USUAL_SEEDS: Range<u64> = 0..160;
const VIOLATIONS_SHOWN: usize = 5;

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("CROUPIER_TEST_SEEDS") else {
        return USUAL_SEEDS;
    };
    let number = |text: &str| text.trim().parse().expect("CROUPIER_TEST_SEEDS");
    match text.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&text)..number(&text) + 1,
    }
}

#[tokio::test]
async fn no_seed_loses_a_move_a_turn_a_chip_or_a_game() {
    let (seeds, mut moves) = (seeds(), 0);
    let is_verbose = seeds.end - seeds.start == 1;
    let logs = tracing_subscriber::fmt().without_time().with_test_writer();
    let _logs = is_verbose.then(|| tracing::subscriber::set_default(logs.finish()));
    for seed in seeds.clone() {
        let Verdict {
            violations,
            acknowledged,
            ..
        } = world::run(seed).await;
        let shown = violations.iter().take(VIOLATIONS_SHOWN);
        let shown = shown.map(|violation| format!("{:?}: {}\n", violation.kind, violation.detail));
        assert!(
            violations.is_empty(),
            "seed {seed}:\n{}",
            shown.collect::<String>()
        );
        moves += acknowledged;
    }
    println!("seeds {seeds:?}: {moves} moves, no violation");
    assert!(moves > 0);
}

#[tokio::test]
async fn a_seed_replays_exactly() {
    let mut digests = Vec::new();
    for seed in [1, 2, 3, 1, 2, 3] {
        digests.push(world::run(seed).await.digest);
    }
    assert_eq!(digests[..3], digests[3..]);
    assert_ne!(digests[0], digests[1]);
}
