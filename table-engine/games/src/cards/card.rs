use std::borrow::Cow;
use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

use croupier_rules::prelude::*;
use schemars::{Schema, SchemaGenerator, json_schema};
use serde::{Deserializer, Serializer, de::Error};

/// Every card's key, by suit and then by rank.
const KEYS: &str = "2C3C4C5C6C7C8C9CTCJCQCKCAC2D3D4D5D6D7D8D9DTDJDQDKDAD\
                    2H3H4H5H6H7H8H9HTHJHQHKHAH2S3S4S5S6S7S8S9STSJSQSKSAS";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Card(u8);

impl Card {
    pub const TWO_OF_CLUBS: Self = Self(0);
    pub const QUEEN_OF_SPADES: Self = Self(49);

    /// From 0 for a two to 12 for an ace.
    pub fn rank(self) -> u8 {
        self.0 % 13
    }

    /// All the cards of its suit.
    pub fn suit(self) -> Cards {
        Cards(Cards::CLUBS.0 << (self.0 - self.rank()))
    }

    /// The cards of its suit that beat it.
    pub fn higher(self) -> Cards {
        self.suit() & Cards(!1 << self.0)
    }

    /// The cards of its suit that it beats.
    pub fn lower(self) -> Cards {
        self.suit() - self.higher() - self
    }

    /// From 0 for clubs to 3 for spades.
    pub fn suit_index(self) -> usize {
        usize::from(self.0 / 13)
    }

    pub fn suit_name(self) -> &'static str {
        ["clubs", "diamonds", "hearts", "spades"][self.suit_index()]
    }

    fn key(self) -> &'static str {
        &KEYS[usize::from(self.0) * 2..][..2]
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.key())
    }
}

impl FromStr for Card {
    type Err = &'static str;

    fn from_str(key: &str) -> Result<Self, Self::Err> {
        let mut deck = Cards::DECK.iter();
        let card = deck.find(|card| card.key().eq_ignore_ascii_case(key));
        card.ok_or("not a card")
    }
}

impl Serialize for Card {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.key())
    }
}

impl<'de> Deserialize<'de> for Card {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let key = String::deserialize(deserializer)?;
        key.parse().map_err(D::Error::custom)
    }
}

impl JsonSchema for Card {
    fn schema_name() -> Cow<'static, str> {
        "Card".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string", "pattern": "^[2-9TJQKA][CDHS]$"})
    }
}

/// A set of cards. It is stored as a number, a bit for each card; clients get a [`Listed`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cards(u64);

impl Cards {
    pub const NONE: Self = Self(0);
    pub const DECK: Self = Self((1 << 52) - 1);
    pub const CLUBS: Self = Self((1 << 13) - 1);
    pub const DIAMONDS: Self = Self(Self::CLUBS.0 << 13);
    pub const HEARTS: Self = Self(Self::CLUBS.0 << 26);
    pub const SPADES: Self = Self(Self::CLUBS.0 << 39);

    pub fn has(self, card: Card) -> bool {
        self.0 >> card.0 & 1 == 1
    }

    pub fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// By suit, then by rank.
    pub fn iter(self) -> impl Iterator<Item = Card> {
        crate::bits(self.0).map(|bit| Card(bit as u8))
    }
}

impl From<Card> for Cards {
    fn from(card: Card) -> Self {
        Self(1 << card.0)
    }
}

impl FromIterator<Card> for Cards {
    fn from_iter<I: IntoIterator<Item = Card>>(cards: I) -> Self {
        cards.into_iter().fold(Self::NONE, |set, card| set | card)
    }
}

impl<T: Into<Cards>> BitOr<T> for Cards {
    type Output = Self;

    fn bitor(self, other: T) -> Self {
        Self(self.0 | other.into().0)
    }
}

impl<T: Into<Cards>> Sub<T> for Cards {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        Self(self.0 & !other.into().0)
    }
}

impl BitAnd for Cards {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Cards, sorted by suit and then by rank.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, JsonSchema)]
#[schemars(rename = "Cards")]
pub struct Listed(#[schemars(with = "Vec<Card>")] pub Cards);

impl Serialize for Listed {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter())
    }
}
