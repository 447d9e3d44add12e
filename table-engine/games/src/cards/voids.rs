//! What the play so far tells of the hidden hands, and guesses at them that agree with it.

use croupier_rules::prelude::*;

use super::{Card, Cards, Trick};

/// By slot, the suits that it is known to lack, a bit for each.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Voids([u8; 4]);

impl Voids {
    /// Learns from a card that is about to be played to `trick`.
    pub fn note(&mut self, trick: &Trick, card: Card) {
        if let Some(led) = trick.led().filter(|led| !led.suit().has(card)) {
            self.0[trick.next_slot()] |= 1 << led.suit_index();
        }
    }

    /// Whether the slot has failed to follow this card's suit.
    pub fn lacks(self, slot: Slot, card: Card) -> bool {
        self.0[slot] >> card.suit_index() & 1 == 1
    }

    /// Fills `hands` up to `sizes` with the `unseen` cards, and gives nobody a suit that they lack.
    pub fn deal(
        self,
        unseen: Cards,
        mut hands: [Cards; 4],
        sizes: [usize; 4],
        rng: &mut Rng,
    ) -> [Cards; 4] {
        let mut room: [usize; 4] = std::array::from_fn(|slot| sizes[slot] - hands[slot].len());
        let mut left = [0; 4];
        let mut cards: Vec<Card> = unseen.iter().collect();
        cards.iter().for_each(|card| left[card.suit_index()] += 1);
        cards.shuffle(rng);
        for card in cards {
            left[card.suit_index()] -= 1;
            let mut odds: [usize; 4] =
                std::array::from_fn(|slot| room[slot] * usize::from(!self.lacks(slot, card)));
            loop {
                let mut lot = rng.random_range(0..odds.iter().sum::<usize>());
                let mut holder = 0;
                while lot >= odds[holder] {
                    (lot, holder) = (lot - odds[holder], holder + 1);
                }
                room[holder] -= 1;
                if self.can_be_dealt(left, room) {
                    hands[holder] = hands[holder] | card;
                    break;
                }
                room[holder] += 1;
                odds[holder] = 0;
            }
        }
        hands
    }

    /// Whether the cards that are `left` can still be dealt. By Hall's theorem they can if each set
    /// of suits fits into the hands that may hold any of them.
    fn can_be_dealt(self, left: [usize; 4], room: [usize; 4]) -> bool {
        let fits = |suits: u8| {
            let cards = (0..4).filter(|suit| suits >> suit & 1 == 1);
            let takers = (0..4).filter(|&slot| suits & !self.0[slot] != 0);
            cards.map(|suit| left[suit]).sum::<usize>() <= takers.map(|slot| room[slot]).sum()
        };
        let any_void = self.0.iter().fold(0, |all, void| all | void);
        (1..16).filter(|suits| suits & !any_void == 0).all(fits)
    }
}
