//! Looks for leaks by varying what is hidden and comparing what viewers get. The view defines what
//! a viewer may know: if two games give them the same view, all else that they receive must be the
//! same too.

use rand::RngExt;

use super::outcome::Outcome;
use super::{Check, Failure, KitOf, ensure};
use crate::context::to_json;
use crate::history::Step;
use crate::logic::Logic;
use crate::{Automaton, Event, Match, Rng, Slot};

/// How many more states are tried for each move that can be undone.
const UNDO_SAMPLES: usize = 16;

pub(super) fn viewers<L: Logic>(game: &Automaton<L>) -> impl Iterator<Item = Option<Slot>> {
    (0..game.slots).map(Some).chain([None])
}

fn name(viewer: Option<Slot>) -> String {
    viewer.map_or("a spectator".into(), |slot| format!("slot {slot}"))
}

fn seen(events: &[Event], viewer: Option<Slot>) -> Vec<(&str, Option<Slot>, &str)> {
    let seen = events.iter();
    seen.map(|e| (e.event_type.as_str(), e.slot, e.data_for(viewer)))
        .collect()
}

/// Checks the position `before`, and the step from it to `after`.
pub(super) fn check_step<L: Logic>(
    kit: &KitOf<L>,
    before: &Automaton<L>,
    action: &Step,
    luck: u64,
    after: &Outcome<L>,
    rng: &mut Rng,
) -> Result<(), Failure> {
    if let Some(other) = Outcome::unnoted(before, action, rng.random()) {
        check_luck(after, &other)?;
    }
    check_undo(kit, before, action, after, rng)?;
    for slot in 0..before.slots {
        for game in variants(kit, &before.game, slot, rng)? {
            let mut other = before.clone();
            (other.game, other.history) = (game, None);
            for viewer in [Some(slot), None] {
                let (own, varied) = (
                    kit.logic.view(&before.game, viewer),
                    kit.logic.view(&other.game, viewer),
                );
                let (json, varied_json) = (to_json(&own), to_json(&varied));
                ensure(own == varied && json == varied_json, Check::Secrets, || {
                    let (who, both) = (name(viewer), [json, varied_json].join("\n"));
                    format!(
                        "the view of {who} shows what is hidden from slot {slot}, or else `sample` \
                         or `vary` changed what that slot knows:\n{both}"
                    )
                })?;
            }
            let same = (other.awaits(), other.invites()) == (before.awaits(), before.invites());
            ensure(same, Check::Secrets, || {
                format!("who is awaited or invited changes with what is hidden from slot {slot}")
            })?;
            let still_legal =
                |(slot, keys): &(_, Vec<_>)| other.moves_of(*slot).validate(keys).is_ok();
            if other.sealed.iter().all(still_legal)
                && let Some(other) = Outcome::unnoted(&other, action, luck)
            {
                compare(after, &other, Some(slot))?;
                compare(after, &other, None)?;
            }
        }
    }
    Ok(())
}

/// Looks for a move that calls `allow_undo` although it shows a secret, if only seldom.
fn check_undo<L: Logic>(
    kit: &KitOf<L>,
    before: &Automaton<L>,
    action: &Step,
    after: &Outcome<L>,
    rng: &mut Rng,
) -> Result<(), Failure> {
    let (Some((slot, _)), Some(_)) = (action, &after.game.history) else {
        return Ok(());
    };
    let seen = after.game.view(Some(*slot));
    for _ in 0..UNDO_SAMPLES {
        let drawn = rng.get_word_pos();
        for game in variants(kit, &before.game, *slot, rng)? {
            let other = Automaton::new(kit.logic.clone(), game, before.slots, before.stage);
            let other = Outcome::unnoted(&other, action, 0);
            let is_same = other.is_some_and(|other| other.game.view(Some(*slot)) == seen);
            ensure(is_same, Check::Undo, || {
                format!(
                    "the move shows slot {slot} a secret, yet can be undone: do not allow its undo"
                )
            })?;
        }
        if rng.get_word_pos() == drawn {
            break;
        }
    }
    Ok(())
}

/// Looks for leaks between two outcomes that differ by chance alone, as two deals do.
pub(super) fn check_luck<L: Logic>(one: &Outcome<L>, other: &Outcome<L>) -> Result<(), Failure> {
    if one.game.stage == other.game.stage && to_json(&one.game.game) == to_json(&other.game.game) {
        return Ok(());
    }
    viewers(&one.game).try_for_each(|viewer| compare(one, other, viewer))
}

/// Two sealed moves of one slot must look alike to everybody else.
pub(super) fn check_sealed<L: Logic>(
    game: &Automaton<L>,
    one: &Step,
    other: &Step,
) -> Result<(), Failure> {
    let record = |action| {
        Some(
            Outcome::of(game, action, 0)?
                .events
                .swap_remove(0)
                .event_type,
        )
    };
    let (one, other) = (record(one), record(other));
    ensure(one == other, Check::Secrets, || {
        format!("the event's type gives a sealed move away: {one:?} or {other:?}")
    })
}

fn variants<L: Logic>(
    kit: &KitOf<L>,
    game: &L::State,
    slot: Slot,
    rng: &mut Rng,
) -> Result<Vec<L::State>, Failure> {
    let view = kit.logic.view(game, Some(slot));
    let mut variants = Vec::from_iter(kit.logic.sample(&view, slot, rng));
    let is_whole = || to_json(&view) == to_json(game);
    let can_tell = !kit.logic.outline().undo || !variants.is_empty() || is_whole();
    ensure(can_tell, Check::Undo, || {
        "the state holds more than the view, so no move can be undone: write the game's `sample`"
            .into()
    })?;
    if let Some(vary) = &kit.vary {
        let mut varied = game.clone();
        vary(&mut varied, slot, rng);
        variants.push(varied);
    }
    let checkable = !variants.is_empty() || is_whole();
    ensure(checkable, Check::Secrets, || {
        "the state holds more than the view, and the kit cannot change it to look for leaks: \
         write the game's `sample`, or else `Kit::vary` in Rust or `kit.vary` in TypeScript"
            .into()
    })?;
    Ok(variants)
}

pub(super) fn compare<L: Logic>(
    one: &Outcome<L>,
    other: &Outcome<L>,
    viewer: Option<Slot>,
) -> Result<(), Failure> {
    if one.game.view(viewer) != other.game.view(viewer) {
        return Ok(());
    }
    let [one, other] =
        [one, other].map(|o| (o.game.stage(), o.game.awaits(), seen(&o.events, viewer)));
    ensure(one == other, Check::Secrets, || {
        let (who, both) = (name(viewer), format!("{one:?}\n{other:?}"));
        format!(
            "{who} is told more than their view holds. Two games give them the same view, but \
             differ in the stage, the awaited slots or the events, as shown below. Hide that \
             difference, or put it in the view:\n{both}"
        )
    })
}
