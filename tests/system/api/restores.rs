//! Clients that come back to a database which has lost its latest events.

use crate::harness::*;

on_every_transport!(a_client_that_holds_lost_events_is_told_however_far_the_table_has_got_since);

async fn a_client_that_holds_lost_events_is_told_however_far_the_table_has_got_since(
    database: Database,
) {
    let mut server = serve(&database).start().await;
    let players = server.guests(1).await;
    let table_id = seat(&players, hearts()).await;
    players[0].say(table_id, "lost").await.unwrap();
    let held = players[0].history(table_id).await;
    server.terminate().await;
    let restore = "DELETE FROM steps WHERE next_index > 1";
    database.execute(restore).await;
    server.restart().await;

    let ann = players[0].at(&server.url());
    let rule_after = async |event: &Event| {
        let (from_index, last_event_time) = (event.event_index + 1, event.time);
        let poll = GetEventsRequest {
            table_id,
            from_index,
            last_event_time,
            ..Default::default()
        };
        let polled = ann.get_events(poll).await.err();
        let polled = polled.map(|status| invalid(Err::<(), _>(status), "from_index").metadata);
        let cursor = Cursor {
            last_event_time,
            ..cursor(table_id, from_index)
        };
        let pushed = next(&mut ann.follow_events(vec![cursor]).await).await;
        let pushed = pushed.unwrap().error.map(|error| error.metadata);
        [polled, pushed].map(|metadata| metadata.map(|metadata| metadata["rule"].clone()))
    };
    let lost = Some("history_lost".to_owned());
    for line in ["another", "and another", "and more"] {
        assert_eq!(rule_after(&held[1]).await, [lost.clone(), lost.clone()]);
        assert_eq!(rule_after(&held[0]).await, [None, None]);
        ann.say(table_id, line).await.unwrap();
    }

    let tables = vec![Cursor {
        last_event_time: held[1].time,
        ..cursor(table_id, 2)
    }];
    let mine = ann.notify_events(NotifyEventsRequest {
        tables,
        mine: true,
        ..Default::default()
    });
    let mut mine = mine.await.unwrap();
    assert!(next(&mut mine).await.unwrap().error.is_some());
    assert_eq!(
        next(&mut mine).await.unwrap().game_events,
        ann.history(table_id).await
    );
}
