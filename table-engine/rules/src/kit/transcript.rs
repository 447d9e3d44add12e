//! A game as text.

use super::supervisor::Lines;
use crate::history::Step;
use crate::logic::Logic;
use crate::{Automaton, Awaits, Event, Match};

pub(super) const STAKE: i64 = 100;

pub(super) fn action(lines: &Lines, awaits: Awaits, action: &Step) {
    lines.push(match (action, awaits) {
        (Some((slot, keys)), _) => format!("slot {slot}: {}", keys.join(" ")),
        (None, Awaits::Pause) => "the pause ends".into(),
        (None, _) => "nobody reacts".into(),
    });
}

pub(super) fn events(lines: &Lines, events: &[Event]) {
    for event in events {
        let slot = event.slot.map_or(String::new(), |s| format!(" (slot {s})"));
        let mut line = format!("    {}{slot} {}", event.event_type, event.public_json);
        for (slot, json) in &event.secrets {
            line += &format!(", and for slot {slot} {json}");
        }
        lines.push(line);
    }
}

pub(super) fn views<L: Logic>(lines: &Lines, game: &Automaton<L>) {
    let (public, own) = game.views_json();
    lines.push(format!("public view: {public}"));
    for (slot, view) in own {
        lines.push(format!("view of slot {slot}: {view}"));
    }
}

pub(super) fn result<L: Logic>(lines: &Lines, game: &Automaton<L>) {
    let places = game.places(&[]);
    let payouts = game.payouts(&places, STAKE);
    lines.push(format!(
        "places {places:?}; stakes of {STAKE} pay {payouts:?}"
    ));
}
