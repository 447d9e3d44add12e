//! Spades: two partnerships bid for tricks, and spades are always trumps.

mod bot;
mod scoring;
mod stages;
mod view;

use croupier_rules::prelude::*;

use crate::cards::{Card, Cards, Listed, Trick, Voids};
use crate::is_default;
pub use scoring::Tally;
use stages::{Bidding, Playing, Scoring};
pub use view::View;

const TRUMPS: Cards = Cards::SPADES;
const TRICKS: u8 = 13;
/// The bid to take no trick at all.
const NIL: u8 = 0;
/// No game is longer, whatever its options.
const MAX_HANDS: u32 = 1000;

fn team_of(slot: Slot) -> usize {
    slot % 2
}

fn partner_of(slot: Slot) -> Slot {
    (slot + 2) % 4
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// The game ends once a team reaches this score, or falls as far below zero.
    pub target_score: Within<1, 1000>,
    /// The game ends after this many hands, whatever the scores.
    pub max_hands: Option<Within<1, MAX_HANDS>>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target_score: Within(500),
            max_hands: None,
        }
    }
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    /// For that slot alone.
    HandDealt {
        cards: Listed,
    },
    /// A `bid` of 0 is nil.
    BidMade {
        bid: u8,
    },
    CardPlayed {
        card: Card,
    },
    /// The event's slot took it.
    TrickTaken {
        trick: Trick,
    },
    /// `tallies` are for this hand, and `scores` and `bags` are the totals. All are by team.
    HandScored {
        tallies: [Tally; 2],
        scores: [i32; 2],
        bags: [u8; 2],
    },
}

/// Spades for two partnerships, with nil bids and bags.
// Arrays of four are by slot, and arrays of two by team.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Spades {
    target: u32,
    max_hands: u32,
    /// The hand's number, from 1.
    number: u32,
    dealer: Slot,
    scores: [i32; 2],
    bags: [u8; 2],
    hands: [Cards; 4],
    /// The cards that a slot has played in this hand.
    played: [Cards; 4],
    bids: [Option<u8>; 4],
    /// How many tricks a slot has taken in this hand.
    tricks: [u8; 4],
    #[serde(skip_serializing_if = "is_default")]
    voids: Voids,
    trick: Trick,
    #[serde(skip_serializing_if = "is_default")]
    last: Option<Trick>,
}

impl Spades {
    /// The game at the start of a hand with these cards, in which slot 0 bids and leads first.
    #[doc(hidden)]
    pub fn with_deal(mut self, hands: [Cards; 4]) -> Self {
        self.dealer = 2;
        self.begin_hand(hands);
        self
    }

    /// The deal moves on, and the slot after the dealer bids and leads first.
    fn begin_hand(&mut self, hands: [Cards; 4]) {
        let dealer = (self.dealer + 1) % 4;
        *self = Self {
            target: self.target,
            max_hands: self.max_hands,
            number: self.number + 1,
            dealer,
            scores: self.scores,
            bags: self.bags,
            hands,
            trick: Trick::led_by((dealer + 1) % 4),
            ..Self::default()
        };
    }

    /// Teams that are level play on, unless the last hand has been played.
    fn is_over(&self) -> bool {
        let has_crossed = |score: &i32| score.unsigned_abs() >= self.target;
        let is_decided = self.scores.iter().any(has_crossed) && self.scores[0] != self.scores[1];
        is_decided || self.number >= self.max_hands
    }
}

impl Game for Spades {
    const NAME: &str = "spades";
    const SLOTS: RangeInclusive<usize> = 4..=4;
    const EQUAL_SLOTS: bool = true;
    const STAGES: &[AnyStage<Self>] = &[stage(Bidding), stage(Playing), stage(Scoring)];
    const SEARCH: Search = Search {
        budget: 30_000,
        candidates: 8,
        ..Search::DEFAULT
    };

    type Options = Options;
    type View = View;
    type Event = Event;

    fn new(options: Options, slots: usize, rng: &mut Rng) -> Self {
        Self {
            target: options.target_score.0,
            max_hands: options.max_hands.map_or(MAX_HANDS, |hands| hands.0),
            dealer: rng.random_range(0..slots),
            ..Self::default()
        }
    }

    fn team(slot: Slot, _slots: usize) -> Option<usize> {
        Some(team_of(slot))
    }

    fn view(&self, viewer: Option<Slot>) -> View {
        View::of(self, viewer)
    }

    fn score(&self, slot: Slot) -> i64 {
        self.scores[team_of(slot)].into()
    }

    /// A hand takes four bids, 52 cards and a pause.
    fn move_bound(&self) -> u32 {
        (self.max_hands + 1) * 57
    }

    fn sample(view: &View, slot: Slot, rng: &mut Rng) -> Option<Self> {
        Some(bot::sample(view, slot, rng))
    }

    /// The lead over the rivals. Each bag counts as its share of the penalty to come.
    fn worth(&self, slot: Slot) -> f32 {
        let bag_cost = match self.is_over() {
            true => 0,
            false => scoring::BAG_PENALTY / i32::from(scoring::BAG_LIMIT),
        };
        let standing = |team: usize| self.scores[team] - bag_cost * i32::from(self.bags[team]);
        (standing(team_of(slot)) - standing(team_of(slot + 1))) as f32
    }
}
