//! What goes on around a game of Hearts: hints, achievements and the bots' remarks.

use std::sync::LazyLock;

use croupier_rules::Slot;
use croupier_rules::scripts::*;

use super::{ALL_POINTS, Hearts, NO_TRUMPS, Options, View, points_in, tutorial};
use crate::cards::{Card, Listed, Trick};

const QUEEN: Card = Card::QUEEN_OF_SPADES;

pub static SCRIPTS: LazyLock<Scripts<Hearts>> = LazyLock::new(|| {
    let wanted = |options: &Options| options.tutorial;
    let scripts = Scripts::<Hearts>::default()
        .notice("cards_passed", |view, _| queen_in(view.passed))
        .notice("cards_received", |view, _| queen_in(view.received))
        .notice("turn", turn)
        .notice("trick_taken", trick)
        .notice("hand_scored", hand)
        .tutorial(wanted, tutorial::DEAL, tutorial::script());
    remarks(achievements(hints(scripts)))
});

#[rustfmt::skip]
fn hints(scripts: Scripts<Hearts>) -> Scripts<Hearts> {
    scripts
        .watch("duck", event("trick_taken mine * needless"), expand("again"))
        .define("again", choose([
            (event("trick_taken mine * needless"), hint(
                "Twice now you have taken points while you held a lower card of the suit. \
                 Play under the best card in the trick, and somebody else takes it.",
            )),
            (event("hand_scored"), nothing()),
        ]))
        .when_refused_again(refused("must_follow_suit"), "While you hold a card of the suit that was led, you must play one.")
        .when_refused_again(refused("must_lead_two_of_clubs"), "You hold the two of clubs, and it opens every hand.")
        .when_refused_again(refused("hearts_not_broken"), "Lead another suit. Hearts may be led once one has been discarded.")
        .when_refused_again(refused("no_points_on_first_trick"), "For now, discard a card that is worth no points.")
        .when_refused_again(refused("* pass"), "Pass three different cards from your own hand.")
        .when_refused_again(refused("* play"), "Play one card from your own hand, such as QS or TD: rank, then suit.")
}

#[rustfmt::skip]
fn achievements(scripts: Scripts<Hearts>) -> Scripts<Hearts> {
    scripts
        .watch("win", event("table_finished * 1"), award("first_win"))
        .watch("moon", event("hand_scored * moon"), award("shot_the_moon"))
        .watch("spotless", event("hand_scored * spotless"), award("spotless_start"))
        .watch("gift", event("cards_received mine queen"), expand("taker"))
        .define("taker", choose([
            (event("trick_taken * queen giver"), award("return_to_sender")),
            (event("trick_taken * queen"), nothing()),
        ]))
}

#[rustfmt::skip]
fn remarks(scripts: Scripts<Hearts>) -> Scripts<Hearts> {
    scripts
        .remark("queen", event("trick_taken mine queen"), say("Ouch. Thirteen points."))
        .remark("moon", event("hand_scored * moon"), say("All of them, and on purpose!"))
}

fn queen_in(cards: Listed) -> Option<&'static str> {
    cards.0.has(QUEEN).then_some("queen")
}

fn turn(view: &View, _: Slot) -> Option<&'static str> {
    match view.trick.led() {
        Some(led) if (view.hand.0 & led.suit()).is_empty() => Some("void"),
        Some(_) => Some("follow"),
        None => view.last_trick.map(|_| "lead"),
    }
}

/// The words for a trick with points: first `queen` or `hearts`. Then `needless` if this slot took
/// it and could have ducked, or `giver` if the queen went to the player who passed to this slot.
fn trick(view: &View, slot: Slot) -> Option<&'static str> {
    let trick = view
        .last_trick
        .filter(|trick| points_in(trick.cards()) > 0)?;
    let to_giver = view.trick.leader == view.pass_direction.giver(slot);
    let needless = view.trick.leader == slot && could_have_ducked(view, trick);
    Some(match (trick.cards().has(QUEEN), needless) {
        (true, true) => "queen needless",
        (true, false) if to_giver => "queen giver",
        (true, false) => "queen",
        (false, true) => "hearts needless",
        (false, false) => "hearts",
    })
}

/// Whether the viewer, who followed suit and took the trick, still holds a card that would have lost.
fn could_have_ducked(view: &View, trick: Trick) -> bool {
    trick.winning(NO_TRUMPS).is_some_and(|(best, winner)| {
        let beaten = ((trick.cards() & best.suit()) - best).iter().max();
        let lowest_kept = (view.hand.0 & best.suit()).iter().min();
        winner != trick.leader && lowest_kept.is_some() && lowest_kept < beaten
    })
}

fn hand(view: &View, slot: Slot) -> Option<&'static str> {
    let somebody_shot = view.points.iter().sum::<u32>() > ALL_POINTS;
    if somebody_shot && view.points[slot] == 0 {
        return Some("moon");
    }
    (view.hand_number == 3 && view.scores[slot] == 0).then_some("spotless")
}
