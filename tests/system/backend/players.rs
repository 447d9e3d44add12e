//! What a backend and its staff do with players.

use serde_json::{Value, json};

use super::{audited, start};
use crate::{harness::*, site::admin};

on_both!(
    a_subject_is_one_player_whose_name_is_never_another_players,
    players_are_found_by_id_subject_or_the_start_of_a_name,
    chips_are_granted_once_and_never_overdrawn,
    a_ban_and_a_mute_hold_at_once_and_can_be_lifted,
);

async fn a_subject_is_one_player_whose_name_is_never_another_players(database: Database) {
    let (_server, backend) = start(&database).await;
    let racers =
        futures_util::future::join_all([(); 4].map(|()| backend.player("u1", "Ann"))).await;
    assert!(racers.iter().all(|racer| racer.id == racers[0].id));
    assert_eq!(
        backend
            .player(" u1\n", "Other")
            .await
            .profile()
            .await
            .player_name,
        "Ann"
    );

    let namesake = backend.player("U1", "ANN").await.profile().await;
    assert!(
        namesake.registered && namesake.player_name.starts_with("ANN "),
        "{namesake:?}"
    );
    for request in [
        json!({"player_name": "Ann"}),
        json!({"subject": "x".repeat(256)}),
        json!({"subject": "u2", "player_name": "a\nb"}),
    ] {
        assert_eq!(
            backend.refusal("IssueTicket", request).await,
            "ERROR_PARAM_INVALID"
        );
    }
    assert_eq!(
        audited(&backend, json!({"player_id": racers[0].id})).await,
        ["IssueTicket"; 5]
    );
}

async fn players_are_found_by_id_subject_or_the_start_of_a_name(database: Database) {
    let (server, backend) = start(&database).await;
    for name in ["Zoë", "zoe", "Игрок", "Zoë", "Zoë B", "100%"] {
        server.guest(name).await;
    }
    backend.player("ext|7", "Bob").await;
    let found = async |query: &str| {
        let accounts = backend
            .all(
                "ListPlayers",
                "accounts",
                json!({"query": query, "page_size": 1}),
            )
            .await;
        Vec::from_iter(
            accounts
                .iter()
                .map(|account| id(&account["player"]["playerId"])),
        )
    };
    assert_eq!(found("").await, [7, 6, 5, 4, 3, 2, 1]);
    assert_eq!(found(" ZOË").await, [1, 4, 5]);
    assert_eq!(found("zo").await, [2, 1, 4, 5]);
    assert_eq!(found("ИГ").await, [3]);
    assert_eq!(found("ext|7").await, [7]);
    assert_eq!(found("1").await, [1, 6]);
    assert_eq!(found("%").await, [0; 0]);
}

async fn chips_are_granted_once_and_never_overdrawn(database: Database) {
    let (server, backend) = start(&database).await;
    let ann = server.guest("Ann").await;
    let grant = |chips: i64, request_id: &str| json!({"player_id": ann.id, "chips": chips, "request_id": request_id});
    for _ in 0..2 {
        assert_eq!(
            backend.ok("GrantChips", grant(500, "prize")).await["account"]["player"]["chips"],
            "1500"
        );
    }
    assert_eq!(
        backend.refusal("GrantChips", grant(-1501, "fine")).await,
        "ERROR_NO_CHIPS"
    );
    assert_eq!(
        backend.refusal("GrantChips", grant(i64::MIN, "")).await,
        "ERROR_PARAM_INVALID"
    );
    admin(&database, &["grant", &ann.id.to_string(), "-100"])
        .await
        .unwrap();
    assert_eq!(ann.profile().await.chips, 1400);
    assert_eq!(
        database
            .number("SELECT CAST(sum(amount) AS BIGINT) FROM ledger")
            .await,
        1400
    );
    let log = audited(&backend, json!({"player_id": ann.id})).await;
    assert_eq!(
        log,
        [
            "GrantChips",
            "GrantChips",
            "GrantChips ERROR_NO_CHIPS",
            "GrantChips"
        ]
    );
}

async fn a_ban_and_a_mute_hold_at_once_and_can_be_lifted(database: Database) {
    let (_server, backend) = start(&database).await;
    let ann = backend.player("u1", "Ann").await;
    let table_id = backend
        .open_hearts(
            &[ann.clone(), backend.player("u2", "Bob").await],
            "",
            "600s",
        )
        .await;
    let muted = backend
        .ok(
            "MutePlayer",
            json!({"player_id": ann.id, "duration": "3600s"}),
        )
        .await;
    assert_ne!(muted["account"]["muteEndTime"], Value::Null);
    assert_eq!(
        refused(ann.say(table_id, "hello").await, "ERROR_FORBIDDEN").get("rule"),
        Some("muted")
    );
    admin(&database, &["mute", &ann.id.to_string(), "0s"])
        .await
        .unwrap();
    until("the mute to end", async || {
        ann.say(table_id, "hello").await.is_ok()
    })
    .await;

    backend
        .ok("BanPlayer", json!({"player_id": ann.id, "reason": "spam"}))
        .await;
    refused(ann.table(table_id).await, "ERROR_AUTHORIZATION");
    assert_eq!(
        backend
            .refusal("IssueTicket", json!({"subject": "u1"}))
            .await,
        "ERROR_FORBIDDEN"
    );
    backend
        .ok("BanPlayer", json!({"player_id": ann.id, "banned": false}))
        .await;
    ann.table(table_id).await.unwrap();

    let printed = admin(&database, &["audit", "--player", &ann.id.to_string()])
        .await
        .unwrap();
    let details: Vec<Value> = printed
        .lines()
        .map(|line| json(line)["detail"].clone())
        .collect();
    assert_eq!(details[..4], ["lifted", "banned: spam", "for 0s", "for 1h"]);
}
