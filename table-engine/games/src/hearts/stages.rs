use croupier_rules::prelude::*;

use super::{ALL_POINTS, Direction, Event, Hearts, NO_TRUMPS, View, bot, points_in};
use crate::cards::{self, Card, Cards, Listed, Trick, Voids};

/// The cards are dealt, and everybody passes three.
pub struct Passing;

impl Stage<Hearts> for Passing {
    const ID: &str = "passing";
    const NEXT: &[&str] = &[Playing::ID];
    const VERBS: &[&str] = &["pass"];
    type Move = Cards;

    fn enter(game: &mut Hearts, cx: &mut Context<Hearts>) -> Next {
        *game = Hearts {
            number: game.number + 1,
            hands: cards::deal(cx.rng),
            passed: Default::default(),
            points: [0; 4],
            voids: Voids::default(),
            trick: Trick::default(),
            last: None,
            ..*game
        };
        for (slot, cards) in game.hands.map(Listed).into_iter().enumerate() {
            cx.emit_secret(slot, Event::HandDealt { cards });
        }
        match game.direction() {
            Direction::None => Next::To(Playing::ID),
            _ => Next::Stay,
        }
    }

    fn awaits(_: &Hearts) -> Awaits {
        Awaits::Together(Slots::all(4))
    }

    fn build(view: &View, ask: &mut Ask) -> Asked<Cards> {
        ask.pick("verb", Self::VERBS)?;
        let cards = ask.several("cards", 3, view.hand.0.iter());
        cards.because(|card| view.why_not(card))
    }

    fn seal(view: &mut View, cards: Cards) -> Option<Event> {
        (view.hand.0, view.passed.0) = (view.hand.0 - cards, cards);
        Some(Event::CardsPassed { cards: view.passed })
    }

    fn apply(game: &mut Hearts, slot: Slot, cards: Cards, _: &mut Context<Hearts>) -> Next {
        game.passed[slot] = cards;
        Next::Stay
    }

    fn proceed(game: &mut Hearts, cx: &mut Context<Hearts>) -> Next {
        for slot in 0..4 {
            let cards = Listed(game.passed[game.direction().giver(slot)]);
            game.hands[slot] = (game.hands[slot] - game.passed[slot]) | cards.0;
            cx.emit_secret(slot, Event::CardsReceived { cards });
        }
        Next::To(Playing::ID)
    }

    fn rate(view: &View, _: Slot, cards: &Cards) -> f32 {
        bot::rate_kept(view.hand.0 - *cards)
    }
}

/// Thirteen tricks.
pub struct Playing;

impl Stage<Hearts> for Playing {
    const ID: &str = "playing";
    const NEXT: &[&str] = &[Scoring::ID];
    const VERBS: &[&str] = &["play"];
    type Move = Card;

    fn enter(game: &mut Hearts, _: &mut Context<Hearts>) -> Next {
        game.lead_two_of_clubs();
        Next::Stay
    }

    fn awaits(game: &Hearts) -> Awaits {
        Awaits::Turn(game.trick.next_slot())
    }

    fn build(view: &View, ask: &mut Ask) -> Asked<Card> {
        ask.pick("verb", Self::VERBS)?;
        let card = ask.pick("card", view.playable().iter());
        card.because(|card| view.why_not(card))
    }

    fn apply(game: &mut Hearts, slot: Slot, card: Card, cx: &mut Context<Hearts>) -> Next {
        cx.emit(slot, Event::CardPlayed { card });
        game.hands[slot] = game.hands[slot] - card;
        game.voids.note(&game.trick, card);
        game.trick.push(card);
        let trick = game.trick;
        if let Some(winner) = trick.taker(NO_TRUMPS) {
            let points = points_in(trick.cards());
            cx.emit(winner, Event::TrickTaken { trick, points });
            // The winner's lead is a new turn with a new clock, even if they played last.
            cx.end_turn();
            game.points[winner] += points;
            (game.last, game.trick) = (Some(trick), Trick::led_by(winner));
            if game.hands[winner].is_empty() {
                return Next::To(Scoring::ID);
            }
        }
        Next::Stay
    }

    fn rate(view: &View, _: Slot, card: &Card) -> f32 {
        bot::rate_card(view, *card)
    }
}

/// The hand's points go on the scores, and the players get a moment to see them.
pub struct Scoring;

impl Stage<Hearts> for Scoring {
    const ID: &str = "scoring";
    const NEXT: &[&str] = &[Passing::ID, FINISHED];
    type Move = ();

    fn enter(game: &mut Hearts, cx: &mut Context<Hearts>) -> Next {
        let moon = game.points.iter().position(|&taken| taken == ALL_POINTS);
        if moon.is_some() {
            game.points = game.points.map(|taken| ALL_POINTS - taken);
        }
        game.scores = std::array::from_fn(|slot| game.scores[slot] + game.points[slot]);
        let (points, scores) = (game.points, game.scores);
        let scored = Event::HandScored {
            points,
            scores,
            moon,
        };
        cx.emit(None, scored);
        Next::Stay
    }

    fn awaits(_: &Hearts) -> Awaits {
        Awaits::Pause
    }

    fn proceed(game: &mut Hearts, _: &mut Context<Hearts>) -> Next {
        let reached = game.scores.iter().any(|&score| score >= game.target);
        match reached || game.max_hands == Some(game.number) {
            true => Next::To(FINISHED),
            false => Next::To(Passing::ID),
        }
    }
}
