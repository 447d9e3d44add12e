use croupier_rules::prelude::*;
use serde::{Deserializer, Serializer, de::Error};

use super::{Card, Cards};

/// The cards on the table.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trick {
    /// The slot that led, or is to lead.
    pub leader: Slot,
    /// In the order played, clockwise from the leader.
    #[serde(serialize_with = "write_cards", deserialize_with = "read_cards")]
    #[schemars(with = "Vec<Card>")]
    cards: [Option<Card>; 4],
}

impl Trick {
    pub fn led_by(leader: Slot) -> Self {
        let cards = [None; 4];
        Self { leader, cards }
    }

    pub fn led(&self) -> Option<Card> {
        self.cards[0]
    }

    pub fn size(&self) -> usize {
        self.cards.iter().flatten().count()
    }

    pub fn cards(&self) -> Cards {
        self.cards.into_iter().flatten().collect()
    }

    pub fn next_slot(&self) -> Slot {
        (self.leader + self.size()) % 4
    }

    /// Whether the slot has put a card on it.
    pub fn has_played(&self, slot: Slot) -> bool {
        (slot + 4 - self.leader) % 4 < self.size()
    }

    /// Who takes it, once all four have played.
    pub fn taker(&self, trumps: Cards) -> Option<Slot> {
        self.cards[3]?;
        self.winning(trumps).map(|(_, slot)| slot)
    }

    pub fn push(&mut self, card: Card) {
        self.cards[self.size()] = Some(card);
    }

    /// The highest of the `trumps`, or else the highest card of the suit led, and who played it.
    pub fn winning(&self, trumps: Cards) -> Option<(Card, Slot)> {
        let suit = match (self.cards() & trumps).is_empty() {
            true => self.led()?.suit(),
            false => trumps,
        };
        let played = self.cards.into_iter().flatten().zip(self.leader..);
        let (card, seat) = played.filter(|(card, _)| suit.has(*card)).max()?;
        Some((card, seat % 4))
    }
}

fn write_cards<S: Serializer>(cards: &[Option<Card>; 4], to: S) -> Result<S::Ok, S::Error> {
    to.collect_seq(cards.iter().flatten())
}

fn read_cards<'de, D: Deserializer<'de>>(from: D) -> Result<[Option<Card>; 4], D::Error> {
    match Vec::<Card>::deserialize(from)? {
        cards if cards.len() > 4 => Err(D::Error::invalid_length(cards.len(), &"a trick")),
        cards => Ok(std::array::from_fn(|index| cards.get(index).copied())),
    }
}
