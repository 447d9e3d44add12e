//! Watching without a slot, and gaining or losing one while watching.

use crate::harness::*;

on_every_transport!(
    a_spectator_gets_the_public_view_and_no_decision,
    a_spectator_who_takes_a_slot_gets_the_players_view,
    a_player_who_leaves_sees_nothing_of_the_next_holder_of_the_slot,
);

async fn a_spectator_gets_the_public_view_and_no_decision(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let spectator = server.guest("Spectator").await;
    let mut stream = spectator.follow_updates(vec![spectating(table_id)]).await;
    refused(
        spectator.turn(table_id, &["play", "2C"], 0).await,
        "ERROR_NOT_JOINED",
    );
    let watch = async {
        let mut events = Vec::new();
        while let Some(update) = next(&mut stream).await {
            assert_eq!(
                update.game_decision.unwrap_or_default(),
                GameDecision::default()
            );
            if let Some(state) = update.game_state {
                assert!(cards(&json(&state.view_json)["hand"]).is_empty());
            }
            events.extend(update.game_events);
        }
        events
    };
    let (events, _) = tokio::join!(watch, play_out(&players, table_id));
    assert_played_through(&events);
    assert!(
        events
            .iter()
            .all(|event| json(&event.data_json).get("cards").is_none())
    );
}

/// Reads up to the deal, and gives the update that shows it.
async fn until_dealt(stream: &mut tonic::Streaming<NotifyUpdateResponse>) -> NotifyUpdateResponse {
    loop {
        let update = next(stream).await.unwrap();
        if update.error.is_some() || !of_type(&update.game_events, "hand_dealt").is_empty() {
            return update;
        }
    }
}

async fn a_spectator_who_takes_a_slot_gets_the_players_view(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let (last, table_id) = (&players[3], seat(&players[..3], hearts()).await);
    let mut stream = last.follow_updates(vec![spectating(table_id)]).await;
    next(&mut stream).await;
    last.join(table_id).await.unwrap();

    let update = until_dealt(&mut stream).await;
    assert_eq!(
        json(&update.game_state.unwrap().view_json),
        last.view(table_id).await
    );
    assert_eq!(update.game_decision.unwrap(), last.decision(table_id).await);
    assert!(last.history(table_id).await.ends_with(&update.game_events));
    until("presence", async || {
        players[0].info(table_id).await.slots[3].present
    })
    .await;
}

async fn a_player_who_leaves_sees_nothing_of_the_next_holder_of_the_slot(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(5).await;
    let (gone, table_id) = (&players[0], seat(&players[..2], hearts()).await);
    let mut as_player = gone.follow_updates(vec![cursor(table_id, 0)]).await;
    let mut as_spectator = gone.follow_updates(vec![spectating(table_id)]).await;
    tokio::join!(next(&mut as_player), next(&mut as_spectator));
    gone.leave(table_id).await.unwrap();
    for player in &players[2..] {
        player.join(table_id).await.unwrap();
    }

    assert_eq!(
        until_dealt(&mut as_player).await.error.unwrap().reason,
        "ERROR_NOT_JOINED"
    );
    assert_eq!(next(&mut as_player).await, None);
    let update = until_dealt(&mut as_spectator).await;
    assert!(cards(&json(&update.game_state.unwrap().view_json)["hand"]).is_empty());
    assert_eq!(update.game_decision.unwrap_or_default().decision_id, 0);
}
