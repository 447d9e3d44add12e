//! Chat stays open for a while after the end.

use super::dice;
use crate::harness::*;

on_both!(good_game_reaches_those_who_stay_and_other_streams_end_with_the_table);

async fn good_game_reaches_those_who_stay_and_other_streams_end_with_the_table(database: Database) {
    let mut server = serve(&database).start().await;
    let players = server.guests(2).await;
    let table_id = seat(&players, dice(2)).await;
    let staying = Cursor {
        stay_for_chat: true,
        ..cursor(table_id, 0)
    };
    let mut by_cursor = players[1].follow_events(vec![staying.clone()]).await;
    let request = NotifyUpdateRequest {
        tables: Vec::new(),
        mine: true,
        stay_for_chat: true,
        ..Default::default()
    };
    let mut by_request = players[1].notify_update(request).await.unwrap();
    next(&mut by_request).await;

    players[0].resign(table_id).await.unwrap();
    players[0].say(table_id, "good game").await.unwrap();
    while of_type(&next(&mut by_cursor).await.unwrap().game_events, "said").is_empty() {}
    while of_type(&next(&mut by_request).await.unwrap().game_events, "said").is_empty() {}
    let plain = events_to_the_end(players[1].follow_events(vec![cursor(table_id, 0)]).await).await;
    assert_eq!(plain.last().unwrap().event_type, "table_finished");

    // The table has to be loaded for this line.
    server.restart().await;
    let bob = players[1].at(&server.url());
    let mut again = bob.follow_events(vec![staying]).await;
    next(&mut again).await;
    bob.say(table_id, "thanks").await.unwrap();
    assert_eq!(
        json(&next(&mut again).await.unwrap().game_events[0].data_json)["text"],
        "thanks"
    );
    assert_eq!(bob.history(table_id).await.len(), plain.len() + 2);
}
