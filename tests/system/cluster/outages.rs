//! With the database or every lobby down, play waits, and goes on by itself.

use futures_util::future::join_all;

use crate::harness::*;

on_postgres!(
    an_outage_of_the_database_or_of_every_lobby_or_engine_costs_nobody_their_turn,
    no_clock_runs_however_long_every_lobby_is_away,
    play_resumes_when_the_databases_host_vanishes_and_another_takes_its_name,
);

#[tokio::test]
#[ignore = "needs PostgreSQL's programs: tests/run installs them"]
async fn with_the_database_down_nothing_is_acknowledged_and_play_resumes_by_itself() {
    let mut postgres = Postgres::start().await;
    let mut cluster = Cluster::start(&postgres.database(), 1, 2).await;
    let players = cluster.guests(4).await;
    let table_id = seat(&players, hearts()).await;
    let mut stream = players[0].follow_events(vec![cursor(table_id, 0)]).await;
    let first = next(&mut stream).await.unwrap();
    let (mut events, decision) = (first.game_events, first.game_decision.unwrap());
    let keys = players[0].choose(table_id, &decision).await;
    let leases = "SELECT CAST(sum(engine_id * (shard + 1)) AS BIGINT) FROM shards";
    let owners = cluster.database.number(leases).await;

    postgres.stop().await;
    let (moves, others) = tokio::join!(
        join_all((0..200).map(|_| players[0].turn(table_id, &keys, decision.decision_id))),
        async {
            let guest = SignInAsGuestRequest {
                player_name: "Late".into(),
            };
            let (a, b, c) = tokio::join!(
                players[1].create_table(hearts()),
                players[1].get_tables(Default::default()),
                players[1].sign_in_as_guest(guest),
            );
            [a.map(drop), b.map(drop), c.map(drop)]
        },
    );
    for answer in moves
        .into_iter()
        .map(|answer| answer.map(drop))
        .chain(others)
    {
        refused(answer, "ERROR_UNAVAILABLE");
    }
    for process in cluster.engines.iter().chain(&cluster.lobbies) {
        assert!(process.is_serving("liveness").await);
    }
    until("an engine to turn unready", async || {
        !cluster.engines[0].is_serving("").await
    })
    .await;
    let lobby = &cluster.lobbies[0];
    until("the calls to be forgotten", async || {
        lobby.metric("croupier_pending_calls").await == 0.0
    })
    .await;

    postgres.resume().await;
    cluster.settle().await;
    assert_eq!(
        cluster.database.number(leases).await,
        owners,
        "shards have moved"
    );
    let history = play_out(&players, table_id).await.remove(0);
    events.extend(events_to_the_end(stream).await);
    assert_played_through(&events);
    assert_eq!(events, history);
}

async fn an_outage_of_the_database_or_of_every_lobby_or_engine_costs_nobody_their_turn(
    database: Database,
) {
    const TURN_MS: i64 = 5000;
    let proxy = Proxy::to(database.address()).await;
    let proxied = database.through(proxy.address);
    let mut cluster = Cluster::of(&database, vec![lobby(&proxied)], vec![engine(&proxied)]).await;

    for victim in ["database", "lobby", "engine"] {
        let players = cluster.guests(4).await;
        let table_id = seat(&players, timed_hearts(TURN_MS)).await;
        let deadline = time::now() + TURN_MS;
        match victim {
            "database" => proxy.refuse(),
            "lobby" => cluster.lobbies[0].kill(),
            _ => cluster.engines[0].kill(),
        }
        until("the first deadline to pass", async || {
            time::now() > deadline
        })
        .await;

        let outage_ended = time::now();
        match victim {
            "database" => proxy.heal(),
            "lobby" => cluster.lobbies[0].respawn(),
            _ => cluster.engines[0].respawn(),
        }
        cluster.settle().await;
        let client = players[0].resuming(&cluster.urls()).await;
        let table = client
            .get_table(GetTableRequest {
                table_id,
                ..Default::default()
            })
            .await
            .unwrap();
        let events = players[0].at(&cluster.urls()[0]).history(table_id).await;
        let slept = of_type(&events, "player_slept")
            .first()
            .and_then(|event| event.time);
        let turn_ends = slept.or(table.game_state.unwrap().deadline).unwrap();
        let least = time::timestamp(outage_ended + TURN_MS);
        assert!(
            (turn_ends.seconds, turn_ends.nanos) >= (least.seconds, least.nanos),
            "without the {victim}"
        );
    }
}

async fn no_clock_runs_however_long_every_lobby_is_away(database: Database) {
    const TURN_MS: i64 = 1000;
    let mut cluster = Cluster::start(&database, 1, 1).await;
    let players = cluster.guests(4).await;
    // The pace holds back the AI, should a clock run out before the lobby is gone.
    let unhurried = CreateTableRequest {
        pace: Some(time::duration(60_000)),
        ..timed_hearts(TURN_MS)
    };
    seat(&players, unhurried).await;
    cluster.lobbies[0].kill();
    let wait_turns = async |turns| {
        let end = time::now() + turns * TURN_MS;
        until("the turns to pass", async || time::now() > end).await;
        database.number("SELECT count(*) FROM steps").await
    };
    // More turns than a clock has extensions.
    assert_eq!(wait_turns(2).await, wait_turns(9).await);
}

async fn play_resumes_when_the_databases_host_vanishes_and_another_takes_its_name(
    database: Database,
) {
    let proxy = Proxy::to(database.address()).await;
    let proxied = database.through(proxy.address);
    let cluster = Cluster::of(&database, vec![lobby(&proxied)], vec![engine(&proxied)]).await;
    let players = cluster.guests(4).await;
    let table_id = seat(&players, hearts()).await;

    proxy.strand();
    let keeper = &cluster.engines[0];
    until("the lease to lapse", async || !keeper.is_serving("").await).await;
    until("the lease to be renewed", async || {
        keeper.is_serving("").await
    })
    .await;
    until("a new player to be stored", async || {
        players[0]
            .sign_in_as_guest(SignInAsGuestRequest {
                player_name: "Late".into(),
            })
            .await
            .is_ok()
    })
    .await;
    let client = players[0].resuming(&cluster.urls()).await;
    let request = GetTableRequest {
        table_id,
        ..Default::default()
    };
    let decision = client
        .get_table(request)
        .await
        .unwrap()
        .game_decision
        .unwrap();
    let pass = client.random_turn(table_id, decision).await.unwrap();
    client.player_turn(pass).await.unwrap();
}
