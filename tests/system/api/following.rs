//! Four clients finish Hearts in each way of following a table.

use futures_util::future::join_all;

use super::play::Play;
use crate::harness::{play_request::Request, *};

on_every_transport!(
    by_polling_events,
    by_polling_updates,
    by_pushed_events,
    by_pushed_updates,
    on_the_play_stream,
    a_whole_game_goes_through_the_stages_and_passes_in_order,
);

async fn finish(database: Database, play: impl AsyncFn(&Player, i64) -> Vec<Event>) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, table_of("hearts", r#"{"max_hands": 2}"#)).await;
    let seen = join_all(players.iter().map(|player| play(player, table_id))).await;
    for (player, events) in players.iter().zip(seen) {
        assert_played_through(&events);
        assert_eq!(of_type(&events, "card_played").len(), 2 * 52);
        assert_eq!(events, player.history(table_id).await);
    }
}

/// Keeps the events, and answers each decision once.
#[derive(Default)]
struct Follower {
    events: Vec<Event>,
    answered: u64,
}

impl Follower {
    fn take(&mut self, events: Vec<Event>, decision: Option<GameDecision>) -> Option<GameDecision> {
        self.events.extend(events);
        let decision = decision.filter(|decision| decision.decision_id > self.answered)?;
        self.answered = decision.decision_id;
        Some(decision)
    }

    fn is_done(&self) -> bool {
        self.events.last().is_some_and(croupier_client::ends_table)
    }
}

async fn poll(player: &Player, table_id: i64, ask: impl AsyncFn(u64) -> Page) -> Vec<Event> {
    let mut follower = Follower::default();
    while !follower.is_done() {
        let from_index = follower.events.len() as u64;
        let news = until_some("new events", async || {
            Some(ask(from_index).await).filter(|(events, _)| !events.is_empty())
        });
        let (events, decision) = news.await;
        if let Some(decision) = follower.take(events, decision) {
            player.answer(table_id, &decision).await;
        }
    }
    follower.events
}

type Page = (Vec<Event>, Option<GameDecision>);

async fn by_polling_events(database: Database) {
    finish(database, async |player, table_id| {
        poll(player, table_id, async |from_index| {
            let request = GetEventsRequest {
                table_id,
                from_index,
                ..Default::default()
            };
            let page = player.get_events(request).await.unwrap();
            (page.game_events, page.game_decision)
        })
        .await
    })
    .await;
}

async fn by_polling_updates(database: Database) {
    finish(database, async |player, table_id| {
        poll(player, table_id, async |from_index| {
            let request = GetUpdateRequest {
                table_id,
                from_index,
                ..Default::default()
            };
            let page = player.get_update(request).await.unwrap();
            assert_consistent(&page.game_state, &page.game_decision);
            (page.game_events, page.game_decision)
        })
        .await
    })
    .await;
}

/// A thin client is offered no card that its view does not show in its hand.
fn assert_consistent(state: &Option<GameState>, decision: &Option<GameDecision>) {
    let prompt = decision.as_ref().and_then(|open| open.prompt.as_ref());
    if let Some(question) = prompt.and_then(|prompt| prompt.question.as_ref()) {
        let hand = cards(&json(&state.as_ref().unwrap().view_json)["hand"]);
        assert!(question.options.iter().all(|card| hand.contains(card)));
    }
}

async fn by_pushed_events(database: Database) {
    finish(database, Player::play_out).await;
}

async fn by_pushed_updates(database: Database) {
    finish(database, async |player, table_id| {
        let mut stream = player.follow_updates(vec![cursor(table_id, 0)]).await;
        let mut follower = Follower::default();
        while let Some(update) = next(&mut stream).await {
            assert_consistent(&update.game_state, &update.game_decision);
            if let Some(decision) = follower.take(update.game_events, update.game_decision) {
                player.answer(table_id, &decision).await;
            }
        }
        follower.events
    })
    .await;
}

async fn on_the_play_stream(database: Database) {
    finish(database, async |player, table_id| {
        let mut play = Play::open(player).await;
        play.send(0, Some(Request::Follow(cursor(table_id, 0))));

        let (mut follower, mut sent, mut settled) = (Follower::default(), vec![0], Vec::new());
        while !follower.is_done() || settled.len() < sent.len() {
            let response = next(&mut play.responses).await.expect("Play stays open");
            for result in response.results {
                assert_eq!(result.error, None);
                settled.push(result.tag);
            }
            for table in response.tables {
                if let Some(decision) = follower.take(table.game_events, table.game_decision) {
                    let r#move = player.choose(table_id, &decision).await;
                    let decision_id = decision.decision_id;
                    sent.push(decision_id);
                    let turn = PlayerTurnRequest {
                        table_id,
                        r#move,
                        decision_id,
                        ..Default::default()
                    };
                    play.send(decision_id, Some(Request::Turn(turn)));
                }
            }
        }
        settled.sort_unstable();
        assert_eq!(settled, sent);
        drop(play.requests);
        assert_eq!(next(&mut play.responses).await, None);
        follower.events
    })
    .await;
}

async fn a_whole_game_goes_through_the_stages_and_passes_in_order(database: Database) {
    let server = serve(&database).start().await;
    let players = server.guests(4).await;
    let table_id = seat(&players, table_of("hearts", "")).await;
    let events = play_out(&players, table_id).await.remove(0);
    assert_played_through(&events);

    let hands = of_type(&events, "hand_scored");
    let mut scores = [0; 4];
    for hand in &hands {
        assert!(scores.iter().all(|&score| score < 100), "{scores:?}");
        let points: [u64; 4] =
            serde_json::from_value(json(&hand.data_json)["points"].take()).unwrap();
        assert!(matches!(points.iter().sum(), 26 | 78), "{points:?}");
        scores = std::array::from_fn(|slot| scores[slot] + points[slot]);
    }
    assert!(scores.iter().any(|&score| score >= 100), "{scores:?}");
    let places = scores.map(|own| 1 + scores.iter().filter(|&&other| other < own).count());
    assert_eq!(
        json(&events.last().unwrap().data_json)["places"],
        serde_json::json!(places)
    );

    let changes = of_type(&events, "stage_changed");
    let stages: Vec<_> = changes
        .iter()
        .map(|e| json(&e.data_json)["stage"].take())
        .collect();
    let mut expected = ["passing", "playing", "scoring"].repeat(hands.len());
    expected.push("finished");
    assert_eq!(stages, expected);

    let passing_hands = hands.len() - hands.len() / 4;
    assert_eq!(of_type(&events, "cards_passed").len(), 4 * passing_hands);
}
