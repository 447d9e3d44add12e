//! A ban or a sign-out leaves nothing listed in the player's name, and no game that nobody can return to.

use super::{by_post, dice};
use crate::{
    harness::*,
    site::{PASSWORD, admin},
};

on_both!(
    a_ban_frees_seats_returns_stakes_and_ends_all_but_the_games_of_others,
    signing_out_ends_a_guests_tables,
    signing_out_spares_other_devices_and_games_that_a_player_can_return_to,
    guests_who_cannot_return_are_deleted_unless_they_have_played,
);

/// Its bots are too slow to finish it.
async fn bots_only(creator: &Player) -> i64 {
    let table_id = creator
        .create(CreateTableRequest {
            pace: Some(time::duration(60_000)),
            ..dice(2)
        })
        .await;
    for _ in 0..2 {
        creator.add_bot(table_id, BotLevel::Simple).await.unwrap();
    }
    table_id
}

async fn a_ban_frees_seats_returns_stakes_and_ends_all_but_the_games_of_others(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let (banned, other) = (&players[0], &players[1]);
    let duel = seat(
        &players[..1],
        CreateTableRequest {
            stake: 100,
            ..dice(2)
        },
    )
    .await;
    let shared = seat(&players, staked_hearts(100)).await;
    let (empty, bots) = (
        banned.create(by_post(hearts())).await,
        bots_only(banned).await,
    );
    let solo = seat_with_bots(&players[..1], hearts()).await;
    let in_play = seat_with_bots(&players, by_post(hearts())).await;

    admin(&database, &["ban", &banned.id.to_string()])
        .await
        .unwrap();
    refused(other.join(duel).await, "ERROR_GAME_STATE");
    for table_id in [duel, empty, bots, solo] {
        assert_eq!(other.watch(table_id).await.status(), TableStatus::Aborted);
    }
    assert_eq!(other.listed(Default::default()).await, [shared]);
    let info = other.info(shared).await;
    assert_eq!((info.slots.len(), info.host_id), (1, other.id));
    let request = GetPlayerRequest {
        player_id: Some(banned.id),
    };
    assert_eq!(
        other
            .get_player(request)
            .await
            .unwrap()
            .player
            .unwrap()
            .chips,
        1000
    );
    let info = other.info(in_play).await;
    assert!(info.status() == TableStatus::Playing && info.slots[0].sleep);
}

async fn signing_out_ends_a_guests_tables(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let tables = [
        seat(&players[..1], hearts()).await,
        bots_only(&players[0]).await,
    ];
    players[0].log_out().await;
    for table_id in tables {
        players[1]
            .await_status(table_id, TableStatus::Aborted)
            .await;
    }
}

async fn signing_out_spares_other_devices_and_games_that_a_player_can_return_to(
    database: Database,
) {
    let server = serve(&database).start().await;
    let ann = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    let phone = ann.sign_in_as("Ann", PASSWORD).await.unwrap();
    let players = [ann.clone(), server.guest("Bob").await];
    let (waiting, in_play) = (
        seat(&players[..1], hearts()).await,
        seat(&players, by_post(dice(2))).await,
    );
    let solo = seat_with_bots(&players[..1], by_post(hearts())).await;
    let cleared_up = async || {
        let due = "SELECT count(*) FROM departures WHERE passes_left = 2";
        until("a lobby to clear up", async || {
            database.number(due).await == 0
        })
        .await;
    };

    phone.log_out().await;
    cleared_up().await;
    assert_eq!(ann.info(waiting).await.status(), TableStatus::Waiting);
    ann.log_out().await;
    cleared_up().await;
    assert_eq!(
        players[1].watch(waiting).await.status(),
        TableStatus::Aborted
    );
    let info = players[1].info(in_play).await;
    assert!(info.status() == TableStatus::Playing && !info.slots[0].sleep);
    let returned = server.anonymous().sign_in_as("Ann", PASSWORD).await;
    returned.unwrap().make_a_move(solo).await;
}

async fn guests_who_cannot_return_are_deleted_unless_they_have_played(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(5).await;
    let registered = server
        .anonymous()
        .register_as("Ann", PASSWORD)
        .await
        .unwrap();
    players[0]
        .resign(seat(&players[..2], dice(2)).await)
        .await
        .unwrap();
    seat(&players[2..3], hearts()).await;
    players[3].log_out().await;

    let stays = players[4].id;
    server.terminate().await;
    database
        .execute(&format!(
            "UPDATE sessions SET expires_at = 1 WHERE player_id <> {stays}"
        ))
        .await;
    database
        .execute("UPDATE departures SET due_at = 0, passes_left = 1")
        .await;
    server.respawn();
    let gone = format!("player_id IN ({}, {})", players[2].id, players[3].id);
    let count = async |rows: &str| {
        database
            .number(&format!("SELECT count(*) FROM {rows}"))
            .await
    };
    until("the deletion", async || {
        count(&format!("players WHERE {gone}")).await == 0
    })
    .await;
    until("the rest of the pass", async || {
        count("departures").await == 0
    })
    .await;

    let kept = [players[0].id, players[1].id, stays, registered.id].map(|id| id.to_string());
    assert_eq!(
        count(&format!("players WHERE player_id IN ({})", kept.join(","))).await,
        4
    );
    assert_eq!(count(&format!("ledger WHERE {gone}")).await, 0);
}
