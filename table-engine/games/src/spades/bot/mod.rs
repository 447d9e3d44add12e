//! What the bots know of Spades: rules of thumb, and how to guess the hidden hands.

mod bidding;
mod playing;

use croupier_rules::prelude::*;

pub use bidding::rate_bid;
pub use playing::rate_card;

use super::{Spades, View};
use crate::cards::Cards;

/// To guess the hidden hands, the bot makes this many deals and keeps the one that fits the bids best.
const DEALS: usize = 4;

/// Deals the unseen cards to the others, minding their bids and the suits they have run out of.
pub fn sample(view: &View, slot: Slot, rng: &mut Rng) -> Spades {
    let mut known = [Cards::NONE; 4];
    known[slot] = view.hand.0;
    let misfit = |hands: &[Cards; 4]| -> f32 {
        let others = (0..4).filter(|&other| other != slot);
        let dealt = |other: Slot| hands[other] | view.played[other];
        let bids = others.filter_map(|other| Some((dealt(other), view.bids[other]?)));
        bids.map(|(hand, bid)| bidding::misfit(hand, bid).powi(2))
            .sum()
    };
    let deals = (0..DEALS).map(|_| view.voids.deal(view.unseen(), known, view.hand_sizes, rng));
    let weighed = deals.map(|hands| (misfit(&hands), hands));
    let best = weighed.min_by(|a, b| a.0.total_cmp(&b.0));
    Spades {
        target: view.target_score,
        max_hands: view.max_hands,
        number: view.hand_number,
        dealer: view.dealer,
        scores: view.scores,
        bags: view.bags,
        hands: best.map_or(known, |(_, hands)| hands),
        played: view.played,
        bids: view.bids,
        tricks: view.tricks,
        voids: view.voids,
        trick: view.trick,
        last: view.last_trick,
    }
}
