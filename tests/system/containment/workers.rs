//! The worker processes: what waits for one, and what its death costs.

use futures_util::future::join_all;
use rustix::process::Signal;

use super::*;

on_both!(a_stored_abort_is_carried_out_without_running_the_game);
on_postgres!(
    a_killed_engines_shards_are_taken_long_before_its_lease_ends,
    a_games_tables_go_on_beside_an_engine_that_lacks_it,
);

/// Its loops are never judged, so whatever waits for one waits for ever.
fn tolerant(database: &Database) -> Launch {
    faulty(serve(database), 2)
        .flag("game-cpu", "1h")
        .flag("search-cpu", "1h")
}

#[tokio::test]
async fn loops_that_players_set_off_again_and_again_hold_up_no_other_table() {
    let server = tolerant(&Database::sqlite()).start().await;
    let players = server.guests(4).await;
    let mut traps = Vec::new();
    for _ in 0..10 {
        traps.push(seat(&players[..2], with_bug("loop", "move")).await);
    }
    let bystanders = [
        seat(&players[..2], with_bug("", "")).await,
        seat(&players, hearts()).await,
    ];
    let (loops, ..) = tokio::join!(
        join_all(traps.iter().map(|&trap| players[0].turn(trap, &["arm"], 0))),
        async {
            let deaths = async || server.metric("croupier_worker_deaths_total").await;
            until("the loops to be set aside", async || deaths().await >= 10.0).await;
            assert_played_through(&play_out(&players[..2], bystanders[0]).await[0]);
            assert_played_through(&play_out(&players, bystanders[1]).await[0]);
        }
    );
    assert!(loops.iter().all(Result::is_err));
    assert!(logged(&server, "a game has failed").is_empty());
}

#[tokio::test]
async fn searches_that_never_end_hold_up_no_other_tables_bot() {
    let server = tolerant(&Database::sqlite())
        .flag("ai-threads", 1)
        .start()
        .await;
    let player = server.guest("Ann").await;
    let mut tables = Vec::new();
    for kind in ["deadlock", "deadlock", "deadlock", ""] {
        let table_id = seat(std::slice::from_ref(&player), with_bug(kind, "search")).await;
        player.add_bot(table_id, BotLevel::Strong).await.unwrap();
        player.turn(table_id, &["arm"], 0).await.unwrap();
        tables.push(table_id);
    }
    assert_played_through(&player.play_out(tables[3]).await);
}

#[tokio::test]
async fn a_worker_inherits_no_secret() {
    let launch = serve(&Database::sqlite())
        .env("CROUPIER_WEBHOOK_SECRET", WEBHOOK_SECRET)
        .env("CROUPIER_KEY", WEBHOOK_SECRET)
        .env("STUDIO_SETTING", "kept");
    let server = launch.start().await;
    four_at_hearts(&server).await;
    let environment = |worker: rustix::process::Pid| {
        std::fs::read_to_string(format!("/proc/{}/environ", worker.as_raw_pid())).ok()
    };
    let all = String::from_iter(server.workers().into_iter().filter_map(environment));
    assert!(all.contains("STUDIO_SETTING=kept") && !all.contains(WEBHOOK_SECRET));
}

#[tokio::test]
async fn workers_that_are_killed_or_frozen_cost_no_table_and_no_move() {
    let server = faulty(serve(&Database::sqlite()), 2).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut slot = pass_cards(&players, table_id).await;
    for signal in [Signal::KILL, Signal::TERM, Signal::STOP, Signal::KILL] {
        let client = players[slot].resuming(&[server.url()]).await;
        let turn = client.random_turn(table_id, players[slot].open_decision(table_id).await);
        let turn = turn.await.unwrap();
        assert!(server.signal_workers(signal) > 0);
        client.player_turn(turn).await.unwrap();
        slot = (slot + 1) % 4;
    }
    let events = play_out(&players, table_id).await.remove(0);
    assert_played_through(&events);
    assert_eq!(of_type(&events, "card_played").len(), 52);
}

#[tokio::test]
async fn workers_die_with_their_engine_whatever_they_are_doing() {
    let mut server = tolerant(&Database::sqlite()).start().await;
    let players = server.guests(2).await;
    for kind in ["loop", "deadlock"] {
        let table_id = seat(&players[..1], with_bug(kind, "rating")).await;
        players[0]
            .add_bot(table_id, BotLevel::Strong)
            .await
            .unwrap();
        players[0].turn(table_id, &["arm"], 0).await.unwrap();
    }
    let workers = until_some("searching workers", async || {
        let is_searching = |pid| {
            std::fs::read(format!("/proc/{pid}/cmdline"))
                .is_ok_and(|line| line.ends_with(b"--background\0"))
        };
        let workers = Vec::from_iter(server.workers().iter().map(|pid| pid.as_raw_pid()));
        (workers.iter().filter(|&&pid| is_searching(pid)).count() == 2).then_some(workers)
    })
    .await;
    server.kill();
    // Where nothing reaps an orphan, it stays as a zombie, which has no command line.
    let is_gone = |pid| {
        std::fs::read(format!("/proc/{pid}/cmdline"))
            .unwrap_or_default()
            .is_empty()
    };
    until("the workers to end", async || workers.iter().all(is_gone)).await;
}

#[tokio::test]
async fn what_a_game_prints_goes_to_the_log_and_disturbs_nothing() {
    let server = faulty(serve(&Database::sqlite()), 2).start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, with_bug("print", "setup")).await;
    assert_played_through(&play_out(&players, table_id).await[0]);
    let printed = until_some("the line", async || {
        logged(&server, "a game has printed").pop()
    });
    assert_eq!(printed.await["line"], "a note from setup");
}

async fn a_stored_abort_is_carried_out_without_running_the_game(database: Database) {
    let mut server = tolerant(&database).start().await;
    let players = server.guests(2).await;
    let staked = CreateTableRequest {
        stake: 10,
        ..with_bug("deadlock", "load")
    };
    let table_id = seat(&players, staked).await;
    players[0].turn(table_id, &["arm"], 0).await.unwrap();
    server.restart().await;
    abort(&database, table_id).await;
    let players = Vec::from_iter(players.iter().map(|player| player.at(&server.url())));
    assert_eq!(
        players[0].info(table_id).await.status(),
        TableStatus::Aborted
    );
    assert_eq!(chips(&players).await, [1000, 1000]);
}

async fn a_killed_engines_shards_are_taken_long_before_its_lease_ends(database: Database) {
    let engines = vec![engine(&database).flag("lease", "1h"); 2];
    let mut engines = Vec::from_iter(engines.into_iter().map(Launch::spawn));
    let lobby = lobby(&database).start().await;
    let (players, table_id) = four_at_hearts(&lobby).await;
    let owner = format!(
        "SELECT address FROM shards JOIN engines USING (engine_id) WHERE shard = {table_id} % 64"
    );
    let owner = sqlx::query_scalar(sqlx::AssertSqlSafe(owner));
    let owner: String = owner
        .fetch_one(&mut database.connect().await)
        .await
        .unwrap();
    let engines_beaten = "SELECT count(*) FROM engines WHERE beat > 0";
    until("both engines", async || {
        database.number(engines_beaten).await == 2
    })
    .await;
    for engine in &mut engines {
        if engine.address().to_string() == owner {
            engine.kill();
        }
    }
    let client = players[0].resuming(&[lobby.url()]).await;
    let request = GetTableRequest {
        table_id,
        ..Default::default()
    };
    client.get_table(request).await.unwrap();
}

/// As when a release that has added a game is rolled back.
async fn a_games_tables_go_on_beside_an_engine_that_lacks_it(database: Database) {
    let able = studio(engine(&database), 2);
    let mut cluster = Cluster::of(&database, vec![lobby(&database)], vec![able]).await;
    let (players, mut tables) = (cluster.guests(2).await, Vec::new());
    for _ in 0..12 {
        tables.push(seat(&players, table_of("count", "")).await);
    }
    let unable = engine(&database).start().await;
    let all_are_served = async || {
        for &table_id in &tables {
            until("the table", async || {
                players[0].table(table_id).await.is_ok()
            })
            .await;
        }
    };
    all_are_served().await;
    assert_eq!(unable.metric("croupier_unreadable_tables_total").await, 0.0);

    cluster.engines[0].terminate().await;
    let unreadable = async || unable.metric("croupier_unreadable_tables_total").await;
    until("the tables to be stranded", async || {
        unreadable().await == 12.0
    })
    .await;
    cluster.engines[0].restart().await;
    all_are_served().await;
}
