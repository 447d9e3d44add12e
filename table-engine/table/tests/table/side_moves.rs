use croupier_proto::link::reply::Answer;
use croupier_proto::v1::BotLevel;
use croupier_proto::{PlayerId, Reason, link};
use serde_json::json;

use crate::room::*;

fn market() -> Room {
    Room::ordered(new_table("market", 3, ""))
}

/// People in the first slots, and bots in the others.
fn with_bots(people: i64, new: link::NewTable) -> Room {
    Room::open(link::NewTable {
        players: (1..=people).map(player).collect(),
        bots: vec![BotLevel::Simple.into(); new.slot_count as usize - people as usize],
        slots: (0..new.slot_count).collect(),
        ..new
    })
}

#[test]
fn a_trade_out_of_turn_touches_no_clock_and_leaves_the_decision_standing() {
    let mut room = market();
    let before = room.table.decision(0);
    room.pass(5_000);
    room.play(2, "offer 2 wood ore").unwrap();
    room.restart();
    let effects = room.play(3, "ACCEPT wood ore").unwrap();
    assert_eq!(effects.decisions_changed, 0b111);
    assert_eq!(
        room.view()["stocks"],
        json!([[1, 1, 1], [0, 2, 1], [2, 0, 1]])
    );
    let after = room.table.decision(0);
    assert_eq!(
        (after.decision_id, after.deadline),
        (before.decision_id, before.deadline)
    );
    room.apply(turn(1, "end", before.decision_id)).unwrap();
}

#[test]
fn a_side_move_is_checked_against_the_present_state() {
    let mut room = market();
    room.play(1, "offer 1 wood ore").unwrap();
    room.play(1, "offer 1 wool ore").unwrap();
    assert_eq!(rule(room.play(2, "accept wood ore")), "not_on_offer");
    room.leave(2).unwrap();
    assert_eq!(reason(room.play(2, "accept wool ore")), Reason::Sleeping);
}

#[test]
fn a_retry_makes_it_once_even_after_a_restart() {
    for (key, decision_id) in [(7, 0), (0, 1)] {
        let mut room = market();
        let offer = turn(1, "offer 1 wood ore", decision_id);
        let Answer::Moved(event) = room.apply_once(offer.clone(), key).unwrap().answer else {
            panic!("the offer is made");
        };
        room.play(2, "accept wood ore").unwrap();
        room.restart();
        let again = room.apply_once(offer, key).unwrap();
        assert_eq!(
            (again.answer, again.step),
            (Answer::MovedBefore(event.event_index), None)
        );
    }
}

#[test]
fn nobody_gets_the_answer_to_another_players_request() {
    let mut room = market();
    for (player_id, keys) in [(1, "offer 1 wood ore"), (2, "accept wood ore")] {
        let made = room.apply_once(turn(player_id, keys, 0), 7).unwrap();
        assert!(matches!(made.answer, Answer::Moved(_)), "{keys}");
    }
}

#[test]
fn a_player_out_of_turn_is_prompted_with_the_names_of_the_others() {
    let room = market();
    let decision = room.table.decision(1);
    let prompt = *decision.side_prompt.unwrap();
    assert_eq!(room.table.build_move(PlayerId(2), &[]), Ok(prompt.clone()));
    assert_eq!(
        (decision.decision_id, prompt.r#move),
        (0, vec!["offer".into()])
    );
    assert_eq!(
        prompt.question.unwrap().labels,
        [1, 3].map(|id| player(id).player_name)
    );
    assert_eq!((room.moves(2).len(), room.moves(1).len()), (12, 21));
}

#[test]
fn side_moves_cannot_flood_a_table_or_reach_its_move_bound() {
    let mut room = market();
    (0..50).for_each(|_| drop(room.play(2, "offer 0 wood ore").unwrap()));
    assert_eq!(
        rule(room.play(2, "offer 0 wood ore")),
        "too_many_side_moves"
    );
    room.play(1, "end").unwrap();
    room.play(2, "offer 0 wood ore").unwrap();
}

#[test]
fn a_bot_answers_an_offer_but_first_leaves_other_people_time() {
    for (people, wait) in [(1, 700), (2, 5_600)] {
        let mut room = with_bots(people, paced(700, new_table("market", 3, "")));
        room.play(1, "offer 2 wood ore").unwrap();
        room.restart();
        assert_eq!(room.next_due(), Some(START + wait));
        assert_eq!(types(&room.pass(wait)), ["moved"]);
        assert!(room.view()["offer"].is_null());
    }
}

#[test]
fn nobody_holds_the_bots_up_for_long() {
    let mut room = with_bots(2, paced(700, new_table("market", 3, "")));
    room.play(1, "offer 2 wood ore").unwrap();
    room.pass(5_000);
    room.leave(1).unwrap();
    room.wake(1).unwrap();
    assert_eq!(room.next_due(), Some(START + 5_600));
    (0..12).for_each(|_| drop(room.play(1, "offer 2 wood ore").unwrap()));
    assert_eq!(room.next_due(), Some(room.now + 700));
}

#[test]
fn a_bot_whose_turn_it_is_thinks_again_after_a_side_move() {
    let mut room = with_bots(1, new_table("market", 2, ""));
    room.play(1, "end").unwrap();
    let thought = answer(room.thinks().remove(0), 0);
    room.play(1, "offer 1 wood ore").unwrap();
    room.pass(0);
    assert_eq!(room.apply(thought).unwrap().step, None);
    room.play_out();
}

#[test]
fn any_teammate_guesses_before_the_bot_and_a_wrong_guess_ends_the_turn() {
    let mut room = Room::open(link::NewTable {
        players: vec![player(1), player(5)],
        bots: vec![BotLevel::Simple.into(); 4],
        slots: vec![0, 4, 1, 2, 3, 5],
        ..new_table("clues", 6, "")
    });
    room.play(1, "clue ship").unwrap();
    assert_eq!(room.next_due(), Some(START + 2_000));
    let own_view = room.table.views(START).1.remove(0).json;
    let key = own_view.parse::<serde_json::Value>().unwrap()["key"].take();
    let wrong = (0..6).find(|&word| key[word] == 1).unwrap();
    room.play(5, &format!("guess {wrong}")).unwrap();
    assert_eq!((room.stage(), room.thinks().len()), ("hinting".into(), 1));
    room.play_out();
}
