//! What players do to their own accounts.

use serde_json::json;

use super::{audited, start};
use crate::{
    harness::*,
    site::{PASSWORD, admin, outcome},
};

on_both!(
    a_new_password_ends_the_other_sessions,
    an_export_has_the_players_profile_tables_and_own_chat,
    deleting_an_account_takes_its_password_and_frees_its_name,
);

async fn a_new_password_ends_the_other_sessions(database: Database) {
    let (server, backend) = start(&database).await;
    let ann = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    let elsewhere = ann.sign_in_as("Ann", PASSWORD).await.unwrap();
    elsewhere.profile().await;
    let change = async |player, password: &str, new: &str| {
        backend
            .call_as(
                player,
                "ChangePassword",
                json!({"password": password, "new_password": new}),
            )
            .await
    };
    assert_eq!(
        change(&ann, "wrong", "battery staple").await.unwrap_err(),
        "ERROR_FORBIDDEN"
    );
    assert_eq!(
        change(&ann, PASSWORD, "short").await.unwrap_err(),
        "ERROR_PARAM_INVALID"
    );
    let guest = server.guest("Bob").await;
    assert_eq!(
        change(&guest, "", "battery staple").await.unwrap_err(),
        "ERROR_FORBIDDEN"
    );
    change(&ann, PASSWORD, "battery staple").await.unwrap();

    ann.profile().await;
    refused(
        elsewhere.get_player(Default::default()).await,
        "ERROR_AUTHORIZATION",
    );
    refused(
        outcome(ann.sign_in_as("Ann", PASSWORD).await),
        "ERROR_AUTHORIZATION",
    );
    assert_eq!(
        ann.sign_in_as("Ann", "battery staple").await.unwrap().id,
        ann.id
    );
}

async fn an_export_has_the_players_profile_tables_and_own_chat(database: Database) {
    const LINE: &str = "=1+1 <b>\"नमस्ते\"</b> \u{200D}";
    let (server, backend) = start(&database).await;
    let (ann, bob) = (backend.player("u1", "Ann").await, server.guest("Bob").await);
    let table_id = bob.create(hearts()).await;
    bob.join_at(table_id, Some(0)).await.unwrap();
    ann.join_at(table_id, Some(1)).await.unwrap();
    ann.say(table_id, LINE).await.unwrap();
    bob.say(table_id, "not hers").await.unwrap();
    ann.leave(table_id).await.unwrap();
    let cy = server.guest("Cy").await;
    cy.join_at(table_id, Some(1)).await.unwrap();
    cy.say(table_id, "not hers either").await.unwrap();
    backend.block(&ann, &bob, true).await;
    let report = json!({"player_id": bob.id, "table_id": table_id, "reason": "rude"});
    backend.call_as(&ann, "ReportPlayer", report).await.unwrap();
    for _ in 0..50 {
        seat(std::slice::from_ref(&ann), hearts()).await;
    }

    let pages = admin(&database, &["export", &ann.id.to_string()])
        .await
        .unwrap();
    assert!(!pages.contains("not hers"), "{pages}");
    let pages: Vec<_> = pages.lines().map(json).collect();
    assert_eq!(
        backend
            .call_as(&ann, "ExportPlayer", json!({}))
            .await
            .unwrap()["data"],
        pages[0]
    );
    let first = &pages[0];
    let profile = [
        &first["player"]["playerName"],
        &first["subject"],
        &first["reports"][0]["reason"],
    ];
    assert_eq!(
        (
            profile.map(|text| text.as_str().unwrap()),
            id(&first["blockedIds"][0])
        ),
        (["Ann", "u1", "rude"], bob.id)
    );
    let tables: Vec<_> = pages
        .iter()
        .flat_map(|page| page["tables"].as_array().unwrap())
        .collect();
    let chat: Vec<_> = tables
        .iter()
        .filter_map(|table| table["chat"].as_array())
        .flatten()
        .collect();
    assert_eq!(
        (pages.len(), tables.len(), chat.len(), &chat[0]["text"]),
        (2, 51, 1, &LINE.into())
    );
    assert_eq!(
        audited(&backend, json!({"player_id": ann.id})).await[1..],
        ["ExportPlayer"; 2]
    );
}

async fn deleting_an_account_takes_its_password_and_frees_its_name(database: Database) {
    let (server, backend) = start(&database).await;
    let (ann, guest) = (
        server
            .anonymous()
            .register_as("Ann", PASSWORD)
            .await
            .unwrap(),
        server.guest("Bob").await,
    );
    assert_eq!(
        backend
            .call_as(&ann, "DeletePlayer", json!({}))
            .await
            .unwrap_err(),
        "ERROR_FORBIDDEN"
    );
    backend
        .call_as(&ann, "DeletePlayer", json!({"password": PASSWORD}))
        .await
        .unwrap();
    backend
        .call_as(&guest, "DeletePlayer", json!({}))
        .await
        .unwrap();
    for player in [&ann, &guest] {
        refused(
            player.get_player(Default::default()).await,
            "ERROR_AUTHORIZATION",
        );
        let lift = json!({"player_id": player.id, "banned": false});
        assert_eq!(
            backend.refusal("BanPlayer", lift).await,
            "ERROR_PARAM_INVALID"
        );
        backend
            .ok("ErasePlayer", json!({"player_id": player.id}))
            .await;
    }
    refused(
        outcome(ann.sign_in_as("Ann", PASSWORD).await),
        "ERROR_AUTHORIZATION",
    );
    assert_ne!(
        server
            .anonymous()
            .register_as("Ann", PASSWORD)
            .await
            .unwrap()
            .id,
        ann.id
    );
    refused(
        outcome(
            server
                .anonymous()
                .register_as("Deleted player", PASSWORD)
                .await,
        ),
        "ERROR_NAME_TAKEN",
    );
}
