//! Each way in which a table ends, and the rematch that follows.

use futures_util::future::join_all;

use crate::harness::*;

on_every_transport!(
    however_a_table_ends_each_stream_gets_one_final_event_and_closes,
    resigning_takes_the_lowest_free_place_and_the_ai_plays_on,
    everybody_asking_for_a_rematch_twice_gets_one_table,
    resigning_in_the_last_pause_changes_no_result,
    a_rematch_waits_unlisted_for_its_players_who_hear_of_it,
    a_rematch_is_offered_only_by_who_can_pay_and_anew_once_aborted,
);

/// Follows the table in both ways, before and after `end`.
async fn assert_ends(viewer: &Player, table_id: i64, final_type: &str, end: impl Future) {
    let tables = vec![spectating(table_id)];
    let open = async || {
        (
            viewer.follow_events(tables.clone()).await,
            viewer.follow_updates(tables.clone()).await,
        )
    };
    let before = open().await;
    end.await;
    viewer.event(table_id, final_type).await;
    let history = viewer.history(table_id).await;
    let finals: Vec<_> = history
        .iter()
        .filter(|event| croupier_client::ends_table(event))
        .collect();
    assert_eq!(finals, [history.last().unwrap()]);

    for (events, updates) in [before, open().await] {
        assert_eq!(events_to_the_end(events).await, history);
        assert_eq!(events_to_the_end(updates).await, history);
    }
    let caught_up = Cursor {
        from_index: history.len() as u64,
        ..spectating(table_id)
    };
    let mut stream = viewer.follow_events(vec![caught_up]).await;
    assert_eq!(next(&mut stream).await.unwrap().game_events, []);
    assert_eq!(next(&mut stream).await, None);
}

async fn however_a_table_ends_each_stream_gets_one_final_event_and_closes(database: Database) {
    let server = serve(&database).flag("table-expiry", "1s").start().await;
    let players = server.guests(4).await;
    let viewer = &players[0];

    let played = seat(&players, hearts()).await;
    assert_ends(viewer, played, "table_finished", play_out(&players, played)).await;

    let abandoned = seat(&players, hearts()).await;
    let leave = join_all(players.iter().map(|player| player.leave(abandoned)));
    assert_ends(viewer, abandoned, "table_finished", leave).await;

    let resigned = seat(&players[..2], table_of("backgammon", "")).await;
    assert_ends(viewer, resigned, "table_finished", viewer.resign(resigned)).await;

    let expired = viewer.create(timed_hearts(1000)).await;
    assert_ends(viewer, expired, "table_aborted", async {}).await;

    let aborted = seat(&players, hearts()).await;
    assert_ends(viewer, aborted, "table_aborted", abort(&database, aborted)).await;
}

async fn resigning_takes_the_lowest_free_place_and_the_ai_plays_on(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    players[1].resign(table_id).await.unwrap();
    players[3].resign(table_id).await.unwrap();
    assert!(players[1].wake_up(table_id).await.is_err());
    let events = play_out(&players, table_id).await.remove(0);
    assert_eq!(of_type(&events, "card_played").len(), 52);

    let slots = players[0].info(table_id).await.slots;
    assert_eq!(
        Vec::from_iter(slots.iter().map(|slot| slot.resigned)),
        [false, true, false, true]
    );
    assert_eq!((slots[1].place(), slots[3].place()), (4, 3));
    assert_eq!(slots[0].place().min(slots[2].place()), 1);
}

async fn everybody_asking_for_a_rematch_twice_gets_one_table(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    play_out(&players, table_id).await;
    refused(
        server.guest("Outsider").await.rematch(table_id).await,
        "ERROR_NOT_JOINED",
    );

    let answers = join_all(
        players
            .iter()
            .chain(&players)
            .map(|player| player.rematch(table_id)),
    )
    .await;
    let rematches: Vec<i64> = answers.into_iter().map(Result::unwrap).collect();
    assert_eq!(rematches, [rematches[0]; 8]);
    assert_eq!(database.number("SELECT count(*) FROM tables").await, 2);
    let (old, new) = (
        players[0].info(table_id).await,
        players[0].info(rematches[0]).await,
    );
    assert_eq!(old.rematch_table_id, Some(new.table_id));
    assert_eq!(
        (old.options_json, old.turn_time),
        (new.options_json, new.turn_time)
    );
    assert_played_through(&play_out(&players, new.table_id).await[0]);
}

async fn a_rematch_waits_unlisted_for_its_players_who_hear_of_it(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let table_id = seat_with_bots(&players, hearts()).await;
    let request = NotifyUpdateRequest {
        tables: Vec::new(),
        mine: true,
        ..Default::default()
    };
    let mut stream = players[1].notify_update(request).await.unwrap();
    play_out(&players, table_id).await;
    while of_type(
        &next(&mut stream).await.unwrap().game_events,
        "table_finished",
    )
    .is_empty()
    {}

    let rematch = players[0].rematch(table_id).await.unwrap();
    while next(&mut stream)
        .await
        .unwrap()
        .game_info
        .unwrap_or_default()
        .rematch_table_id
        != Some(rematch)
    {}
    let outsider = server.guest("Outsider").await;
    assert!(outsider.listed(Default::default()).await.is_empty());
    refused(outsider.join(rematch).await, "ERROR_FORBIDDEN");

    assert_eq!(players[1].rematch(table_id).await.unwrap(), rematch);
    assert_played_through(&play_out(&players, rematch).await[0]);
}

async fn a_rematch_is_offered_only_by_who_can_pay_and_anew_once_aborted(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let (winner, loser) = (&players[0], &players[1]);
    let staked = CreateTableRequest {
        stake: 600,
        ..table_of("dice", "")
    };
    let table_id = seat(&players, staked).await;
    loser.resign(table_id).await.unwrap();
    refused(loser.rematch(table_id).await, "ERROR_NO_CHIPS");
    assert_eq!(winner.info(table_id).await.rematch_table_id, None);

    let first = winner.rematch(table_id).await.unwrap();
    abort(&database, first).await;
    let again = join_all([(); 2].map(|()| winner.rematch(table_id))).await;
    let second = winner.info(table_id).await.rematch_table_id.unwrap();
    assert!(again.into_iter().all(|answer| answer.unwrap() == second));
    assert_eq!(winner.info(second).await.status(), TableStatus::Waiting);
    assert_eq!(chips(&players).await, [1000, 400]);
}

async fn resigning_in_the_last_pause_changes_no_result(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(2).await;
    let unhurried = CreateTableRequest {
        stake: 100,
        pace: Some(time::duration(60_000)),
        ..table_of("backgammon", "")
    };
    let table_id = seat(&players, unhurried).await;
    let first = players[0].state(table_id).await.current_slots[0] as usize;
    let (loser, winner) = (&players[first], &players[1 - first]);
    loser.make_a_move(table_id).await;
    winner.turn(table_id, &["double"], 0).await.unwrap();
    loser.turn(table_id, &["pass"], 0).await.unwrap();
    assert_eq!(winner.state(table_id).await.stage_id, "scoring");

    winner.resign(table_id).await.unwrap();
    let won = winner.info(table_id).await.slots.remove(1 - first);
    assert_eq!(
        (won.place, won.winnings, won.resigned),
        (Some(1), 25, false)
    );
}
