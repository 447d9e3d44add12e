//! What a player knows, and so what they may play.

use croupier_rules::prelude::*;

use super::{Hearts, scoring_cards};
use crate::cards::{self, Card, Cards, Listed, Trick, Voids};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Left,
    Right,
    Across,
    None,
}

impl Direction {
    pub(super) fn of_hand(number: u32) -> Self {
        [Self::None, Self::Left, Self::Right, Self::Across][number as usize % 4]
    }

    pub(super) fn receiver(self, giver: Slot) -> Slot {
        (giver + [1, 3, 2, 0][self as usize]) % 4
    }

    pub(super) fn giver(self, receiver: Slot) -> Slot {
        (receiver + 4 - self.receiver(0)) % 4
    }
}

/// Arrays of numbers are by slot.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct View {
    /// The viewer's own cards; empty for a spectator.
    pub hand: Listed,
    /// The cards that the viewer has passed in this hand.
    pub passed: Listed,
    /// The cards that the viewer was passed in this hand.
    pub received: Listed,
    pub pass_direction: Direction,
    /// From 1.
    pub hand_number: u32,
    pub hand_sizes: [usize; 4],
    pub trick: Trick,
    /// The trick before, which `trick.leader` took.
    pub last_trick: Option<Trick>,
    pub hearts_broken: bool,
    /// Taken in this hand.
    pub points: [u32; 4],
    /// From the hands that have been scored.
    pub scores: [u32; 4],
    pub target_score: u32,
    // These are for the bots, and are not sent. Clients can work them out from the options and the events.
    #[serde(skip)]
    pub played: Cards,
    #[serde(skip)]
    pub(super) voids: Voids,
    #[serde(skip)]
    pub(super) max_hands: Option<u32>,
    #[serde(skip)]
    pub(super) queen_breaks: bool,
}

/// What narrows the choice of a card.
enum Rule {
    LeadTwoOfClubs,
    HeartsNotBroken,
    FollowSuit(Card),
    NoPointsOnFirstTrick,
}

impl View {
    pub(super) fn of(game: &Hearts, viewer: Option<Slot>) -> Self {
        let own = |cards: &[Cards; 4], slot: Option<Slot>| {
            Listed(slot.map_or(Cards::NONE, |slot| cards[slot]))
        };
        let giver = viewer.map(|slot| game.direction().giver(slot));
        let played = game.hands.iter().fold(Cards::DECK, |rest, &h| rest - h);
        let breakers = match game.queen_breaks {
            true => scoring_cards(),
            false => Cards::HEARTS,
        };
        Self {
            hand: own(&game.hands, viewer),
            passed: own(&game.passed, viewer),
            received: own(&game.passed, giver),
            pass_direction: game.direction(),
            hand_number: game.number,
            hand_sizes: game.hands.map(Cards::len),
            trick: game.trick,
            last_trick: game.last,
            hearts_broken: !(played & breakers).is_empty(),
            points: game.points,
            scores: game.scores,
            target_score: game.target,
            played,
            voids: game.voids,
            max_hands: game.max_hands,
            queen_breaks: game.queen_breaks,
        }
    }

    /// The cards that the viewer may play in their turn.
    pub fn playable(&self) -> Cards {
        self.restriction().map_or(self.hand.0, |(cards, _)| cards)
    }

    /// The rule that narrows the choice now, with the cards that obey it. A rule that no card in
    /// the hand can obey is waived.
    fn restriction(&self) -> Option<(Cards, Rule)> {
        let obeying = |allowed: Cards, rule| {
            let cards = self.hand.0 & allowed;
            (!cards.is_empty()).then_some((cards, rule))
        };
        let first_trick = self.last_trick.is_none();
        match self.trick.led() {
            None if first_trick => obeying(Card::TWO_OF_CLUBS.into(), Rule::LeadTwoOfClubs),
            None if self.hearts_broken => None,
            None => obeying(Cards::DECK - Cards::HEARTS, Rule::HeartsNotBroken),
            Some(led) => obeying(led.suit(), Rule::FollowSuit(led)).or_else(|| {
                obeying(Cards::DECK - scoring_cards(), Rule::NoPointsOnFirstTrick)
                    .filter(|_| first_trick)
            }),
        }
    }

    pub(super) fn why_not(&self, card: Card) -> Option<Reason> {
        if !self.hand.0.has(card) {
            return Some(cards::not_held(card));
        }
        Some(match self.restriction()?.1 {
            Rule::LeadTwoOfClubs => {
                Reason::new("must_lead_two_of_clubs", "you must lead the two of clubs")
            }
            Rule::HeartsNotBroken => Reason::new(
                "hearts_not_broken",
                "you may not lead a heart until hearts are broken",
            ),
            Rule::FollowSuit(led) => cards::must_follow(led),
            Rule::NoPointsOnFirstTrick => Reason::new(
                "no_points_on_first_trick",
                "you may not play a heart or the queen of spades on the first trick",
            ),
        })
    }
}
