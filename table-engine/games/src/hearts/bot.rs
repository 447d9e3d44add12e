//! What the bots know of Hearts: rules of thumb, and how to guess the hidden hands.

use croupier_rules::prelude::*;

use super::{Hearts, NO_TRUMPS, View, points_in};
use crate::cards::{Card, Cards};

const QUEEN: Card = Card::QUEEN_OF_SPADES;

/// How safe a hand is: low cards guard high ones, and short suits give discards.
pub fn rate_kept(hand: Cards) -> f32 {
    let low_spades = ((hand & Cards::SPADES) - QUEEN - QUEEN.higher()).len();
    let unguarded = [1.0, 1.0, 0.9, 0.6, 0.25, 0.1][low_spades.min(5)];
    let danger = |card: Card| {
        let guards = (hand & card.lower()).len();
        let exposure = (f32::from(card.rank()) - 2.0 * guards as f32).max(0.0);
        match card {
            QUEEN => 30.0 * unguarded,
            _ if QUEEN.higher().has(card) => 20.0 * unguarded,
            _ if Cards::SPADES.has(card) => -2.0,
            _ if Cards::HEARTS.has(card) => 1.2 * exposure,
            _ => exposure + 2.0,
        }
    };
    -hand.iter().map(danger).sum::<f32>()
}

/// Lead low, duck as high as possible, and shed danger when void.
pub fn rate_card(view: &View, card: Card) -> f32 {
    let hand = view.hand.0;
    let unseen = Cards::DECK - view.played - hand;
    let above = (unseen & card.higher()).len() as f32;
    let below = (unseen & card.suit()).len() as f32 - above;
    let rank = f32::from(card.rank());
    let draws_queen = unseen.has(QUEEN) && QUEEN.higher().has(card);
    let Some((winning, _)) = view.trick.winning(NO_TRUMPS) else {
        let spade = Cards::SPADES.has(card);
        let length = (hand & card.suit()).len() as f32;
        return match card {
            QUEEN if below > 0.0 || above == 0.0 => -100.0,
            _ if draws_queen => -50.0,
            _ if above + below == 0.0 => -30.0,
            _ if spade && hand.has(QUEEN) => -12.0,
            _ if spade && unseen.has(QUEEN) && (hand & QUEEN.higher()).is_empty() => 1.0,
            _ => -20.0 * below / (above + below) - 0.5 * length,
        };
    };
    if !winning.suit().has(card) {
        let guards = (hand & card.lower()).len() as f32;
        return match card {
            QUEEN => 100.0,
            _ if draws_queen => 50.0 + rank,
            _ => below - 1.5 * guards + 0.1 * rank + f32::from(Cards::HEARTS.has(card)),
        };
    }
    let is_last = view.trick.size() == 3;
    let harmless = view.last_trick.is_none() || is_last && points_in(view.trick.cards()) == 0;
    match card {
        QUEEN if card < winning => 100.0,
        QUEEN => -100.0,
        _ if harmless => rank,
        _ if card < winning => 20.0 + rank,
        _ if draws_queen && !is_last => -50.0,
        _ if is_last || above == 0.0 || !unseen.has(QUEEN) && unseen.len() > 27 => rank - 13.0,
        _ => -rank,
    }
}

/// Deals the unseen cards to the others, minding the cards passed and the suits they have run out of.
pub fn sample(view: &View, slot: Slot, rng: &mut Rng) -> Hearts {
    let (mut hands, mut passed) = ([Cards::NONE; 4], [Cards::NONE; 4]);
    hands[view.pass_direction.receiver(slot)] = view.passed.0 - view.played;
    hands[slot] = view.hand.0;
    passed[slot] = view.passed.0;
    passed[view.pass_direction.giver(slot)] = view.received.0;

    let unseen = Cards::DECK - view.played - view.hand.0 - view.passed.0;
    let hands = view.voids.deal(unseen, hands, view.hand_sizes, rng);
    Hearts {
        target: view.target_score,
        max_hands: view.max_hands,
        queen_breaks: view.queen_breaks,
        number: view.hand_number,
        scores: view.scores,
        hands,
        passed,
        points: view.points,
        voids: view.voids,
        trick: view.trick,
        last: view.last_trick,
    }
}
