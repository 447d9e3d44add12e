//! Hearts: four players avoid taking hearts and the queen of spades.

mod bot;
mod scripts;
mod stages;
mod tutorial;
mod view;

use croupier_rules::prelude::*;
use croupier_rules::scripts::Scripts;

use crate::cards::Voids;
pub use crate::cards::{Card, Cards, Listed, Trick};
use crate::is_default;
use stages::{Passing, Playing, Scoring};
pub use view::{Direction, View};

/// The points in a hand.
const ALL_POINTS: u32 = 26;
const NO_TRUMPS: Cards = Cards::NONE;

/// The hearts and the queen of spades.
fn scoring_cards() -> Cards {
    Cards::HEARTS | Card::QUEEN_OF_SPADES
}

fn points_in(cards: Cards) -> u32 {
    (cards & Cards::HEARTS).len() as u32 + 13 * u32::from(cards.has(Card::QUEEN_OF_SPADES))
}

#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Options {
    /// The game ends after the hand in which somebody reaches this score.
    pub target_score: Within<1, 1000>,
    /// The game ends after this many hands, whatever the scores.
    pub max_hands: Option<Within<1, 1000>>,
    /// The queen of spades breaks hearts, as a heart does.
    pub queen_breaks_hearts: bool,
    /// A tutor leads a newcomer through the first hand.
    pub tutorial: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            target_score: Within(100),
            max_hands: None,
            queen_breaks_hearts: false,
            tutorial: false,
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
    /// For that slot alone.
    CardsPassed {
        cards: Listed,
    },
    /// For that slot alone.
    CardsReceived {
        cards: Listed,
    },
    CardPlayed {
        card: Card,
    },
    /// The event's slot took it.
    TrickTaken {
        trick: Trick,
        points: u32,
    },
    /// `points` are for this hand and `scores` the totals, by slot. `moon` took all 26.
    HandScored {
        points: [u32; 4],
        scores: [u32; 4],
        moon: Option<Slot>,
    },
}

/// Hearts for four, with a tutorial, hints and achievements.
// Arrays are by slot.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Hearts {
    target: u32,
    #[serde(skip_serializing_if = "is_default")]
    max_hands: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    queen_breaks: bool,
    /// The hand's number, from 1.
    number: u32,
    #[serde(skip_serializing_if = "is_default")]
    scores: [u32; 4],
    hands: [Cards; 4],
    #[serde(skip_serializing_if = "is_default")]
    passed: [Cards; 4],
    /// The points taken in this hand.
    #[serde(skip_serializing_if = "is_default")]
    points: [u32; 4],
    #[serde(skip_serializing_if = "is_default")]
    voids: Voids,
    trick: Trick,
    #[serde(skip_serializing_if = "is_default")]
    last: Option<Trick>,
}

impl Hearts {
    /// The game with these cards in place of those dealt for hand `number`, from 1.
    #[doc(hidden)]
    pub fn with_deal(mut self, number: u32, hands: [Cards; 4]) -> Self {
        (self.number, self.hands) = (number, hands);
        if self.direction() == Direction::None {
            self.lead_two_of_clubs();
        }
        self
    }

    fn lead_two_of_clubs(&mut self) {
        let holder = (0..4).find(|&slot| self.hands[slot].has(Card::TWO_OF_CLUBS));
        self.trick = Trick::led_by(holder.unwrap_or_default());
    }

    fn direction(&self) -> Direction {
        Direction::of_hand(self.number)
    }
}

impl Game for Hearts {
    const NAME: &str = "hearts";
    const SLOTS: RangeInclusive<usize> = 4..=4;
    const EQUAL_SLOTS: bool = true;
    const STAGES: &[AnyStage<Self>] = &[stage(Passing), stage(Playing), stage(Scoring)];
    const SEARCH: Search = Search {
        budget: 60_000,
        ..Search::DEFAULT
    };

    type Options = Options;
    type View = View;
    type Event = Event;

    fn new(options: Options, _slots: usize, _rng: &mut Rng) -> Self {
        Self {
            target: options.target_score.0,
            max_hands: options.max_hands.map(|hands| hands.0),
            queen_breaks: options.queen_breaks_hearts,
            ..Self::default()
        }
    }

    fn view(&self, viewer: Option<Slot>) -> View {
        View::of(self, viewer)
    }

    fn score(&self, slot: Slot) -> i64 {
        -i64::from(self.scores[slot])
    }

    /// Every hand adds at least 26 points, and takes 52 cards, a pass and a pause.
    fn move_bound(&self) -> u32 {
        (4 * self.target / ALL_POINTS + 2) * 54
    }

    fn scripts() -> Option<&'static Scripts<Self>> {
        Some(&scripts::SCRIPTS)
    }

    fn sample(view: &View, slot: Slot, rng: &mut Rng) -> Option<Self> {
        Some(bot::sample(view, slot, rng))
    }

    /// The lead over the average rival.
    fn worth(&self, slot: Slot) -> f32 {
        self.scores.iter().sum::<u32>() as f32 / 4.0 - self.scores[slot] as f32
    }
}
