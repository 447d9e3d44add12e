//! Which card to play. A player first decides whether they want the trick.

use croupier_rules::prelude::*;

use crate::cards::{Card, Cards};
use crate::spades::{NIL, TRUMPS, View, partner_of};

pub fn rate_card(view: &View, slot: Slot, card: Card) -> f32 {
    let play = Play::new(view, slot, card);
    let is_nil_alive = |slot: Slot| view.bids[slot] == Some(NIL) && view.tricks[slot] == 0;
    let partner = partner_of(slot);
    let is_partner_at_risk = !view.trick.has_played(partner) || play.winner == Some(partner);
    let rival_needs = tricks_needed(view, (slot + 1) % 4);
    // Rivals who can afford to lose at most one more trick can still be made to miss their contract.
    let may_set = rival_needs > 0 && view.hand_sizes[slot] <= rival_needs + 1;
    if is_nil_alive(slot) {
        play.to_lose()
    } else if is_nil_alive(partner) && is_partner_at_risk {
        play.to_cover()
    } else if play.winner.is_some_and(is_nil_alive) {
        play.to_lose()
    } else if tricks_needed(view, slot) > 0 || may_set {
        play.to_win()
    } else {
        play.to_lose()
    }
}

/// What the slot's team still lacks for its contract.
fn tricks_needed(view: &View, slot: Slot) -> usize {
    let (mut contract, mut taken) = (0, 0);
    for member in [slot, partner_of(slot)] {
        if let Some(bid @ 1..) = view.bids[member] {
            (contract, taken) = (contract + bid, taken + view.tricks[member]);
        }
    }
    contract.saturating_sub(taken).into()
}

/// A card that a slot thinks of playing.
struct Play<'a> {
    view: &'a View,
    slot: Slot,
    card: Card,
    rank: f32,
    unseen: Cards,
    /// Who has the trick so far, and with which card. Neither is set for a lead.
    winner: Option<Slot>,
    best: Option<Card>,
}

impl<'a> Play<'a> {
    fn new(view: &'a View, slot: Slot, card: Card) -> Self {
        let (best, winner) = view.trick.winning(TRUMPS).unzip();
        Self {
            view,
            slot,
            card,
            rank: card.rank().into(),
            unseen: view.unseen(),
            winner,
            best,
        }
    }

    fn to_win(&self) -> f32 {
        let Some(best) = self.best else {
            return self.lead_to_win();
        };
        let is_partners = self.winner == Some(partner_of(self.slot)) && self.holds(best);
        match self.beats(best) && !is_partners {
            true if self.holds(self.card) => 40.0 - self.rank,
            // Third hand plays high, and second hand low.
            true if self.view.trick.size() == 2 => 10.0 + self.rank,
            _ => -self.value(),
        }
    }

    fn lead_to_win(&self) -> f32 {
        let partner_trumps = self.may_trump(partner_of(self.slot), self.card);
        let length = (self.view.hand.0 & self.card.suit()).len() as f32;
        match (self.holds(self.card), TRUMPS.has(self.card)) {
            (true, false) => 30.0 + length,
            (true, true) => 20.0,
            _ if partner_trumps => 15.0 - self.rank,
            _ => -self.value() - 2.0 * length,
        }
    }

    /// Plays the most dangerous card that does not take the trick.
    fn to_lose(&self) -> f32 {
        match self.best {
            Some(best) if !self.beats(best) => 20.0 + self.value(),
            Some(_) if self.view.trick.size() == 3 => self.rank,
            Some(_) => -self.value(),
            None if (self.unseen & self.card.higher()).is_empty() => -20.0,
            None => -((self.unseen & self.card.lower()).len() as f32),
        }
    }

    /// Takes the trick high, so that a partner who bid nil can play under it.
    fn to_cover(&self) -> f32 {
        let has_partner_played = self.view.trick.has_played(partner_of(self.slot));
        match self.best {
            Some(best) if !self.beats(best) => -self.value(),
            Some(_) if has_partner_played || self.is_ruff(self.card) => 40.0 - self.rank,
            Some(_) => 20.0 + self.rank,
            None if self.view.voids.lacks(partner_of(self.slot), self.card) => 5.0,
            None => -((self.unseen & self.card.higher()).len() as f32),
        }
    }

    /// What the card would be worth in a later trick.
    fn value(&self) -> f32 {
        self.rank + 13.0 * f32::from(TRUMPS.has(self.card))
    }

    fn beats(&self, best: Card) -> bool {
        best.higher().has(self.card) || TRUMPS.has(self.card) && !TRUMPS.has(best)
    }

    fn is_ruff(&self, card: Card) -> bool {
        TRUMPS.has(card) && self.view.trick.led().is_some_and(|led| !TRUMPS.has(led))
    }

    /// Whether `card`, at the head of the trick, is likely to stay there against the rivals to come.
    fn holds(&self, card: Card) -> bool {
        let led = self.view.trick.led().unwrap_or(card);
        let is_top = self.is_ruff(card) || (self.unseen & card.higher()).is_empty();
        let rivals = [1, 3].map(|step| (self.slot + step) % 4).into_iter();
        let mut to_come = rivals.filter(|&rival| !self.view.trick.has_played(rival));
        to_come.all(|rival| is_top && !self.may_trump(rival, led))
    }

    /// Whether the slot is out of the suit `led`, and may have a trump for it.
    fn may_trump(&self, slot: Slot, led: Card) -> bool {
        let voids = self.view.voids;
        let is_out = voids.lacks(slot, led) || (self.unseen & led.suit()).is_empty();
        let trump = (self.unseen & TRUMPS).iter().next();
        is_out && !TRUMPS.has(led) && trump.is_some_and(|trump| !voids.lacks(slot, trump))
    }
}
