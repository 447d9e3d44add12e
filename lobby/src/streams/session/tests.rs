use croupier_proto::{
    Reason, Refusal,
    link::{Interest, LinkResponse, SeatNotice, reply::Answer},
    v1::{Cursor, FollowMine, PlayResponse, ResignRequest, play_request::Request},
};

use super::{
    super::tasks::QUERIES_AT_ONCE,
    MAX_UNANSWERED, Session,
    scene::{Scene, event},
};

fn follow(table_id: i64) -> Request {
    Request::Follow(Cursor {
        table_id,
        ..Default::default()
    })
}

fn resign() -> Request {
    Request::Resign(ResignRequest { table_id: 1 })
}

/// Each result's tag, and its refusal's rule or reason.
fn results(response: &PlayResponse) -> Vec<(u64, Option<&str>)> {
    let results = response.results.iter().map(|result| {
        let error = result.error.as_ref();
        let why = error.map(|error| &**error.metadata.get("rule").unwrap_or(&error.reason));
        (result.tag, why)
    });
    results.collect()
}

#[tokio::test]
async fn unfollowing_a_table_ends_its_watch() {
    let mut scene = Scene::new("").await;
    scene.send(1, follow(1));
    scene.admit(1).await;
    scene.send(2, Request::UnfollowTableId(1));
    assert_eq!(results(&scene.next().await.unwrap()), [(2, None)]);
    let watch = scene.asked().await.watches.remove(0);
    assert_eq!(watch.interest(), Interest::Unspecified);
}

#[tokio::test]
async fn a_follow_that_was_replaced_gets_its_result_and_no_messages() {
    let mut scene = Scene::new("").await;
    scene.send(1, follow(1));
    scene.send(2, follow(1));
    scene.asked().await;
    scene.update([scene.snapshot(1)]);
    let response = scene.next().await.unwrap();
    assert_eq!(results(&response), [(1, None), (2, None)]);
    assert_eq!(response.tables.len(), 1);
}

#[tokio::test]
async fn many_follows_take_turns_at_the_engine() {
    let mut scene = Scene::new("").await;
    (1..=20).for_each(|table_id| scene.send(0, follow(table_id)));
    assert_eq!(scene.asked().await.watches.len(), QUERIES_AT_ONCE);
    scene.update([scene.snapshot(1)]);
    assert_eq!(scene.next().await.unwrap().results.len(), 1);
    let watches = scene.asked().await.watches;
    assert_eq!(watches.iter().filter(|watch| watch.snapshot).count(), 1);
}

#[tokio::test]
async fn a_watch_that_gets_no_answer_gives_way_to_a_call() {
    let mut scene = Scene::new("").await;
    scene.send(1, follow(1));
    assert_eq!(scene.asked().await.watches.len(), 1);
    let look = scene.asked().await.calls.remove(0);
    scene.reply(look.call_id, Answer::Snapshot(scene.snapshot(1).into()));
    assert_eq!(results(&scene.next().await.unwrap()), [(1, None)]);
}

#[tokio::test]
async fn a_follow_waits_out_overload_but_is_told_of_an_outage() {
    let mut scene = Scene::new("").await;
    scene.send(1, follow(1));
    for refusal in [Refusal::overloaded(), Refusal::unavailable("down")] {
        let look = scene.looked_at().await;
        scene.reply(look, Answer::Refusal(refusal.into()));
    }
    let response = scene.next().await.unwrap();
    assert_eq!(results(&response), [(1, Some("ERROR_UNAVAILABLE"))]);
}

#[tokio::test]
async fn a_refusal_from_before_the_player_sat_down_is_not_passed_on() {
    let mut scene = Scene::new("").await;
    scene.send(1, Request::FollowMine(FollowMine::default()));
    assert_eq!(results(&scene.next().await.unwrap()), [(1, None)]);
    scene.send(2, follow(1));
    let look = scene.looked_at().await;
    let notice = SeatNotice {
        player_id: scene.caller.player_id().0,
        table_id: 1,
        from_index: 0,
    };
    scene.engine_says(LinkResponse {
        notices: vec![notice],
        ..Default::default()
    });
    let refusal = Refusal::new(Reason::NotJoined, "not yet");
    scene.reply(look, Answer::Refusal(refusal.into()));
    scene.admit(1).await;
}

#[tokio::test]
async fn much_news_is_split_and_every_table_gets_its_turn() {
    let mut scene = Scene::new("").await;
    for table_id in 1..=5 {
        scene.send(0, follow(table_id));
        scene.admit(table_id).await;
    }
    scene.update((1..=5).map(|table_id| event(table_id, 0, 40_000)));
    let mut told = Vec::new();
    for count in [2, 2, 1] {
        let tables = scene.next().await.unwrap().tables;
        assert_eq!(tables.len(), count);
        told.extend(tables.iter().map(|table| table.table_id));
    }
    told.sort_unstable();
    assert_eq!(told, [1, 2, 3, 4, 5]);
}

#[tokio::test]
async fn requests_are_left_unread_while_too_many_are_unanswered() {
    let mut scene = Scene::new("").await;
    (0..MAX_UNANSWERED + 5).for_each(|_| scene.send(0, resign()));
    scene.asked().await;
    assert_eq!(scene.requests.len(), 5);
}

#[tokio::test]
async fn limits_refuse_one_request_or_one_session() {
    let mut scene = Scene::new("calls=2/1h,followed_tables=1,streams=1").await;
    (1..=3).for_each(|table_id| scene.send(table_id as u64, follow(table_id)));
    assert_eq!(
        results(&scene.next().await.unwrap()),
        [(2, Some("followed_tables")), (3, Some("calls"))]
    );
    let second = Session::open(scene.tables.clone(), scene.caller.clone());
    assert_eq!(second.err().unwrap().get("rule"), Some("streams"));
}

#[tokio::test]
async fn no_request_is_read_after_signing_out() {
    let mut scene = Scene::new("").await;
    scene.sessions.sign_out(&scene.caller).await.unwrap();
    scene.send(1, resign());
    let refusal = scene.next().await.unwrap_err();
    assert_eq!(refusal.reason, Reason::Authorization);
    assert_eq!(scene.requests.len(), 1);
}

#[tokio::test]
async fn a_lobby_that_stops_tells_the_client_to_come_back() {
    let mut scene = Scene::new("").await;
    scene.tables.shutdown.cancel();
    assert!(scene.next().await.unwrap_err().may_pass());
}
