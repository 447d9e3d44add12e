//! The start of a game: its setups, its first state and its first stage.

use super::Automaton;
use crate::logic::Logic;
use crate::{BadOption, Context, Event, Rng};

impl<L: Logic> Automaton<L> {
    /// A new game. `setups` are by slot, and one that is blank or missing is the standard one.
    pub(crate) fn begin(
        logic: &L,
        options_json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Self, BadOption> {
        let mut all = Vec::new();
        if logic.outline().has_setup {
            logic.check_options(options_json, slots)?;
            for slot in 0..slots {
                all.push(match setups.get(slot).filter(|json| !json.is_empty()) {
                    None => logic.standard_setup(options_json, slots, rng),
                    // The rules may have changed since the player sat down. The reason is left out,
                    // since it could reveal the setup.
                    Some(json) if logic.check_setup(options_json, slots, json).is_err() => {
                        let problem = format_args!("they refuse the setup of slot {slot}");
                        return Err(BadOption::new("", problem));
                    }
                    Some(json) => json.clone(),
                });
            }
        }
        let game = logic.new_state(options_json, slots, &all, rng)?;
        Ok(Self::enter_first(logic.clone(), game, slots, rng, events))
    }

    pub(crate) fn enter_first(
        logic: L,
        game: L::State,
        slots: usize,
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Self {
        let mut automaton = Self::new(logic, game, slots, Some(0));
        let cx = &mut Context::new(rng, Some(events));
        let next = automaton.enter(0, cx);
        automaton.go(next, cx);
        automaton
    }
}
