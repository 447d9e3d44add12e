//! What a hand of thirteen cards is good for.

use croupier_rules::prelude::*;

use crate::cards::{Card, Cards};
use crate::spades::{NIL, TRUMPS, View, partner_of};

const SIDE_SUITS: [Cards; 3] = [Cards::CLUBS, Cards::DIAMONDS, Cards::HEARTS];
/// Nil is the best bid for a hand with better odds than these.
const NIL_ODDS: f32 = 0.65;

pub fn rate_bid(view: &View, slot: Slot, bid: u8) -> f32 {
    match (bid, view.bids[partner_of(slot)]) {
        // Nobody would be left to cover either partner.
        (NIL, Some(NIL)) => -5.0,
        _ => -misfit(view.hand.0, bid),
    }
}

/// How far a bid is from what the hand is worth, in tricks. It is below zero for a sound nil.
pub fn misfit(hand: Cards, bid: u8) -> f32 {
    match bid {
        NIL => 6.0 * (NIL_ODDS - nil_odds(hand)),
        _ => (f32::from(bid) - expected_tricks(hand).max(1.0)).abs(),
    }
}

/// How many cards of its suit beat it: none for an ace.
fn depth(card: Card) -> usize {
    card.higher().len()
}

fn expected_tricks(hand: Cards) -> f32 {
    let trumps = hand & TRUMPS;
    // An honour wins if enough cards guard it until the higher ones have gone.
    let is_guarded = |card: &Card| depth(*card) < trumps.len().min(3);
    let honours = trumps.iter().filter(is_guarded).count();
    let long_trumps = trumps.len().saturating_sub(3);
    let spare_trumps = trumps.len() - honours - long_trumps;
    let ruffs = SIDE_SUITS.map(|suit| match (hand & suit).len() {
        0 => 1.6,
        1 => 0.9,
        2 => 0.3,
        _ => 0.0,
    });
    let side_tricks = (hand - TRUMPS).iter().map(|card| {
        // The longer the suit, the sooner a rival trumps it.
        match (depth(card), (hand & card.suit()).len()) {
            (0, ..=5) => 0.95,
            (0, _) | (1, 2..=4) => 0.7,
            (1, 5) => 0.4,
            (1, 1) | (2, 3..=4) => 0.25,
            _ => 0.0,
        }
    });
    0.9 * (honours + long_trumps) as f32
        + ruffs.iter().sum::<f32>().min(0.8 * spare_trumps as f32)
        + side_tricks.sum::<f32>()
}

/// The chance of taking no trick.
fn nil_odds(hand: Cards) -> f32 {
    let risk = |card: Card| match (TRUMPS.has(card), (hand & card.lower()).len()) {
        (true, 3..) => 0.75,
        // The partner must hold one of the higher trumps.
        (true, _) => 0.62_f32.powi(depth(card) as i32),
        // By the fourth round of a suit the card has been thrown away, or somebody trumps.
        (false, 3..) => 0.0,
        (false, guards) => 0.06 * f32::from(card.rank().saturating_sub([3, 6, 8][guards])),
    };
    hand.iter().map(|card| 1.0 - risk(card)).product()
}
