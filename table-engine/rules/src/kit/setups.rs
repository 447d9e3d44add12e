//! Seats' setups: the game takes them, and keeps each from everybody else.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::outcome::Outcome;
use super::{Check, Failure, KitOf, ensure, secrets};
use crate::Rng;
use crate::context::to_json;
use crate::logic::Logic;

/// How many standard setups are drawn, since they may be random.
const STANDARD_DRAWS: usize = 4;

/// Checks the setups, and returns one for each slot to play a game with.
pub(super) fn check<L: Logic>(
    kit: &KitOf<L>,
    slots: usize,
    rng: &mut Rng,
) -> Result<Vec<String>, Failure> {
    let (logic, options) = (&kit.logic, &kit.options_json);
    if !logic.outline().has_setup || logic.check_options(options, slots).is_err() {
        return Ok(Vec::new());
    }
    let mut known = kit.setups.clone();
    known.extend((0..STANDARD_DRAWS).map(|_| logic.standard_setup(options, slots, rng)));
    known.sort();
    known.dedup();
    for json in &known {
        let verdict = logic.check_setup(options, slots, json);
        ensure(verdict.is_ok(), Check::Setups, || {
            format!("the setup {json} is refused: {}", verdict.unwrap_err())
        })?;
    }
    ensure(known.len() > 1, Check::Setups, || {
        "the kit has only the standard setup, so it cannot look for leaks: \
         give it `Kit::setups` in Rust or `kit.setups` in TypeScript"
            .into()
    })?;
    let setups: Vec<String> = (0..slots)
        .flat_map(|_| known.choose(rng).cloned())
        .collect();
    let luck = rng.random();
    let start = Outcome::start(kit, slots, &setups, luck)?;
    for slot in 0..slots {
        let mut varied = setups.clone();
        let others: Vec<&String> = known.iter().filter(|&json| *json != setups[slot]).collect();
        varied[slot] = (*others.choose(rng).expect("there are two setups")).clone();
        let other = Outcome::start(kit, slots, &varied, luck)?;
        for viewer in secrets::viewers(&start.game).filter(|&viewer| viewer != Some(slot)) {
            secrets::compare(&start, &other, viewer)?;
        }
        // Only the spectators' view is compared. A rival's may differ harmlessly, since their
        // shuffle draws its random numbers after this slot's.
        let [one, other] = [&start, &other].map(|game| to_json(&game.game.view(None)));
        ensure(kit.shows_setups || one == other, Check::Setups, || {
            format!(
                "everybody is shown the setup of slot {slot}; hide it, or allow that with \
                 `Kit::shows_setups` in Rust or `kit.showsSetups` in TypeScript:\n{one}\n{other}"
            )
        })?;
    }
    Ok(setups)
}
