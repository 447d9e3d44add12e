//! Offers of a draw. They are side moves, so either player makes them at any time, off the clock.

use croupier_rules::prelude::*;

use super::{Cause, Chess, Ending, Event, View, bot};

const OFFER: &str = "offer_draw";
const ACCEPT: &str = "accept_draw";
const DECLINE: &str = "decline_draw";
/// More offers than this between two of a player's moves would only pester the rival.
const MAX_OFFERS: u8 = 3;

pub struct Offers;

impl SideMoves<Chess> for Offers {
    const VERBS: &[&str] = &[OFFER, ACCEPT, DECLINE];
    type Move = &'static str;

    fn build(view: &View, ask: &mut Ask) -> Asked<&'static str> {
        let slot = ask.slot();
        let open = (Self::VERBS.iter().copied()).filter(|verb| why_not(view, slot, verb).is_none());
        let verb = ask.pick("verb", open);
        verb.because(|verb: String| why_not(view, slot, &verb))
    }

    fn apply(game: &mut Chess, slot: Slot, verb: &'static str, cx: &mut Context<Chess>) -> Next {
        match verb {
            OFFER => {
                cx.emit(slot, Event::DrawOffered {});
                game.draw_offer = Some(slot);
                game.offers[slot] += 1;
                Next::Stay
            }
            ACCEPT => {
                cx.emit(slot, Event::DrawAccepted {});
                game.end(Ending::drawn(Cause::Agreement), cx)
            }
            _ => {
                cx.emit(slot, Event::DrawDeclined {});
                game.draw_offer = None;
                Next::Stay
            }
        }
    }

    /// A bot answers every offer, and makes none.
    fn rate(view: &View, slot: Slot, verb: &&'static str) -> f32 {
        match *verb {
            ACCEPT if bot::wants_draw(&view.game, slot) => 2.0,
            DECLINE => 1.0,
            _ => 0.0,
        }
    }
}

fn why_not(view: &View, slot: Slot, verb: &str) -> Option<Reason> {
    let (rule, message) = match verb {
        OFFER if view.draw_offer.is_some() => {
            ("draw_already_offered", "a draw is on offer already")
        }
        OFFER if view.game.offers[slot] >= MAX_OFFERS => (
            "too_many_offers",
            "make a move before you offer a draw again",
        ),
        ACCEPT | DECLINE if view.draw_offer != Some(1 - slot) => {
            ("no_draw_offered", "your opponent has not offered a draw")
        }
        _ => return None,
    };
    Some(Reason::new(rule, message))
}
