//! Each method's refusals, and which wins where several apply.

use tonic::Code;

use crate::harness::*;

on_every_transport!(
    every_table_method_needs_a_ticket_then_a_table_then_a_slot,
    a_move_is_refused_for_the_first_reason_that_applies,
    nothing_is_offered_before_the_start_or_after_the_end,
    a_bad_table_is_refused_by_field,
);

/// The answer of each method that acts on one table.
async fn ask_everything(player: &Player, table_id: i64) -> Vec<Answer<()>> {
    let events = GetEventsRequest {
        table_id,
        ..Default::default()
    };
    let update = GetUpdateRequest {
        table_id,
        ..Default::default()
    };
    vec![
        player.table(table_id).await.map(drop),
        player.turn(table_id, &["play", "2C"], 7).await.map(drop),
        player.build_move(table_id, &["play"]).await.map(drop),
        player.list_moves(table_id, 0).await.map(drop),
        player.wake_up(table_id).await,
        player.resign(table_id).await,
        player.say(table_id, "hello").await,
        player.leave(table_id).await,
        player.get_events(events).await.map(drop),
        player.get_update(update).await.map(drop),
    ]
}

async fn every_table_method_needs_a_ticket_then_a_table_then_a_slot(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let before = players[0].history(table_id).await;
    let outsider = server.guest("Outsider").await;
    let forger = Player {
        ticket: "A".repeat(outsider.ticket.len()),
        ..outsider.clone()
    };

    for (caller, table_id) in [
        (&server.anonymous(), table_id),
        (&forger, table_id),
        (&forger, 0),
    ] {
        for answer in ask_everything(caller, table_id).await {
            refused(answer, "ERROR_AUTHORIZATION");
        }
    }
    for (table_id, code) in [(0, Code::InvalidArgument), (table_id + 1, Code::NotFound)] {
        let mut answers = ask_everything(&outsider, table_id).await;
        answers.push(outsider.join(table_id).await.map(drop));
        answers.push(outsider.add_bot(table_id, BotLevel::Simple).await.map(drop));
        answers.push(outsider.rematch(table_id).await.map(drop));
        for answer in answers {
            assert_eq!(answer.as_ref().map_err(|status| status.code()), Err(code));
            invalid(answer, "table_id");
        }
    }
    for answer in ask_everything(&outsider, table_id).await {
        refused(answer, "ERROR_NOT_JOINED");
    }
    invalid(outsider.turn(table_id, &[""; 0], 0).await, "move");
    assert_eq!(players[0].history(table_id).await, before);
}

async fn a_move_is_refused_for_the_first_reason_that_applies(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    refused(
        players[0].turn(table_id, &["play", "2C"], 0).await,
        "ERROR_GAME_STATE",
    );
    let slot = pass_cards(&players, table_id).await;
    let (leader, waiter, sleeper) = (
        &players[slot],
        &players[(slot + 1) % 4],
        &players[(slot + 2) % 4],
    );
    sleeper.leave(table_id).await.unwrap();
    let before = leader.history(table_id).await;
    let open = leader.decision(table_id).await.decision_id;
    let (held, not_held) = (leader.hand(table_id).await, waiter.hand(table_id).await);
    let not_the_two = held.iter().find(|card| *card != "2C").unwrap();
    let pass = ["pass", &held[0], &held[1], &held[2]];

    for (player, keys, decision_id, reason) in [
        (
            leader,
            &["play", "2C"][..],
            open + 1,
            "ERROR_STALE_DECISION",
        ),
        (leader, &pass, open + 1, "ERROR_STALE_DECISION"),
        (sleeper, &["play", "2C"], open + 1, "ERROR_STALE_DECISION"),
        (leader, &pass, open, "ERROR_GAME_STATE"),
        (sleeper, &pass, 0, "ERROR_GAME_STATE"),
        (waiter, &pass, 0, "ERROR_GAME_STATE"),
        (sleeper, &["play", "2C"], 0, "ERROR_SLEEPING"),
        (waiter, &["play", "2C"], 0, "ERROR_CURRENT_PLAYER"),
        (leader, &["play", &not_held[0]], open, "ERROR_ILLEGAL_MOVE"),
        (leader, &["play", not_the_two], open, "ERROR_ILLEGAL_MOVE"),
    ] {
        let refusal = refused(player.turn(table_id, keys, decision_id).await, reason);
        assert!(
            reason != "ERROR_ILLEGAL_MOVE" || refusal.get("rule").is_some(),
            "{refusal:?}"
        );
    }
    refused(leader.wake_up(table_id).await, "ERROR_NOT_SLEEPING");
    refused(waiter.list_moves(table_id, 0).await, "ERROR_CURRENT_PLAYER");
    refused(
        sleeper.build_move(table_id, &["play"]).await,
        "ERROR_SLEEPING",
    );
    assert_eq!(leader.history(table_id).await, before);
    leader.turn(table_id, &["play", "2C"], open).await.unwrap();
}

async fn nothing_is_offered_before_the_start_or_after_the_end(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(1).await;
    let (player, waiting) = (&players[0], seat(&players, hearts()).await);
    let finished = seat_with_bots(&players, hearts()).await;
    player.play_out(finished).await;
    for table_id in [waiting, finished] {
        refused(
            player.turn(table_id, &["play", "2C"], 0).await,
            "ERROR_GAME_STATE",
        );
        refused(player.list_moves(table_id, 0).await, "ERROR_GAME_STATE");
        refused(
            player.build_move(table_id, &["play"]).await,
            "ERROR_GAME_STATE",
        );
        refused(player.wake_up(table_id).await, "ERROR_GAME_STATE");
        refused(player.resign(table_id).await, "ERROR_GAME_STATE");
        assert_eq!(player.decision(table_id).await.decision_id, 0);
    }
    refused(player.rematch(waiting).await, "ERROR_GAME_STATE");
    refused(player.leave(finished).await, "ERROR_GAME_STATE");
}

async fn a_bad_table_is_refused_by_field(database: Database) {
    let server = serve(&database).start().await;
    let player = server.guest("Creator").await;
    let pace = Some(time::duration(-1));
    for (request, field) in [
        (table_of("", ""), "game"),
        (table_of("no-such-game", ""), "game"),
        (
            CreateTableRequest {
                slot_count: 3,
                ..hearts()
            },
            "slot_count",
        ),
        (
            CreateTableRequest {
                table_name: "a\0b".into(),
                ..hearts()
            },
            "table_name",
        ),
        (CreateTableRequest { pace, ..hearts() }, "pace"),
        (timed_hearts(999), "turn_time"),
        (timed_hearts(30 * 24 * 3_600_000 + 1), "turn_time"),
        (staked_hearts(-1), "stake"),
    ] {
        invalid(player.create_table(request).await, field);
    }
    for (options, name) in [
        (r#"{"target_score": "many"}"#, "target_score"),
        (r#"{"target_score": 0}"#, "target_score"),
        (r#"{"max_hands": -1}"#, "max_hands"),
        (r#"{"jokers": true}"#, "jokers"),
        ("[1", "options_json"),
    ] {
        let refusal = refused(
            player.create_table(table_of("hearts", options)).await,
            "ERROR_PARAM_INVALID",
        );
        assert!(refusal.message.contains(name), "{refusal}");
    }
    assert_eq!(database.number("SELECT count(*) FROM tables").await, 0);

    let typed = CreateTableRequest {
        game: " Hearts ".into(),
        table_name: " Стол ".into(),
        ..Default::default()
    };
    let table = player.create_table(typed).await.unwrap().table.unwrap();
    assert_eq!(
        (&*table.game, &*table.table_name, table.slot_count),
        ("hearts", "Стол", 4)
    );
    assert_eq!(table.turn_time, Some(time::duration(30_000)));
}
