//! What a player knows, and so what they may play.

use croupier_rules::prelude::*;

use super::{Spades, TRUMPS};
use crate::cards::{self, Card, Cards, Listed, Trick, Voids};

/// Arrays of four are by slot. Arrays of two are by team: slots 0 and 2, then slots 1 and 3.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct View {
    /// The viewer's own cards; empty for a spectator.
    pub hand: Listed,
    /// From 1.
    pub hand_number: u32,
    pub hand_sizes: [usize; 4],
    /// The slot after the dealer bids and leads first.
    pub dealer: Slot,
    /// Null until the slot has bid, and 0 for nil.
    pub bids: [Option<u8>; 4],
    /// Taken in this hand.
    pub tricks: [u8; 4],
    pub trick: Trick,
    /// The trick before, which `trick.leader` took.
    pub last_trick: Option<Trick>,
    pub spades_broken: bool,
    /// From the hands that have been scored.
    pub scores: [i32; 2],
    /// Since the team's last penalty.
    pub bags: [u8; 2],
    pub target_score: u32,
    // These are for the bots, and are not sent. Clients can work them out from the options and the events.
    #[serde(skip)]
    pub(super) played: [Cards; 4],
    #[serde(skip)]
    pub(super) voids: Voids,
    #[serde(skip)]
    pub(super) max_hands: u32,
}

impl View {
    pub(super) fn of(game: &Spades, viewer: Option<Slot>) -> Self {
        let has_trump = |cards: &Cards| !(*cards & TRUMPS).is_empty();
        Self {
            hand: Listed(viewer.map_or(Cards::NONE, |slot| game.hands[slot])),
            hand_number: game.number,
            hand_sizes: game.hands.map(Cards::len),
            dealer: game.dealer,
            bids: game.bids,
            tricks: game.tricks,
            trick: game.trick,
            last_trick: game.last,
            spades_broken: game.played.iter().any(has_trump),
            scores: game.scores,
            bags: game.bags,
            target_score: game.target,
            played: game.played,
            voids: game.voids,
            max_hands: game.max_hands,
        }
    }

    /// The cards that the other three hold between them.
    pub(super) fn unseen(&self) -> Cards {
        (self.played.iter()).fold(Cards::DECK - self.hand.0, |rest, &cards| rest - cards)
    }

    /// The cards that the viewer may play in their turn. A rule that the hand cannot obey is waived.
    pub(super) fn playable(&self) -> Cards {
        let obedient = match self.trick.led() {
            Some(led) => self.hand.0 & led.suit(),
            None if self.spades_broken => self.hand.0,
            None => self.hand.0 - TRUMPS,
        };
        match obedient.is_empty() {
            true => self.hand.0,
            false => obedient,
        }
    }

    /// Why a card is not among the playable ones.
    pub(super) fn why_not(&self, card: Card) -> Reason {
        match self.trick.led() {
            _ if !self.hand.0.has(card) => cards::not_held(card),
            Some(led) => cards::must_follow(led),
            None => Reason::new(
                "spades_not_broken",
                "you may not lead a spade until spades are broken",
            ),
        }
    }
}
