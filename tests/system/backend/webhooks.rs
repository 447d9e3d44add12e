//! Which webhooks are sent, and how they get through.

use serde_json::{Value, json};
use standardwebhooks::Webhook;

use crate::{harness::*, site::admin};

on_both!(
    a_table_sends_its_start_its_result_and_the_turns_of_absent_players,
    a_reminder_comes_only_for_a_long_turn_that_is_still_open,
    a_webhook_outlives_failures_and_a_crash_and_can_be_sent_again,
);
on_postgres!(a_lobby_delivers_what_a_dead_one_had_taken);

async fn start(database: &Database) -> (Process, Backend, Receiver) {
    let receiver = Receiver::start().await;
    let server = receiver.on(serve(database)).start().await;
    let backend = Backend::of(database, &server).await;
    (server, backend, receiver)
}

async fn until_all_are_delivered(database: &Database) {
    let sql = "SELECT count(*) FROM deliveries WHERE state = 1";
    until("the outbox to empty", async || {
        database.number(sql).await == 0
    })
    .await;
}

async fn a_table_sends_its_start_its_result_and_the_turns_of_absent_players(database: Database) {
    let (server, backend, receiver) = start(&database).await;
    let players = backend.players(2).await;
    let (present, absent) = (&players[0], &players[1]);
    let table_id = backend.open_hearts(&players, "semi-final", "600s").await;
    let hand = absent.hand(table_id).await;
    let started = receiver.event("table.started", "table_id", table_id).await;
    let seated = json!([present.id, absent.id, null, null]);
    assert_eq!(
        started,
        json!({"table_id": table_id, "external_id": "semi-final", "game": "hearts", "player_ids": seated})
    );

    let polling = async {
        until("the other to be there", async || {
            absent.info(table_id).await.slots[0].present
        })
        .await;
        for _ in 0..14 {
            absent.make_a_move(table_id).await;
        }
    };
    tokio::join!(present.play_out(table_id), polling);
    receiver.expect_every_result(&database).await;
    until_all_are_delivered(&database).await;
    let turns = |player: &Player| {
        let turns = receiver.taken("turn.opened").into_iter();
        turns
            .filter(|turn| turn["data"]["player_id"] == player.id)
            .count()
    };
    // Nobody is there yet when the first turn opens.
    assert_eq!((turns(present), turns(absent)), (1, 14));
    for attempt in receiver.attempts() {
        let body = str::from_utf8(&attempt.body).unwrap();
        assert!(
            !hand
                .iter()
                .any(|card| body.contains(&format!("\"{card}\"")))
                && !body.contains("User")
        );
        humantime::parse_rfc3339(json(body)["timestamp"].as_str().unwrap()).unwrap();
    }

    let guests = server.guests(4).await;
    let staked = seat(&guests, staked_hearts(5)).await;
    assert_eq!(
        receiver.event("table.started", "table_id", staked).await["external_id"],
        ""
    );
    abort(&database, staked).await;
    receiver.event("table.aborted", "table_id", staked).await;
    let report = json!({"player_id": guests[1].id, "table_id": staked});
    backend
        .call_as(&guests[0], "ReportPlayer", report)
        .await
        .unwrap();
    receiver
        .event("player.reported", "player_id", guests[1].id)
        .await;
    admin(&database, &["erase", &guests[1].id.to_string()])
        .await
        .unwrap();
    receiver
        .event("player.deleted", "player_id", guests[1].id)
        .await;
    assert_eq!(receiver.taken("table.started").len(), 2);
}

async fn a_reminder_comes_only_for_a_long_turn_that_is_still_open(database: Database) {
    let (_server, backend, receiver) = start(&database).await;
    let players = backend.players(2).await;
    backend.open_hearts(&players, "", "600s").await;
    let table_id = backend.open_hearts(&players, "", "14400s").await;
    players[0].make_a_move(table_id).await;
    let waits = "SELECT CAST(sum((deliveries.due_at - created_at + 60000) / 3600000) AS BIGINT) FROM deliveries, tables WHERE state = 0";
    assert_eq!(
        database
            .number(&format!("{waits} AND table_id = {table_id}"))
            .await,
        2 * 3
    );

    database
        .execute("UPDATE deliveries SET due_at = 0 WHERE state = 0")
        .await;
    let scheduled = "SELECT count(*) FROM deliveries WHERE state = 0";
    until("both to be looked at", async || {
        database.number(scheduled).await == 0
    })
    .await;
    let reminders = receiver.taken("turn.reminder");
    assert_eq!(
        Vec::from_iter(reminders.iter().map(|body| &body["data"]["player_id"])),
        [players[1].id]
    );
}

async fn a_webhook_outlives_failures_and_a_crash_and_can_be_sent_again(database: Database) {
    let (mut server, backend, receiver) = start(&database).await;
    receiver.answer(Some(500));
    let ann = backend.player("u1", "Ann").await;
    backend
        .ok("ErasePlayer", json!({"player_id": ann.id}))
        .await;
    let delivery = async || backend.ok("ListDeliveries", json!({})).await["deliveries"][0].clone();
    until("a retry", async || {
        delivery().await["attempts"].as_u64() >= Some(2)
    })
    .await;
    assert_eq!(
        delivery().await["error"],
        "the receiver answered 500 Internal Server Error"
    );
    assert_eq!(delivery().await["receiver"], *receiver.url);

    server.kill();
    receiver.answer(Some(200));
    server.restart().await;
    receiver.event("player.deleted", "player_id", ann.id).await;
    until_all_are_delivered(&database).await;

    receiver.answer(Some(500));
    database
        .execute("UPDATE deliveries SET time = time - 4 * 24 * 3600000")
        .await;
    let delivery_id = delivery().await["deliveryId"].clone();
    backend
        .ok("RetryDelivery", json!({"delivery_id": delivery_id}))
        .await;
    until("it to be given up", async || {
        delivery().await["state"] == "DELIVERY_STATE_FAILED"
    })
    .await;
    assert_eq!(
        backend.ok("GetOverview", json!({})).await["failedDeliveries"],
        1
    );
    let store = database.store().await;
    assert_eq!(store.delete_old_deliveries(time::now()).await.unwrap(), 0);
    assert_eq!(
        store
            .delete_old_deliveries(time::now() + 4 * 24 * 3_600_000)
            .await
            .unwrap(),
        1
    );
}

async fn a_lobby_delivers_what_a_dead_one_had_taken(database: Database) {
    let receiver = Receiver::start().await;
    receiver.answer(None);
    let launch = receiver.on(lobby(&database));
    let mut cluster = Cluster::of(&database, vec![launch.clone()], vec![engine(&database)]).await;
    let backend = Backend::of(&database, &cluster.lobbies[0]).await;
    let table_id = backend
        .open_hearts(&backend.players(1).await, "", "600s")
        .await;
    until("both attempts", async || receiver.attempts().len() >= 2).await;
    cluster.lobbies[0].kill();
    receiver.answer(Some(200));
    let _other = launch.start().await;
    receiver.event("table.started", "table_id", table_id).await;
}

#[tokio::test]
async fn a_hung_or_redirecting_receiver_holds_up_no_other_and_every_secret_signs() {
    const OLD_SECRET: &str = "whsec_YW4gb2xkIHNlY3JldCBvZiBhIHJlY2VpdmVy";
    let database = Database::sqlite();
    let [hung, redirecting, target, sound] = [
        Receiver::start().await,
        Receiver::start().await,
        Receiver::start().await,
        Receiver::start().await,
    ];
    hung.answer(None);
    redirecting.redirect_to(&target);
    let launch = serve(&database).flag(
        "webhook-url",
        [&*hung.url, &redirecting.url, &sound.url].join(", "),
    );
    let server = launch
        .flag("webhook-secret", format!("{OLD_SECRET},{WEBHOOK_SECRET}"))
        .start()
        .await;
    let backend = Backend::of(&database, &server).await;
    let players = backend.players(4).await;
    for _ in 0..20 {
        backend.open_hearts(&players, "", "600s").await;
    }
    let has_all =
        async || sound.taken("turn.opened").len() == 80 && redirecting.attempts().len() >= 100;
    until("every turn", has_all).await;
    assert!(target.attempts().is_empty());
    let attempt = &sound.attempts()[0];
    Webhook::new(OLD_SECRET)
        .unwrap()
        .verify(&attempt.body, &attempt.headers)
        .unwrap();
}

#[tokio::test]
async fn a_receiver_that_is_gone_gets_no_retry() {
    let database = Database::sqlite();
    let (_server, backend, receiver) = start(&database).await;
    receiver.answer(Some(410));
    let ann = backend.player("u1", "Ann").await;
    backend
        .ok("ErasePlayer", json!({"player_id": ann.id}))
        .await;
    until("it to be given up", async || {
        backend.ok("GetOverview", json!({})).await["failedDeliveries"] == 1
    })
    .await;
    assert_eq!(receiver.attempts().len(), 1);
}

#[tokio::test]
async fn nothing_is_stored_without_a_receiver() {
    let database = Database::sqlite();
    let (_server, backend) = super::start(&database).await;
    let players = backend.players(1).await;
    play_out(&players, backend.open_hearts(&players, "", "14400s").await).await;
    assert_eq!(
        backend.ok("ListDeliveries", json!({})).await["deliveries"],
        Value::Null
    );
    assert_eq!(database.number("SELECT count(*) FROM deliveries").await, 0);
}

#[tokio::test]
async fn an_unsafe_set_up_is_refused_before_anything_starts() {
    let secret = format!("--webhook-secret={WEBHOOK_SECRET}");
    for (flags, cause) in [
        (
            &["--webhook-url=http://hooks.invalid/", &secret][..],
            "--webhook-allow-http",
        ),
        (
            &["--webhook-url=https://hooks.invalid/"],
            "needs --webhook-secret",
        ),
        (
            &["--webhook-url=hooks.invalid", &secret],
            "begins with https://",
        ),
        (
            &["--webhook-secret=whsec_dG9vIHNob3J0"],
            "at least 24 random bytes",
        ),
    ] {
        let output = croupier(
            &[
                &[
                    "serve",
                    "--listen=127.0.0.1:0",
                    "--database",
                    &Database::sqlite().url,
                ],
                flags,
            ]
            .concat(),
        )
        .await;
        let complaint = String::from_utf8(output.stderr).unwrap();
        assert!(
            complaint.contains(cause) && !complaint.contains("dG"),
            "{complaint}"
        );
    }
}
