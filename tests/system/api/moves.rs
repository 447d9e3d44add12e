//! Making, repeating and building moves.

use std::collections::BTreeSet;

use futures_util::future::join_all;

use crate::harness::*;

on_every_transport!(
    four_passes_at_one_instant_are_each_applied_once,
    a_resent_move_gets_its_first_answer_and_an_older_one_is_stale,
    keys_match_in_any_letter_case,
    building_and_listing_agree_and_change_nothing,
    following_suit_is_a_named_rule,
);

async fn four_passes_at_one_instant_are_each_applied_once(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let mut moves = Vec::new();
    for player in &players {
        let decision = player.decision(table_id).await;
        moves.push((
            player,
            player.choose(table_id, &decision).await,
            decision.decision_id,
        ));
    }
    // Each is sent twice, as an impatient client would.
    let calls = moves
        .iter()
        .chain(&moves)
        .map(|(player, keys, id)| player.turn(table_id, keys, *id));
    let answers: Vec<Event> = join_all(calls)
        .await
        .into_iter()
        .map(Result::unwrap)
        .collect();
    assert_eq!(answers[..4], answers[4..]);

    slot_to_play(&players[0], table_id).await;
    for (slot, (player, keys, _)) in moves.iter().enumerate() {
        let history = player.history(table_id).await;
        assert_eq!(history[answers[slot].event_index as usize], answers[slot]);
        assert_eq!(of_type(&history, "cards_passed").len(), 4);
        assert_eq!(of_type(&history, "cards_received").len(), 4);
        assert_eq!(of_type(&history, "stage_changed").len(), 2);
        let on_the_left = players[(slot + 1) % 4].hand(table_id).await;
        assert!(keys[1..].iter().all(|card| on_the_left.contains(card)));
    }
}

async fn a_resent_move_gets_its_first_answer_and_an_older_one_is_stale(database: Database) {
    let mut server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let leader = &players[pass_cards(&players, table_id).await];
    let lead = leader.decision(table_id).await.decision_id;
    let first = leader.turn(table_id, &["play", "2C"], lead).await.unwrap();
    assert_eq!(
        (&*first.event_type, &json(&first.data_json)["card"]),
        ("card_played", &"2C".into())
    );
    let before = leader.history(table_id).await;

    for is_restarted in [false, true] {
        if is_restarted {
            server.restart().await;
        }
        let leader = leader.at(&server.url());
        assert_eq!(
            leader.turn(table_id, &["play", "2C"], lead).await.unwrap(),
            first
        );
        refused(
            leader.turn(table_id, &["play", "3C"], lead).await,
            "ERROR_STALE_DECISION",
        );
        refused(
            leader.turn(table_id, &["play", "2C"], lead - 1).await,
            "ERROR_STALE_DECISION",
        );
        assert_eq!(leader.history(table_id).await, before);
    }
}

async fn keys_match_in_any_letter_case(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let leader = &players[pass_cards(&players, table_id).await];
    let lead = leader.decision(table_id).await.decision_id;
    let event = leader
        .turn(table_id, &["PLAY", " 2c "], lead)
        .await
        .unwrap();
    assert_eq!(json(&event.data_json)["card"], "2C");
    assert_eq!(
        leader.turn(table_id, &["play", "2C"], lead).await.unwrap(),
        event
    );
}

async fn building_and_listing_agree_and_change_nothing(database: Database) {
    let server = serve(&database).start().await;
    let (players, table_id) = four_at_hearts(&server).await;
    let player = &players[0];
    let (before, hand) = (player.history(table_id).await, player.hand(table_id).await);

    let prompt = player.build_move(table_id, &[""; 0]).await.unwrap();
    assert_eq!(
        Some(&prompt),
        player.decision(table_id).await.prompt.as_ref()
    );
    assert_eq!(prompt.r#move, ["pass"]);
    let question = prompt.question.unwrap();
    assert_eq!((question.count, question.last), (3, true));
    assert_eq!(
        BTreeSet::from_iter(&question.options),
        BTreeSet::from_iter(&hand)
    );

    let all = player.list_moves(table_id, 0).await.unwrap();
    let distinct: BTreeSet<_> = all
        .moves
        .iter()
        .map(|m| BTreeSet::from_iter(&m.keys))
        .collect();
    assert_eq!(
        (all.moves.len(), distinct.len(), all.truncated),
        (286, 286, false)
    );
    for (limit, truncated) in [(10, true), (286, false)] {
        let some = player.list_moves(table_id, limit).await.unwrap();
        assert_eq!(
            (some.moves.len() as u32, some.truncated),
            (limit, truncated)
        );
    }
    for listed in all.moves.iter().step_by(40) {
        assert_eq!(
            player
                .build_move(table_id, &listed.keys)
                .await
                .unwrap()
                .question,
            None
        );
    }
    let twice = ["pass", &hand[0], &hand[0], &hand[1]];
    refused(
        player.build_move(table_id, &twice).await,
        "ERROR_ILLEGAL_MOVE",
    );
    refused(player.turn(table_id, &twice, 0).await, "ERROR_ILLEGAL_MOVE");
    assert_eq!(player.history(table_id).await, before);
}

async fn following_suit_is_a_named_rule(database: Database) {
    let server = serve(&database).start().await;
    let (player, table_id, discard) = with_a_club_to_follow(&server).await;
    let refusal = refused(
        player.turn(table_id, &["play", &discard], 0).await,
        "ERROR_ILLEGAL_MOVE",
    );
    assert_eq!(refusal.get("rule"), Some("must_follow_suit"));
    assert!(refusal.message.contains("clubs"), "{refusal}");
}

/// Deals until the second to play holds a club and a diamond, and gives the diamond.
pub async fn with_a_club_to_follow(server: &Process) -> (Player, i64, String) {
    loop {
        let (mut players, table_id) = four_at_hearts(server).await;
        let leader = pass_cards(&players, table_id).await;
        players[leader].make_a_move(table_id).await;
        let second = players.swap_remove((leader + 1) % 4);
        let hand = second.hand(table_id).await;
        let of_suit = |suit: char| hand.iter().find(|card| card.ends_with(suit));
        if let (Some(_), Some(diamond)) = (of_suit('C'), of_suit('D')) {
            return (second, table_id, diamond.clone());
        }
    }
}
