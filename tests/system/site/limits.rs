//! Buckets refill while a test runs, so tests expect a refusal after the burst, not exactly at it.

use croupier_proto::{
    Refusal,
    v1::{FindMatchRequest, PlayRequest, WakeUpRequest, play_request},
};
use futures_util::{future::join_all, stream};
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinSet,
};
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use super::{
    PASSWORD,
    browser::{Browser, Headers, frame, verdict},
    outcome,
};
use crate::harness::*;

fn limited(database: &Database) -> Launch {
    serve(database).without("rate-limits")
}

/// Repeats a call until it is over this rate, and expects that to take at least the burst.
async fn exhaust(rule: &str, burst: usize, call: impl AsyncFn() -> Answer<()>) {
    const AT_ONCE: usize = 50;
    let is_limited = |answer: &Answer<()>| {
        answer
            .as_ref()
            .is_err_and(|s| s.code() == tonic::Code::ResourceExhausted)
    };
    let mut answers = Vec::new();
    soon(rule, async {
        while !answers.iter().any(is_limited) {
            answers.extend(join_all((0..AT_ONCE).map(|_| call())).await);
        }
    })
    .await;
    let (mut over, allowed): (Vec<_>, Vec<_>) = answers.into_iter().partition(is_limited);
    assert!(
        allowed.len() >= burst,
        "{rule}: only {} got through",
        allowed.len()
    );
    let refusal: Refusal = refused(over.remove(0), "ERROR_RATE_LIMITED");
    assert_eq!(refusal.get("rule"), Some(rule));
    assert!(refusal.get("retry_after_ms").is_some());
}

/// An empty request counts against the rate, and costs the test no hash or query.
async fn try_signing_in(browser: &Browser, method: &str, headers: Headers<'_>) -> Answer<()> {
    verdict(browser.call(method, headers, frame(&[])).await).await
}

#[tokio::test]
async fn an_address_has_a_rate_which_its_own_headers_cannot_escape() {
    let server = limited(&Database::sqlite()).start().await;
    let (ann, browser) = (server.guest("Ann").await, Browser::at(server.url()));
    ann.knock().await.unwrap();
    for (rule, burst, method) in [
        ("sign_ins", 100, "SignIn"),
        ("guests", 499, "SignInAsGuest"),
    ] {
        exhaust(rule, burst, async || {
            let invented = format!("192.0.2.{}", rand::random::<u8>());
            try_signing_in(&browser, method, &[("x-forwarded-for", &invented)]).await
        })
        .await;
    }
    ann.knock().await.expect("those who are signed in play on");
}

#[tokio::test]
async fn clients_of_a_trusted_proxy_are_counted_apart() {
    let server = limited(&Database::sqlite())
        .flag("trusted-proxy", "127.0.0.0/8")
        .start()
        .await;
    let browser = Browser::at(server.url());
    for client in ["192.0.2.1", "192.0.2.1, 192.0.2.2"] {
        exhaust("sign_ins", 100, async || {
            try_signing_in(&browser, "Register", &[("x-forwarded-for", client)]).await
        })
        .await;
    }
}

#[tokio::test]
async fn a_player_has_rates_of_their_own() {
    let server = limited(&Database::sqlite()).start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, hearts()).await;
    let (ann, bob) = (&players[0], &players[1]);
    exhaust("chat", 10, async || bob.say(table_id, "hello").await).await;
    exhaust("new_tables", 60, async || {
        outcome(bob.create_table(hearts()).await)
    })
    .await;
    exhaust("calls", 800, async || {
        outcome(bob.list_games(Default::default()).await)
    })
    .await;
    ann.say(table_id, "hello").await.unwrap();
    let visitor = server.anonymous();
    exhaust("anonymous_calls", 990, async || {
        outcome(visitor.list_games(Default::default()).await)
    })
    .await;
}

#[tokio::test]
async fn calls_that_write_have_lower_rates() {
    let database = Database::sqlite();
    let server = limited(&database).start().await;
    let ann = server.guest("Ann").await;
    exhaust("player_updates", 10, async || ann.edit(None, None).await).await;
    let writes = "SELECT value FROM counters WHERE name = 'players'";
    assert_eq!(database.number(writes).await, 0);

    exhaust("seat_changes", 600, async || {
        match rand::random_range(0..3) {
            0 => outcome(ann.join(0).await),
            1 => ann.leave(0).await,
            _ => ann.wake_up(0).await,
        }
    })
    .await;
    let request = Some(play_request::Request::WakeUp(WakeUpRequest { table_id: 0 }));
    let requests = stream::iter(vec![
        PlayRequest {
            request,
            tag: 1,
            ..Default::default()
        };
        50
    ]);
    let mut answers = ann.tables().play(requests).await.unwrap().into_inner();
    let mut results = Vec::new();
    while let Some(answer) = answers.message().await.unwrap() {
        results.extend(answer.results);
    }
    assert!(format!("{results:?}").contains("seat_changes"));
}

#[tokio::test]
async fn joins_at_once_get_every_seat_of_the_quota_and_no_more() {
    let server = limited(&Database::sqlite()).start().await;
    let hosts = server.guests(5).await;
    let tables = join_all((0..250).map(|index| hosts[index % 5].create(hearts()))).await;
    let (first, raced) = tables.split_at(190);
    for &table_id in first {
        hosts[0].join(table_id).await.unwrap();
    }
    let answers = join_all(raced.iter().map(|&table_id| hosts[0].join(table_id))).await;
    assert_eq!(answers.iter().flatten().count(), 10);
}

#[tokio::test]
async fn an_address_has_so_many_connections_unless_it_is_a_proxy() {
    let served = async |server: &Process| {
        let mut socket = TcpStream::connect(server.address()).await.unwrap();
        let _ = socket
            .write_all(b"HEAD /none HTTP/1.1\r\nhost: a\r\n\r\n")
            .await;
        socket.read_u8().await.ok().map(|_| socket)
    };
    let behind_proxy = limited(&Database::sqlite()).flag("trusted-proxy", "127.0.0.1");
    for (launch, allowed) in [
        (limited(&Database::sqlite()), 990..=1000),
        (behind_proxy, 1010..=1010),
        (serve(&Database::sqlite()), 1010..=1010),
    ] {
        let (server, mut sockets) = (launch.start().await, Vec::new());
        for _ in 0..101 {
            sockets.extend(
                join_all((0..10).map(|_| served(&server)))
                    .await
                    .into_iter()
                    .flatten(),
            );
        }
        assert!(allowed.contains(&sockets.len()), "{}", sockets.len());
        sockets.pop();
        until("a connection to be freed", async || {
            served(&server).await.is_some()
        })
        .await;
    }
}

#[tokio::test]
async fn an_address_has_so_many_health_streams_and_any_number_of_checks() {
    let server = limited(&Database::sqlite()).start().await;
    let health = HealthClient::new(server.anonymous().channel);
    let watch = async || health.clone().watch(HealthCheckRequest::default()).await;
    let mut streams = Vec::new();
    for _ in 0..1000 {
        streams.push(watch().await.unwrap());
    }
    until("the cap, and not the rate", async || {
        refused(watch().await, "ERROR_RATE_LIMITED").get("rule") == Some("anonymous_streams")
    })
    .await;
    health
        .clone()
        .check(HealthCheckRequest::default())
        .await
        .unwrap();
    streams.pop();
    until("a stream to be freed", async || watch().await.is_ok()).await;
}

#[tokio::test]
async fn streams_are_counted_over_a_players_sessions_and_freed_on_closing() {
    let server = limited(&Database::sqlite()).start().await;
    let ann = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    let elsewhere = ann.sign_in_as("Ann", PASSWORD).await.unwrap();
    let mut streams = Vec::new();
    for _ in 0..32 {
        streams.push(ann.listen().await.unwrap());
    }
    let refusal = refused(elsewhere.listen().await, "ERROR_RATE_LIMITED");
    assert_eq!(refusal.get("rule"), Some("streams"));
    streams.pop();
    until("the stream to be freed", async || {
        elsewhere.listen().await.is_ok()
    })
    .await;
}

#[tokio::test]
async fn limits_off_lifts_quotas_and_on_again_counts_the_seats_taken() {
    let database = Database::sqlite();
    let mut server = serve(&database).start().await;
    let ann = [server.guest("Ann").await];
    join_all((0..200).map(|_| seat(&ann, hearts()))).await;
    let another = ann[0].create(hearts()).await;

    server.launch = limited(&database);
    server.restart().await;
    let ann = ann[0].at(&server.url());
    let request = FindMatchRequest {
        game: "hearts".into(),
        ..Default::default()
    };
    for answer in [
        outcome(ann.join(another).await),
        outcome(ann.ask_for_match(request).await),
    ] {
        assert_eq!(
            refused(answer, "ERROR_RATE_LIMITED").get("rule"),
            Some("tables")
        );
    }
}

on_postgres!(joins_through_two_lobbies_share_one_quota_of_seats);

async fn joins_through_two_lobbies_share_one_quota_of_seats(database: Database) {
    let strict = lobby(&database).without("rate-limits");
    let lobbies = vec![lobby(&database), strict.clone(), strict];
    let cluster = Cluster::of(&database, lobbies, vec![engine(&database)]).await;
    let ann = [cluster.lobbies[0].guest("Ann").await];
    join_all((0..195).map(|_| seat(&ann, hearts()))).await;
    let tables = join_all((0..20).map(|_| ann[0].create(hearts()))).await;

    let ways = [1, 2].map(|index| ann[0].at(&cluster.lobbies[index].url()));
    let joins = ways
        .iter()
        .cycle()
        .zip(tables)
        .map(|(ann, table_id)| ann.join(table_id));
    assert_eq!(join_all(joins).await.iter().flatten().count(), 5);
    assert_eq!(database.number("SELECT count(*) FROM seat_claims").await, 0);
}

#[tokio::test]
async fn a_flood_of_sign_ins_is_shed_and_play_goes_on() {
    let server = serve(&Database::sqlite()).start().await;
    let players = server.guests(4).await;
    let (table_id, visitor) = (seat(&players, hearts()).await, server.anonymous());
    let (shed, mut sheddings) = tokio::sync::watch::channel(());
    let try_for_ever = |visitor: Player| {
        let shed = shed.clone();
        async move {
            loop {
                let status = outcome(visitor.sign_in_as("Nobody", PASSWORD).await).unwrap_err();
                if Refusal::from_status(&status).unwrap().get("rule") == Some("password_checks") {
                    shed.send_replace(());
                    tokio::time::sleep(std::time::Duration::from_millis(100)).await;
                }
            }
        }
    };
    let _flood: JoinSet<()> = vec![visitor; 200].into_iter().map(try_for_ever).collect();
    // The line is full before the move, and still is after it.
    soon("a refusal", sheddings.changed()).await.unwrap();
    players[0].make_a_move(table_id).await;
    sheddings.mark_unchanged();
    soon("another", sheddings.changed()).await.unwrap();
}
