use croupier_rules::prelude::*;

use super::scoring::{BAG_LIMIT, Tally};
use super::{Event, NIL, Spades, TRICKS, TRUMPS, View, bot, partner_of};
use crate::cards::{self, Card, Listed, Trick};

/// The cards are dealt, and each player in turn says how many tricks they will take.
pub struct Bidding;

impl Stage<Spades> for Bidding {
    const ID: &str = "bidding";
    const NEXT: &[&str] = &[Playing::ID];
    const VERBS: &[&str] = &["bid"];
    type Move = u8;

    fn enter(game: &mut Spades, cx: &mut Context<Spades>) -> Next {
        game.begin_hand(cards::deal(cx.rng));
        for (slot, cards) in game.hands.map(Listed).into_iter().enumerate() {
            cx.emit_secret(slot, Event::HandDealt { cards });
        }
        Next::Stay
    }

    fn awaits(game: &Spades) -> Awaits {
        Awaits::Turn((game.dealer + 1 + game.bids.iter().flatten().count()) % 4)
    }

    fn build(_: &View, ask: &mut Ask) -> Asked<u8> {
        ask.pick("verb", Self::VERBS)?;
        let label = |&bid: &u8| match bid {
            NIL => "Nil".to_owned(),
            _ => bid.to_string(),
        };
        ask.labelled(label).pick("tricks", NIL..=TRICKS)
    }

    fn apply(game: &mut Spades, slot: Slot, bid: u8, cx: &mut Context<Spades>) -> Next {
        cx.emit(slot, Event::BidMade { bid });
        game.bids[slot] = Some(bid);
        match slot == game.dealer {
            true => Next::To(Playing::ID),
            false => Next::Stay,
        }
    }

    fn rate(view: &View, slot: Slot, bid: &u8) -> f32 {
        bot::rate_bid(view, slot, *bid)
    }
}

/// Thirteen tricks.
pub struct Playing;

impl Stage<Spades> for Playing {
    const ID: &str = "playing";
    const NEXT: &[&str] = &[Scoring::ID];
    const VERBS: &[&str] = &["play"];
    type Move = Card;

    fn awaits(game: &Spades) -> Awaits {
        Awaits::Turn(game.trick.next_slot())
    }

    fn build(view: &View, ask: &mut Ask) -> Asked<Card> {
        ask.pick("verb", Self::VERBS)?;
        let card = ask.pick("card", view.playable().iter());
        card.because(|card| Some(view.why_not(card)))
    }

    fn apply(game: &mut Spades, slot: Slot, card: Card, cx: &mut Context<Spades>) -> Next {
        cx.emit(slot, Event::CardPlayed { card });
        game.hands[slot] = game.hands[slot] - card;
        game.played[slot] = game.played[slot] | card;
        game.voids.note(&game.trick, card);
        game.trick.push(card);
        let trick = game.trick;
        let Some(taker) = trick.taker(TRUMPS) else {
            return Next::Stay;
        };
        cx.emit(taker, Event::TrickTaken { trick });
        // The taker's lead is a new turn with a new clock, even if they played last.
        cx.end_turn();
        game.tricks[taker] += 1;
        (game.last, game.trick) = (Some(trick), Trick::led_by(taker));
        match game.hands[taker].is_empty() {
            true => Next::To(Scoring::ID),
            false => Next::Stay,
        }
    }

    fn rate(view: &View, slot: Slot, card: &Card) -> f32 {
        bot::rate_card(view, slot, *card)
    }
}

/// The hand is scored, and the players get a moment to see the result.
pub struct Scoring;

impl Stage<Spades> for Scoring {
    const ID: &str = "scoring";
    const NEXT: &[&str] = &[Bidding::ID, FINISHED];
    type Move = ();

    fn enter(game: &mut Spades, cx: &mut Context<Spades>) -> Next {
        let result = |slot: Slot| (game.bids[slot].unwrap_or(NIL), game.tricks[slot]);
        let tallies =
            [0, 1].map(|team| Tally::of([team, partner_of(team)].map(result), game.bags[team]));
        for (team, tally) in tallies.iter().enumerate() {
            game.scores[team] += tally.points;
            game.bags[team] = (game.bags[team] + tally.bags) % BAG_LIMIT;
        }
        let (scores, bags) = (game.scores, game.bags);
        let scored = Event::HandScored {
            tallies,
            scores,
            bags,
        };
        cx.emit(None, scored);
        Next::Stay
    }

    fn awaits(_: &Spades) -> Awaits {
        Awaits::Pause
    }

    fn proceed(game: &mut Spades, _: &mut Context<Spades>) -> Next {
        match game.is_over() {
            true => Next::To(FINISHED),
            false => Next::To(Bidding::ID),
        }
    }
}
