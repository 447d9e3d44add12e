//! Leaving, waking and running out of time.

use crate::harness::*;

on_every_transport!(
    the_ai_holds_a_slot_from_leaving_until_waking,
    leaving_and_waking_never_restart_the_clock,
    the_ai_makes_the_move_that_ran_out_of_time_even_if_the_player_wakes,
    a_dropped_connection_is_not_leaving,
    a_thin_client_is_told_who_comes_and_goes,
    after_a_crash_each_clock_fires_once_with_nobody_connected,
    a_parked_table_is_woken_by_its_deadline,
    a_table_with_a_clock_of_days_is_parked_and_played_on,
    a_parked_table_gets_back_an_outage_that_is_not_the_latest,
);

/// A table whose AIs wait long enough for a test to get in first.
fn unhurried(request: CreateTableRequest) -> CreateTableRequest {
    CreateTableRequest {
        pace: Some(time::duration(10_000)),
        ..request
    }
}

async fn the_ai_holds_a_slot_from_leaving_until_waking(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let absent = &players[2];
    absent.leave(table_id).await.unwrap();
    assert_eq!(
        absent.event(table_id, "cards_passed").await.slot_index,
        Some(2)
    );
    let decision = absent.decision(table_id).await;
    assert_eq!((decision.sleep, decision.decision_id), (true, 0));
    assert!(players[0].info(table_id).await.slots[2].sleep);

    absent.wake_up(table_id).await.unwrap();
    refused(absent.wake_up(table_id).await, "ERROR_NOT_SLEEPING");
    assert!(!players[0].info(table_id).await.slots[2].sleep);
    let events = play_out(&players, table_id).await.remove(0);
    for event_type in ["player_slept", "player_woke"] {
        let slots: Vec<_> = of_type(&events, event_type)
            .iter()
            .map(|e| e.slot_index)
            .collect();
        assert_eq!(slots, [Some(2)]);
    }
    assert_eq!(events.last().unwrap().event_type, "table_finished");
}

async fn leaving_and_waking_never_restart_the_clock(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, unhurried(hearts())).await;
    let before = players[0].open_decision(table_id).await;
    players[0].leave(table_id).await.unwrap();
    players[0].wake_up(table_id).await.unwrap();
    let after = players[0].decision(table_id).await;
    assert!(before.deadline.is_some());
    assert_eq!(after.deadline, before.deadline);
    players[0].answer(table_id, &after).await;
}

async fn the_ai_makes_the_move_that_ran_out_of_time_even_if_the_player_wakes(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, unhurried(timed_hearts(1000))).await;
    let player = &players[0];
    until("the clock to run out", async || {
        player.decision(table_id).await.sleep
    })
    .await;
    player.wake_up(table_id).await.unwrap();

    let table = player.table(table_id).await.unwrap();
    let is_passing = table.game_state.unwrap().stage_id == "passing";
    assert!(!is_passing || table.game_decision.unwrap().decision_id == 0);
    player.event(table_id, "cards_received").await;
    assert_eq!(
        of_type(&player.history(table_id).await, "cards_passed").len(),
        4
    );
}

async fn a_dropped_connection_is_not_leaving(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let proxy = Proxy::to(server.address()).await;
    let _stream = players[0]
        .at(&proxy.url())
        .follow_events(vec![cursor(table_id, 0)])
        .await;
    let is_present = async || players[1].info(table_id).await.slots[0].present;
    until("presence", is_present).await;
    proxy.cut();
    until("absence", async || !is_present().await).await;
    assert_played_through(&play_out(&players, table_id).await[0]);
}

async fn a_thin_client_is_told_who_comes_and_goes(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut watching = players[0].follow_updates(vec![cursor(table_id, 0)]).await;
    let first = next(&mut watching).await.unwrap();
    let mut until_rival_is = async |present| loop {
        let update = next(&mut watching).await.unwrap();
        assert_eq!(update.game_decision, first.game_decision);
        let view = |it: &NotifyUpdateResponse| it.game_state.clone().unwrap().view_json;
        assert_eq!(view(&update), view(&first));
        if update.game_info.unwrap().slots[1].present == present {
            break;
        }
    };
    let rival = players[1].follow_events(vec![cursor(table_id, 0)]).await;
    until_rival_is(true).await;
    drop(rival);
    until_rival_is(false).await;
}

/// Watches the database alone, since a call would load the table.
async fn until_finished(database: &Database) {
    let sql = format!(
        "SELECT count(*) FROM tables WHERE status = {}",
        TableStatus::Finished as i32
    );
    until("the table to finish", async || {
        database.number(&sql).await == 1
    })
    .await;
}

async fn assert_each_slept_once(player: &Player, table_id: i64) {
    let events = player.history(table_id).await;
    let mut slept: Vec<_> = of_type(&events, "player_slept")
        .iter()
        .map(|e| e.slot_index())
        .collect();
    slept.sort_unstable();
    assert_eq!(slept, [0, 1, 2, 3]);
    assert_eq!(of_type(&events, "card_played").len(), 52);
}

async fn after_a_crash_each_clock_fires_once_with_nobody_connected(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, timed_hearts(2000)).await;
    server.restart().await;
    until_finished(&database).await;
    assert_each_slept_once(&players[0].at(&server.url()), table_id).await;
}

const PARKED: &str = "SELECT count(*) FROM tables WHERE due_at > 0 AND ended_at IS NULL";

async fn until_parked(server: &Process, database: &Database) {
    until("a stored deadline", async || {
        database.number(PARKED).await == 1
    })
    .await;
    until_out_of_memory(server).await;
    assert_eq!(database.number(PARKED).await, 1);
}

async fn until_out_of_memory(server: &Process) {
    until("the table to leave memory", async || {
        server.metric("croupier_tables").await == 0.0
    })
    .await;
}

async fn a_parked_table_is_woken_by_its_deadline(database: Database) {
    let server = serve(&database).flag("park-after", "200ms").start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, timed_hearts(12_000)).await;
    until_parked(&server, &database).await;
    until_finished(&database).await;
    assert_each_slept_once(&players[0], table_id).await;
}

async fn a_table_with_a_clock_of_days_is_parked_and_played_on(database: Database) {
    let mut server = serve(&database).flag("park-after", "200ms").start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, timed_hearts(3 * 24 * 3_600_000)).await;
    let decision = players[0].decision(table_id).await;
    players[1].make_a_move(table_id).await;
    until_parked(&server, &database).await;

    server.restart().await;
    let players: Vec<_> = players
        .iter()
        .map(|player| player.at(&server.url()))
        .collect();
    let my_turn = GetTablesRequest {
        my_turn: true,
        ..Default::default()
    };
    assert_eq!(players[0].listed(my_turn.clone()).await, [table_id]);
    assert!(players[1].listed(my_turn).await.is_empty());
    assert_eq!(players[0].decision(table_id).await, decision);
    assert_played_through(&play_out(&players, table_id).await[0]);
    until_out_of_memory(&server).await;
}

async fn a_parked_table_gets_back_an_outage_that_is_not_the_latest(database: Database) {
    const HOUR: i64 = 3_600_000;
    let mut server = serve(&database).flag("park-after", "200ms").start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, timed_hearts(24 * HOUR)).await;
    let before = players[0].decision(table_id).await.deadline.unwrap();
    until_parked(&server, &database).await;

    // A server takes its time from the database, so this stop seems to last an hour.
    server.terminate().await;
    let now = time::now();
    let skip = format!("UPDATE clock SET wall_time = {now}, cluster_time = {now} + {HOUR} + 1000");
    database.execute(&skip).await;
    server.restart().await;
    let stored = "SELECT count(*) FROM counters WHERE name LIKE 'outage %'";
    until("the outage to be stored", async || {
        database.number(stored).await > 0
    })
    .await;
    server.terminate().await;
    server.restart().await;

    let after = players[0].at(&server.url()).decision(table_id).await;
    let gained = time::instant(after.deadline.unwrap()) - time::instant(before);
    assert!((HOUR..HOUR + 120_000).contains(&gained), "{gained}");
}
