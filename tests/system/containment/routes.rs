//! Each kind of fault, by each route into a game's code.

use super::*;

on_both!(odder_faults_abort_their_table_too);
on_postgres!(a_bots_fatal_move_stops_none_of_three_engines);

/// Where a table has its bug, what the log calls that, and the stage in which it strikes.
const FATAL: [(&str, &str, &str); 8] = [
    ("setup", "setup", "waiting"),
    ("move", "move", "stepping"),
    ("timer", "timer", "resting"),
    ("view", "view", "stepping"),
    ("prompt", "prompt", "stepping"),
    ("script", "move", "stepping"),
    ("score", "call", "stepping"),
    ("next_move", "move", "stepping"),
];

macro_rules! kinds {
    ($($test:ident: $kind:literal, $cause:literal;)*) => {$(
        #[tokio::test]
        async fn $test() {
            in_time(is_contained_by_every_route($kind, $cause)).await;
        }
    )*};
}

kinds! {
    a_panic_costs_one_table_by_every_route: "panic", "panic";
    an_endless_loop_costs_one_table_by_every_route: "loop", "cpu";
    a_stack_overflow_costs_one_table_by_every_route: "recursion", "stack_overflow";
    a_runaway_allocation_costs_one_table_by_every_route: "allocation", "memory";
}

async fn is_contained_by_every_route(kind: &str, cause: &str) {
    let database = Database::sqlite();
    let mut server = faulty(serve(&database), 1).start().await;
    let players = server.guests(4).await;
    let (bystander, pair) = (seat(&players, hearts()).await, &players[..2]);
    pass_cards(&players, bystander).await;
    let mut stored = Vec::new();
    for route in ["load", "upgrade"] {
        let table_id = seat(pair, staked(kind, route)).await;
        players[0].turn(table_id, &["arm"], 0).await.unwrap();
        stored.push((table_id, "load", "stepping"));
    }
    server.kill();
    server.launch = faulty(serve(&database), 2);
    server.restart().await;
    let players = Vec::from_iter(players.iter().map(|player| player.at(&server.url())));
    let pair = &players[..2];

    let mut tables = stored;
    for (route, during, stage) in FATAL {
        let table_id = set_off(pair, kind, route).await;
        until("the abort", async || has_ended(&server, table_id)).await;
        tables.push((table_id, during, stage));
    }
    for &(table_id, during, stage) in &tables {
        until("the abort", async || has_ended(&server, table_id)).await;
        let aborted = players[0].event(table_id, "table_aborted").await;
        assert_eq!(json(&aborted.data_json)["reason"], "the game failed");
        assert_eq!(
            players[0].info(table_id).await.status(),
            TableStatus::Aborted
        );
        let [fault] = &faults_at(&server, table_id)[..] else {
            panic!("the fault during {during} is not logged exactly once");
        };
        let fields =
            ["game", "stage", "cause", "during"].map(|field| fault[field].as_str().unwrap());
        assert_eq!(fields, ["faulty", stage, cause, during]);
    }
    assert_eq!(chips(pair).await, [1000, 1000]);

    invalid(
        patiently(async || players[0].create_table(with_bug(kind, "options")).await).await,
        "options_json",
    );
    a_replay_is_refused(&server, pair, kind).await;
    for (route, level) in [("search", BotLevel::Strong), ("rating", BotLevel::Simple)] {
        let table_id = seat(&players[..1], with_bug(kind, route)).await;
        players[0].add_bot(table_id, level).await.unwrap();
        players[0].turn(table_id, &["arm"], 0).await.unwrap();
        assert_played_through(&players[0].play_out(table_id).await);
        let is_logged = async || !faults_at(&server, table_id).is_empty();
        until("the bot's fault to be logged", is_logged).await;
        assert_eq!(faults_at(&server, table_id).len(), 1, "{route}");
    }

    let series = format!(r#"croupier_game_faults_total{{game="faulty",cause="{cause}"}}"#);
    let faults = logged(&server, "a game has failed").len();
    assert!(faults >= tables.len() + 4);
    assert_eq!(server.metric(&series).await, faults as f64);
    assert!(!server.log().contains("a secret"));
    assert!(logged(&server, "this engine was judged dead").is_empty());
    assert_played_through(&play_out(&players, bystander).await[0]);
}

/// Asking the table would mean waiting behind its loop.
fn has_ended(server: &Process, table_id: i64) -> bool {
    let ended = logged(server, "table ended");
    ended.iter().any(|line| line["table_id"] == table_id)
}

fn staked(kind: &str, route: &str) -> CreateTableRequest {
    CreateTableRequest {
        stake: 10,
        pace: Some(time::duration(1)),
        ..with_bug(kind, route)
    }
}

/// On a busy machine, a loop can take longer to use up its CPU time than a lobby waits.
async fn patiently<T>(mut call: impl AsyncFnMut() -> Answer<T>) -> Answer<T> {
    let is_answer = |answer: &Answer<T>| !matches!(answer, Err(status) if status.code() == tonic::Code::Unavailable);
    until_some("an answer", async || Some(call().await).filter(is_answer)).await
}

async fn set_off(pair: &[Player], kind: &str, route: &str) -> i64 {
    let table_id = seat(&pair[..1], staked(kind, route)).await;
    let joined = pair[1].join(table_id).await;
    if route == "setup" {
        return table_id;
    }
    joined.unwrap();
    let armed = patiently(async || pair[0].turn(table_id, &["arm"], 1).await).await;
    if ["move", "script"].contains(&route) {
        assert!(armed.is_err());
        return table_id;
    }
    let _ = match route {
        "view" | "prompt" => pair[1].table(table_id).await.map(drop),
        "score" => pair[1].resign(table_id).await,
        "next_move" => pair[1].leave(table_id).await,
        _ => Ok(()),
    };
    let events = GetEventsRequest {
        table_id,
        ..Default::default()
    };
    let events = patiently(async || pair[0].get_events(events.clone()).await).await;
    let is_kept = events.unwrap().game_events.contains(&armed.unwrap());
    assert!(is_kept, "an acknowledged move is lost");
    table_id
}

async fn a_replay_is_refused(server: &Process, pair: &[Player], kind: &str) {
    let table_id = seat(pair, with_bug(kind, "replay")).await;
    let armed = pair[0].turn(table_id, &["arm"], 0).await.unwrap();
    pair[1].turn(table_id, &["step"], 0).await.unwrap();
    let replay = GetTableRequest {
        table_id,
        at_index: Some(armed.event_index),
        ..Default::default()
    };
    for _ in 0..2 {
        let answer = patiently(async || pair[0].get_table(replay.clone()).await).await;
        refused(answer, "ERROR_GAME_STATE");
    }
    assert_eq!(faults_at(server, table_id).len(), 1);
    assert_played_through(&play_out(pair, table_id).await[0]);
}

async fn odder_faults_abort_their_table_too(database: Database) {
    // A deadlock is given many times its budget, and a debug build is slow to write a huge state.
    for (kind, route, cause, cpu) in [
        ("deadlock", "move", "blocked", "100ms"),
        ("exit", "move", "crash", "10s"),
        ("huge_allocation", "move", "memory", "10s"),
        ("", "size", "too_large", "10s"),
    ] {
        let launch = faulty(serve(&database), 2).flag("game-cpu", cpu);
        let mut server = launch.start().await;
        let players = server.guests(2).await;
        let table_id = seat(&players, staked(kind, route)).await;
        assert!(players[0].turn(table_id, &["arm"], 0).await.is_err());
        let is_logged = async || faults_at(&server, table_id).pop();
        assert_eq!(until_some("the fault", is_logged).await["cause"], cause);
        players[0].event(table_id, "table_aborted").await;
        assert_eq!(chips(&players).await, [1000, 1000]);
        server.terminate().await;
    }
}

async fn a_bots_fatal_move_stops_none_of_three_engines(database: Database) {
    let engines = vec![faulty(engine(&database), 2).flag("lease", "6s"); 3];
    let mut cluster = Cluster::of(&database, vec![lobby(&database)], engines).await;
    let (owners, players) = (cluster.owners().await, cluster.guests(1).await);
    for kind in ["recursion", "loop", "allocation"] {
        let table_id = seat_with_bots(&players, with_bug(kind, "next_move")).await;
        players[0].turn(table_id, &["arm"], 0).await.unwrap();
        let is_over = || {
            cluster
                .engines
                .iter()
                .any(|engine| has_ended(engine, table_id))
        };
        until("the abort", async || is_over()).await;
        players[0].event(table_id, "table_aborted").await;
        let faults = cluster
            .engines
            .iter()
            .flat_map(|engine| faults_at(engine, table_id));
        assert_eq!(faults.count(), 1);
    }
    assert!(cluster.engines.iter_mut().all(Process::is_running));
    assert_eq!(cluster.owners().await, owners);
}
