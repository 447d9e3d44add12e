//! What a backend and its staff do with tables.

use serde_json::{Value, json};

use super::{audited, start};
use crate::{harness::*, site::admin};

on_both!(
    a_table_is_opened_once_with_its_seats_in_order,
    a_table_is_inspected_whole_or_as_one_slot_and_each_look_is_logged,
    tables_are_listed_and_aborted_by_what_they_have_in_common,
);

async fn a_table_is_opened_once_with_its_seats_in_order(database: Database) {
    let (_server, backend) = start(&database).await;
    let players = backend.players(2).await;
    let (ann, bob) = (
        json!({"player_id": players[0].id}),
        json!({"player_id": players[1].id}),
    );
    let bot = json!({"bot": "BOT_LEVEL_SIMPLE"});
    let request = json!({"game": " Dice", "seats": [bot, bob, bot, ann], "external_id": "round 1", "turn_time": "600s"});
    let answers =
        futures_util::future::join_all([(); 3].map(|()| backend.ok("OpenTable", request.clone())))
            .await;
    let table_id = id(&answers[0]["table"]["tableId"]);
    assert!(
        answers
            .iter()
            .all(|answer| id(&answer["table"]["tableId"]) == table_id)
    );
    let info = players[0].info(table_id).await;
    let seated: Vec<_> = info.slots.iter().map(|slot| slot.player_id).collect();
    assert_eq!(
        seated,
        [None, Some(players[1].id), None, Some(players[0].id)]
    );
    assert_eq!(info.status(), TableStatus::Playing);

    for seats in [
        json!([]),
        json!([ann]),
        json!([ann, ann]),
        json!([ann, {}]),
        json!([ann, {"player_id": 99}]),
    ] {
        let request = json!({"game": "backgammon", "seats": seats, "external_id": "round 2"});
        assert_eq!(
            backend.refusal("OpenTable", request).await,
            "ERROR_PARAM_INVALID",
            "{seats}"
        );
    }
    backend
        .ok(
            "OpenTable",
            json!({"game": "backgammon", "seats": [ann, bob], "external_id": "round 2"}),
        )
        .await;
    assert_eq!(database.number("SELECT count(*) FROM tables").await, 2);
}

async fn a_table_is_inspected_whole_or_as_one_slot_and_each_look_is_logged(database: Database) {
    let (_server, backend) = start(&database).await;
    let players = backend.players(3).await;
    let table_id = backend.open_hearts(&players, "final", "600s").await;
    let (hand, rivals) = (
        players[1].hand(table_id).await,
        players[0].hand(table_id).await,
    );
    let shows =
        |answer: &Value, card: &String| answer.to_string().contains(&format!("\\\"{card}\\\""));
    let inspect = async |mut request: Value| {
        request["table_id"] = table_id.into();
        backend.call("InspectTable", request).await
    };

    let as_slot = inspect(json!({"as_slot": 1})).await.unwrap();
    assert!(
        hand.iter().all(|card| shows(&as_slot, card))
            && !rivals.iter().any(|card| shows(&as_slot, card))
    );
    let view = |answer: &Value| json(answer["gameState"]["viewJson"].as_str().unwrap());
    assert_eq!(cards(&view(&as_slot)["hand"]), hand);
    assert!(cards(&view(&inspect(json!({"as_slot": 3})).await.unwrap())["hand"]).len() >= 10);
    let whole = inspect(json!({})).await.unwrap();
    assert_eq!(
        (
            &whole["externalId"],
            &json(whole["stateJson"].as_str().unwrap())["stage"]
        ),
        (&"final".into(), &"passing".into())
    );
    assert!(
        hand.iter().chain(&rivals).all(|card| shows(&whole, card))
            && !whole.to_string().contains("seed")
    );

    play_out(&players, table_id).await;
    let replayed = inspect(json!({"as_slot": 1, "at_index": 4})).await.unwrap();
    assert_eq!(cards(&view(&replayed)["hand"]), hand);
    for request in [json!({"as_slot": 4}), json!({"at_index": 100_000})] {
        assert_eq!(inspect(request).await.unwrap_err(), "ERROR_PARAM_INVALID");
    }
    let log = audited(&backend, json!({"table_id": table_id})).await;
    assert_eq!(log, [&["OpenTable"][..], &["InspectTable"; 4]].concat());
}

async fn tables_are_listed_and_aborted_by_what_they_have_in_common(database: Database) {
    let (server, backend) = start(&database).await;
    let ann = [server.guest("Ann").await];
    let vacant = ann[0].create(table_of("dice", "")).await;
    let private = seat(
        &ann,
        CreateTableRequest {
            private: true,
            stake: 40,
            ..hearts()
        },
    )
    .await;
    let playing = backend.open_hearts(&ann, "x", "600s").await;
    let listed = async |mut request: Value| {
        request["page_size"] = 1.into();
        let tables = backend.all("ListTables", "tables", request).await;
        assert!(
            tables
                .iter()
                .all(|entry| entry["table"]["inviteCode"].is_null())
        );
        let mut ids = Vec::from_iter(tables.iter().map(|entry| id(&entry["table"]["tableId"])));
        // Tables that are made within a millisecond are listed by their random ids.
        ids.sort_by_key(|id| {
            [playing, private, vacant]
                .iter()
                .position(|other| other == id)
        });
        ids
    };
    assert_eq!(listed(json!({})).await, [playing, private, vacant]);
    assert_eq!(listed(json!({"game": "HEARTS"})).await, [playing, private]);
    assert_eq!(
        listed(json!({"status": "TABLE_STATUS_WAITING"})).await,
        [private, vacant]
    );
    assert_eq!(
        listed(json!({"player_id": ann[0].id, "status": "TABLE_STATUS_WAITING"})).await,
        [private]
    );
    assert_eq!(listed(json!({"external_id": "x"})).await, [playing]);
    assert_eq!(
        listed(json!({"table_id": vacant, "game": "hearts"})).await,
        [0; 0]
    );

    assert_eq!(
        backend
            .refusal("AbortTables", json!({"reason": "all"}))
            .await,
        "ERROR_PARAM_INVALID"
    );
    let ordered = admin(
        &database,
        &["abort-all", "--game", "hearts", "--status", "Waiting"],
    )
    .await;
    assert_eq!(ordered.unwrap(), "tables to be aborted: 1");
    until("the stake to return", async || {
        ann[0].profile().await.chips == 1000
    })
    .await;
    assert_eq!(
        backend
            .ok("AbortTables", json!({"table_ids": [vacant, private, 9]}))
            .await["count"],
        "1"
    );
    backend
        .ok("AbortTable", json!({"table_id": playing, "reason": "rain"}))
        .await;
    assert_eq!(
        json(&ann[0].history(playing).await.pop().unwrap().data_json)["reason"],
        "rain"
    );
    until("every abort", async || {
        listed(json!({"status": "TABLE_STATUS_ABORTED"}))
            .await
            .len()
            == 3
    })
    .await;
    assert_eq!(
        audited(&backend, json!({"table_id": private})).await,
        ["AbortTables"]
    );
    let overview = backend.ok("GetOverview", json!({})).await;
    let endings = overview["endingsByMinute"]
        .as_array()
        .unwrap()
        .iter()
        .filter_map(Value::as_u64);
    assert_eq!(endings.sum::<u64>(), 3);
}
