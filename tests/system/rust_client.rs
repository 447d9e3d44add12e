//! What is particular to the Rust client. tests/clients has the scenarios that every client passes.

use std::{
    fs,
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    time::Duration,
};

use croupier_client::{Client, Notice, Protocol, Reason, Server, from_start, v1};

use crate::harness::*;

const PROTOCOLS: [Protocol; 2] = [Protocol::Grpc, Protocol::GrpcWeb];

/// A server behind a proxy, and a count of the client's retries.
struct Scene {
    process: Process,
    proxy: Proxy,
    retries: Arc<AtomicUsize>,
}

impl Scene {
    async fn new() -> Self {
        Self::of(serve(&Database::sqlite())).await
    }

    async fn of(launch: Launch) -> Self {
        let process = launch.start().await;
        Self {
            proxy: Proxy::to(process.address()).await,
            process,
            retries: Arc::default(),
        }
    }

    fn server(&self, urls: &[String]) -> Server {
        let retries = self.retries.clone();
        let count = move |_: &_| _ = retries.fetch_add(1, Relaxed);
        Server::at(urls).unwrap().on_retry(count)
    }

    async fn guest(&self, protocol: Protocol) -> Client {
        let server = self.server(&[self.proxy.url()]).protocol(protocol);
        server.guest("Ann").await.unwrap()
    }
}

async fn sit_for_one_hand(client: &Client) -> i64 {
    let table_id = client.create_table(hearts()).await.unwrap().table_id;
    client.join_table(table_id, "").await.unwrap();
    for _ in 0..3 {
        client
            .add_bot(table_id, v1::BotLevel::Random)
            .await
            .unwrap();
    }
    table_id
}

async fn next_notice(play: &mut croupier_client::Play) -> Option<Notice> {
    soon("a notice", play.next()).await.unwrap()
}

#[tokio::test]
async fn calls_whose_answers_are_lost_take_effect_once() {
    let scene = Scene::new().await;
    // HTTP/1.1 spells out the method's name, for the trap to find.
    let ann = scene.guest(Protocol::GrpcWeb).await;
    scene.proxy.set_trap("CreateTable", Trap::LoseAnswer);
    let table_id = ann.create_table(hearts()).await.unwrap().table_id;
    scene.proxy.set_trap("JoinTable", Trap::LoseAnswer);
    assert_eq!(ann.join_table(table_id, "").await.unwrap(), 0);
    scene.proxy.set_trap("AddBot", Trap::LoseAnswer);
    assert_eq!(
        ann.add_bot(table_id, v1::BotLevel::Random).await.unwrap(),
        1
    );

    let listed = ann.get_tables(Default::default()).await.unwrap().tables;
    let listed = listed
        .iter()
        .map(|table| (table.table_id, table.slots.len()));
    assert_eq!(Vec::from_iter(listed), [(table_id, 2)]);
    assert_eq!(scene.retries.load(Relaxed), 3);
}

#[tokio::test]
async fn a_move_without_a_decision_id_is_never_sent_twice() {
    let scene = Scene::new().await;
    let ann = scene.guest(Protocol::Grpc).await;
    let mut play = ann.play();
    play.follow(from_start(sit_for_one_hand(&ann).await));
    let refusal = loop {
        match next_notice(&mut play).await.unwrap() {
            Notice::Decision(table_id, decision) => {
                let mut turn = ann.random_turn(table_id, decision).await.unwrap();
                turn.decision_id = 0;
                scene.proxy.set_trap("pass", Trap::LoseAnswer);
                play.turn(turn);
            }
            Notice::Refused(_, refusal) => break refusal,
            _ => {}
        }
    };
    assert_eq!(refusal.reason, Reason::Unavailable);
}

#[tokio::test]
async fn a_silent_stream_resumes_on_the_next_lobby_without_a_gap() {
    for protocol in PROTOCOLS {
        let scene = Scene::new().await;
        let server = scene.server(&[scene.proxy.url(), scene.process.url()]);
        let server = server.protocol(protocol).silence(Duration::from_secs(1));
        let ann = server.guest("Ann").await.unwrap();
        let table_id = ann.create_table(hearts()).await.unwrap().table_id;
        ann.join_table(table_id, "").await.unwrap();
        let mut feed = ann.follow_events([]).and_mine();
        let seen = soon("a message", feed.next())
            .await
            .unwrap()
            .unwrap()
            .game_events;

        scene.proxy.swallow();
        scene
            .process
            .guest("Bob")
            .await
            .join(table_id)
            .await
            .unwrap();
        let missed = soon("a message", feed.next())
            .await
            .unwrap()
            .unwrap()
            .game_events;
        let missed = missed
            .iter()
            .map(|event| (event.event_index, &*event.event_type));
        assert_eq!(
            Vec::from_iter(missed),
            [(seen.len() as u64, "player_joined")]
        );
    }
}

#[tokio::test]
async fn a_table_that_cannot_be_followed_ends_with_its_reason() {
    let scene = Scene::new().await;
    let ann = scene.guest(Protocol::Grpc).await;
    let not_hers = ann.create_table(hearts()).await.unwrap().table_id;
    let bob = scene.guest(Protocol::Grpc).await;
    let mut play = bob.play();
    play.follow(from_start(not_hers));
    let lost = next_notice(&mut play).await;
    assert!(
        matches!(&lost, Some(Notice::Lost(_, why)) if why.reason == Reason::NotJoined),
        "{lost:?}"
    );
    assert!(next_notice(&mut play).await.is_none());

    let mut feed = bob.follow_events([from_start(not_hers)]);
    let message = soon("a message", feed.next()).await.unwrap().unwrap();
    assert_eq!(message.error.unwrap().reason, "ERROR_NOT_JOINED");
    assert_eq!(soon("the end", feed.next()).await.unwrap(), None);
}

on_postgres!(a_follow_waits_until_there_is_an_engine_again);

async fn a_follow_waits_until_there_is_an_engine_again(database: Database) {
    let mut cluster = Cluster::start(&database, 1, 1).await;
    let (retried, mut retries) = tokio::sync::mpsc::unbounded_channel();
    let server = Server::at(cluster.urls()).unwrap();
    let server = server.on_retry(move |error| _ = retried.send(error.reason()));
    let ann = server.guest("Ann").await.unwrap();
    let table_id = sit_for_one_hand(&ann).await;
    cluster.engines[0].kill();

    let mut play = ann.play();
    play.follow(from_start(table_id));
    let restart = async {
        assert_eq!(
            soon("a retry", retries.recv()).await,
            Some(Some(Reason::Unavailable))
        );
        cluster.engines[0].restart().await;
    };
    let (first, ()) = tokio::join!(next_notice(&mut play), restart);
    assert!(matches!(first, Some(Notice::Events(..))), "{first:?}");
}

#[tokio::test]
async fn a_play_stream_waits_out_a_rate_limit() {
    let launch = serve(&Database::sqlite()).flag("limit", "calls=50/20ms");
    let scene = Scene::of(launch).await;
    let ann = scene.guest(Protocol::Grpc).await;
    let table_id = sit_for_one_hand(&ann).await;
    let mut play = ann.play();
    // More than the burst of calls that a player is allowed.
    (0..150).for_each(|_| play.wake_up(table_id));
    play.follow(from_start(table_id));
    let mut events = Vec::new();
    while let Some(notice) = next_notice(&mut play).await {
        match notice {
            Notice::Events(_, more) => events.extend(more),
            Notice::Decision(_, open) => play.turn(ann.random_turn(table_id, open).await.unwrap()),
            Notice::Moved(_) | Notice::Ended(..) => {}
            other => panic!("{other:?}"),
        }
    }
    assert_played_through(&events);
    assert!(scene.retries.load(Relaxed) > 0);
}

#[tokio::test]
async fn a_password_or_a_ticket_finds_the_same_player_past_a_dead_lobby() {
    let (scene, dead) = (Scene::new().await, Port::reserve());
    let server = scene.server(&[dead.address.to_string(), scene.process.url()]);
    let ann = server.register("Ann", "long enough").await.unwrap();
    let again = server.sign_in("Ann", "long enough").await.unwrap();
    assert_eq!(again.player_id(), ann.player_id());
    let again = server.with_ticket(ann.ticket()).await.unwrap();
    assert_eq!(again.player_id(), ann.player_id());
    let wrong = server.with_ticket("wrong").await.err().unwrap();
    assert_eq!(wrong.reason(), Some(Reason::Authorization));
}

#[tokio::test]
async fn tls_needs_a_certificate_that_is_trusted() {
    let made = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
    let folder = tempfile::tempdir().unwrap();
    let [cert, key] = ["cert.pem", "key.pem"].map(|name| folder.path().join(name));
    fs::write(&cert, made.cert.pem()).unwrap();
    fs::write(&key, made.signing_key.serialize_pem()).unwrap();
    let launch = serve(&Database::sqlite()).flag("tls-cert", cert.display());
    let mut process = launch.flag("tls-key", key.display()).spawn();
    process.greeting().await;

    for protocol in PROTOCOLS {
        let server = Server::at([format!("https://{}", process.address())]).unwrap();
        let server = server.protocol(protocol);
        let wary = server.guest("Bob").await.err().unwrap().to_string();
        assert!(wary.contains("certificate"), "{wary}");
        let trusting = server.trust(made.cert.pem()).unwrap();
        assert_ne!(trusting.guest("Ann").await.unwrap().player_id(), 0);
    }
}

#[tokio::test]
async fn following_again_brings_the_decision_again_and_past_the_end_brings_an_end() {
    let server = serve(&Database::sqlite()).start().await;
    let players = server.guests(1).await;
    let table_id = seat_with_bots(&players, hearts()).await;
    let mut play = players[0].resuming(&[server.url()]).await.play();
    for _ in 0..2 {
        play.follow(from_start(table_id));
        while !matches!(next_notice(&mut play).await.unwrap(), Notice::Decision(..)) {}
    }

    let end = players[0].play_out(table_id).await.len() as u64;
    let mut play = players[0].resuming(&[server.url()]).await.play();
    play.follow(cursor(table_id, end));
    let notice = next_notice(&mut play).await.unwrap();
    assert!(matches!(notice, Notice::Lost(_, refusal) if refusal.reason == Reason::GameState));
    assert!(next_notice(&mut play).await.is_none());
}

#[tokio::test]
async fn following_again_drops_what_was_on_its_way() {
    let server = serve(&Database::sqlite()).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut play = players[0].resuming(&[server.url()]).await.play();
    let mut other = players[0].follow_events(vec![cursor(table_id, 0)]).await;
    play.follow(from_start(table_id));
    while !matches!(next_notice(&mut play).await.unwrap(), Notice::Decision(..)) {}
    players[1].say(table_id, "On its way").await.unwrap();
    while of_type(&next(&mut other).await.unwrap().game_events, "said").is_empty() {}

    play.follow(from_start(table_id));
    let Some(Notice::Events(_, events)) = next_notice(&mut play).await else {
        panic!("the events come first");
    };
    assert_eq!(events[0].event_index, 0);
}

#[tokio::test]
async fn a_random_turn_answers_a_question_for_text() {
    let server = studio(serve(&Database::sqlite()), 1).start().await;
    let players = server.guests(4).await;
    let request = CreateTableRequest {
        slot_count: 4,
        ..table_of("clues", "")
    };
    let table_id = seat(&players, request).await;
    let player = &players[players[0].state(table_id).await.current_slots[0] as usize];
    let decision = player.decision(table_id).await;
    let question = decision.prompt.clone().unwrap().question.unwrap();
    assert!(question.text.is_some(), "{question:?}");
    let client = player.resuming(&[server.url()]).await;
    let turn = client.random_turn(table_id, decision).await.unwrap();
    client.player_turn(turn).await.unwrap();
}

#[tokio::test]
async fn patches_give_whole_views_also_after_a_cut() {
    let database = Database::sqlite();
    let scene = Scene::of(serve(&database)).await;
    let large = "shown: state.count, ballast: Array(999).fill(7)";
    let rules = include_str!("published/counting.js").replace("shown: state.count", large);
    let backend = Backend::of(&database, &scene.process).await;
    let request = serde_json::json!({"rules": rules});
    backend.ok("PublishGame", request).await;

    let ann = scene.guest(Protocol::Grpc).await;
    let table = ann.create_table(table_of("counting", "")).await.unwrap();
    ann.join_table(table.table_id, "").await.unwrap();
    let mut feed = ann.follow_updates([v1::Cursor {
        view_patches: true,
        ..from_start(table.table_id)
    }]);
    let (mut answered, mut patched) = (0, 0);
    while let Some(update) = soon("an update", feed.next()).await.unwrap() {
        let open = update.game_decision.filter(|it| it.decision_id > answered);
        let (Some(state), Some(decision)) = (update.game_state, open) else {
            continue;
        };
        let whole = serde_json::json!({"shown": answered, "ballast": vec![7; 999]});
        assert_eq!(json(&state.view_json), whole);
        patched += usize::from(!state.view_patch_json.is_empty());
        answered = decision.decision_id;
        if answered == 3 {
            scene.proxy.cut();
        }
        let turn = ann.random_turn(table.table_id, decision).await.unwrap();
        ann.player_turn(turn).await.unwrap();
    }
    assert_eq!((answered, patched), (5, 3));
}
