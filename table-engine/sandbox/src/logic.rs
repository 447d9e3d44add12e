//! A module as the automaton's [`Logic`]. What the game leaves out is answered without JavaScript.

use std::sync::OnceLock;

use croupier_rules::logic::{Choices, Logic, MoveSet, Outline, SavedJson, StageOutline, Weighing};
use croupier_rules::scripts::Book;
use croupier_rules::{
    Ask, Asked, Awaits, BadOption, Context, Event, Next, Rng, Schemas, Slot, Slots,
};
use rquickjs::Value;
use rquickjs::convert::List;

use crate::Module;
use crate::calls::index_of;
use crate::host;
use crate::json::{self, Form};
use crate::realm::{Entry, serving};
use crate::session::{Purpose, Session};
use crate::values::{Id, State, Viewpoint};
use crate::view::View;

const MOVE_BOUND: u32 = 10_000;
/// The schema of views and events allows anything, since TypeScript's types are gone by the time
/// that a module runs.
const ANY_JSON: &str = "{}";

/// Blank text stands for no options.
fn or_empty(options_json: &str) -> &str {
    Some(options_json.trim())
        .filter(|json| !json.is_empty())
        .unwrap_or("{}")
}

impl Logic for Module {
    type State = State;
    type View = View;

    fn outline(&self) -> Outline<'_> {
        let game = &self.0.description;
        Outline {
            name: &game.name,
            slots: game.slots.0..=game.slots.1,
            stage_count: self.0.stages.len(),
            version: game.version.unwrap_or(1),
            equal_slots: game.equal_slots,
            rated_after: game.rated_after,
            search: game.search(),
            undo: game.undo,
            on_timeout: game.on_timeout(),
            has_setup: game.setup.is_some(),
        }
    }

    fn stage(&self, stage: usize) -> StageOutline<'_> {
        let stage = &self.0.stages[stage];
        StageOutline {
            id: stage.id,
            next: &stage.next,
            verbs: &stage.verbs,
            side_verbs: &stage.side_verbs,
            time: stage.time,
        }
    }

    fn schemas(&self) -> Schemas {
        let game = &self.0.description;
        Schemas {
            options: game.options.get().into(),
            view: ANY_JSON.into(),
            event: ANY_JSON.into(),
            setup: game.setup.as_ref().map_or("", |it| it.get()).into(),
        }
    }

    fn team(&self, slot: Slot, slots: usize) -> Option<usize> {
        let game = &self.0.description;
        *(game.teams.get(slots.checked_sub(game.slots.0)?)?).get(slot)?
    }

    fn book(&self) -> Option<&Book> {
        self.0.book.as_ref()
    }

    fn check_options(&self, json: &str, slots: usize) -> Result<(), BadOption> {
        let json = or_empty(json);
        serde_json::from_str::<serde_json::Map<_, _>>(json)
            .map_err(|error| BadOption::new("", format_args!("not a JSON object: {error}")))?;
        let refused: Option<List<(String, String)>> = self.run(Purpose::Other, |session| {
            session.js.call(Entry::Call, ("checkOptions", json, slots))
        });
        refused.map_or(Ok(()), |List((name, why))| Err(BadOption::new(&name, why)))
    }

    fn is_tutorial(&self, json: &str, slots: usize) -> bool {
        self.book().is_some_and(|book| book.tutorial.is_some())
            && self.check_options(json, slots).is_ok()
            && self.run(Purpose::Other, |session| {
                (session.js).call(Entry::Call, ("isTutorial", or_empty(json), slots))
            })
    }

    fn check_setup(&self, json: &str, slots: usize, setup: &str) -> Result<(), String> {
        serde_json::from_str::<serde_json::Value>(setup).or(Err("it is not JSON"))?;
        let problem = self.run(Purpose::Other, |session| {
            let arguments = ("checkSetup", or_empty(json), slots, setup);
            let problem: Option<rquickjs::String> = session.js.call(Entry::Call, arguments)?;
            problem.map(|problem| problem.to_string_lossy()).transpose()
        });
        problem.map_or(Ok(()), Err)
    }

    fn standard_setup(&self, json: &str, slots: usize, rng: &mut Rng) -> String {
        self.run(Purpose::Other, |session| {
            let arguments = ("standardSetup", or_empty(json), slots);
            let setup = serving(rng, || session.js.call(Entry::Call, arguments))?;
            json::write(&setup, "setup", Form::Stored)
        })
    }

    fn new_state(
        &self,
        json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
    ) -> Result<State, BadOption> {
        self.check_options(json, slots)?;
        let state = self.run(Purpose::Other, |session| {
            let arguments = ("start", or_empty(json), slots, setups.to_vec());
            let state = serving(rng, || session.js.call(Entry::Call, arguments))?;
            json::write_raw(&state, "state", Form::Stored)
        });
        Ok(State::new(Id::new(), false, state))
    }

    fn upgrade(&self, saved: &mut SavedJson) -> serde_json::Result<bool> {
        if !self.0.description.has("upgrade") {
            return Ok(false);
        }
        let json = self.run(Purpose::Other, |session| {
            let arguments = ("upgrade", saved.version, &saved.stage, saved.state.get());
            let upgraded: Option<Value> = session.js.call(Entry::Call, arguments)?;
            (upgraded.map(|it| json::write(&it, "saved", Form::Stored))).transpose()
        });
        let Some(json) = json else {
            return Ok(false);
        };
        *saved = serde_json::from_str(&json)?;
        Ok(true)
    }

    fn view(&self, state: &State, viewer: Option<Slot>) -> View {
        View {
            module: self.clone(),
            point: Viewpoint {
                state: state.clone(),
                viewer,
                sealed: None,
            },
            written: OnceLock::new(),
        }
    }

    fn sample(&self, view: &View, slot: Slot, rng: &mut Rng) -> Option<State> {
        self.0.description.has("sample").then_some(())?;
        let state = self.look(view, |session| {
            let arguments = ("sample", slot, self.is_strict());
            let state = serving(rng, || session.js.call(Entry::Call, arguments))?;
            json::write_raw(&state, "the sample", Form::Stored)
        });
        Some(State::new(view.point.state.0.table, true, state))
    }

    fn score(&self, state: &State, slot: Slot) -> i64 {
        self.must_read("score", state, slot)
    }

    fn worth(&self, state: &State, slot: Slot) -> f32 {
        self.must_read::<f64>("worth", state, slot) as f32
    }

    fn is_out(&self, state: &State, slot: Slot) -> bool {
        self.read("isOut", state, slot).unwrap_or(false)
    }

    fn secret_team(&self, state: &State, slot: Slot) -> Option<usize> {
        self.read("secretTeam", state, slot)?
    }

    fn draws_on_timeout(&self, state: &State, slot: Slot) -> bool {
        self.read("drawsOnTimeout", state, slot).unwrap_or(false)
    }

    fn move_bound(&self, state: &State) -> u32 {
        let bound = self.read("moveBound", state, 0);
        (bound.or(self.0.description.move_bound)).unwrap_or(MOVE_BOUND)
    }

    fn payouts(&self, state: &State, places: &[u32], stake: i64) -> Option<Vec<i64>> {
        self.0.description.has("payouts").then_some(())?;
        self.run(Purpose::Read(state), |session| {
            session.hold(state)?;
            let arguments = ("payouts", places.to_vec(), stake as f64);
            let payouts: Option<Vec<Value>> = session.js.call(Entry::Call, arguments)?;
            (payouts.map(|all| all.iter().map(host::whole).collect())).transpose()
        })
    }

    fn notice(
        &self,
        view: impl FnOnce() -> View,
        slot: Slot,
        event_type: &str,
    ) -> Option<&'static str> {
        let noticed = &self.0.description.scripts.as_ref()?.notice;
        noticed.iter().find(|known| *known == event_type)?;
        let words: Option<String> = self.look(&view(), |session| {
            session.js.call(Entry::Call, ("notice", slot, event_type))
        });
        Some(self.0.names.keep(&words?))
    }

    fn enter(&self, stage: usize, state: &mut State, cx: &mut Context<State>) -> Next {
        self.step("enter", stage, state, cx)
    }

    fn proceed(&self, stage: usize, state: &mut State, cx: &mut Context<State>) -> Next {
        self.step("proceed", stage, state, cx)
    }

    fn awaits(&self, stage: usize, state: &State) -> Awaits {
        if let Some(&(_, awaits)) = state.0.awaits.get().filter(|known| known.0 == stage) {
            return awaits;
        }
        let awaits = self.run(Purpose::Read(state), |session| {
            session.hold(state)?;
            let awaited: Value = session.js.call(Entry::Awaits, (stage,))?;
            if awaited.is_number() {
                return host::slot(&awaited).map(Awaits::Turn);
            }
            Ok(match awaited.get::<Option<List<(bool, Vec<Slot>)>>>()? {
                Some(List((true, slots))) => Awaits::Together(Slots::from_iter(slots)),
                Some(List((false, slots))) => Awaits::Reaction(Slots::from_iter(slots)),
                None => Awaits::Pause,
            })
        });
        let _ = state.0.awaits.set((stage, awaits));
        awaits
    }

    fn invites(&self, stage: usize, state: &State) -> Slots {
        match self.stage_has(stage, "invites") {
            true => Slots::from_iter(self.must_read::<Vec<Slot>>("invites", state, stage)),
            false => Slots::default(),
        }
    }

    fn default_move(&self, stage: usize, view: &View, slot: Slot) -> Option<Vec<String>> {
        self.stage_has(stage, "defaultMove").then_some(())?;
        self.look(view, |it| {
            it.js.call(Entry::Call, ("defaultMove", stage, slot))
        })
    }

    fn build(&self, of: MoveSet, view: &View, ask: &mut Ask) -> Asked<()> {
        self.look(view, |it| Ok(self.build_in(it, of, ask, false)?.map(drop)))
    }

    fn apply(
        &self,
        of: MoveSet,
        state: &mut State,
        view: &View,
        ask: &mut Ask,
        cx: &mut Context<State>,
    ) -> Asked<Next> {
        self.run(Purpose::Change(&state.clone()), |session| {
            session.hold_view(&view.point)?;
            if let Err(halt) = self.build_in(session, of, ask, false)? {
                return Ok(Err(halt));
            }
            let apply = |session: &Session| session.js.call(Entry::Apply, (index_of(of),));
            self.step_in(session, state, cx, apply).map(Ok)
        })
    }

    fn weigh(&self, of: MoveSet, view: &View, weighing: Weighing) -> Choices {
        // Moves are compared by their text, together with their rating, which is the same for equal moves.
        let build = |ask: &mut Ask| {
            self.look(view, |session| {
                match self.build_in(session, of, ask, true)? {
                    Ok(rated) => {
                        let List((rating, text)): List<(f64, rquickjs::String)> = rated.get()?;
                        Ok(Ok((rating as f32, text.to_string_lossy()?)))
                    }
                    Err(halt) => Ok(Err(halt)),
                }
            })
        };
        weighing.run(build, |(rating, _)| *rating)
    }

    fn seal(&self, stage: usize, view: &mut View, ask: &mut Ask) -> Asked<Option<Event>> {
        if !self.stage_has(stage, "seal") {
            return Ok(None);
        }
        let (event, sealed) = self.look(view, |session| {
            let of = MoveSet { stage, side: false };
            if let Err(halt) = self.build_in(session, of, ask, false)? {
                return Ok(Err(halt));
            }
            let amended = session.amend_view(|session, copy| {
                let told: Option<List<(Value, Value)>> =
                    session.js.call(Entry::Call, ("seal", copy))?;
                let event = |List((name, data))| host::event(&name, &data, &self.0.reserved_events);
                told.map(event).transpose()
            });
            amended.map(Ok)
        })?;
        (view.point.sealed, view.written) = (Some(sealed), OnceLock::new());
        Ok(event)
    }

    fn evaluate(&self, stage: usize, view: &View, ask: &mut Ask, closely: bool) -> Option<f32> {
        self.stage_has(stage, "evaluate").then_some(())?;
        let of = MoveSet { stage, side: false };
        let value: Option<f64> = self.look(view, |session| {
            match self.build_in(session, of, ask, false)? {
                Ok(_) => session.js.call(Entry::Call, ("evaluate", closely)),
                Err(_) => Ok(None),
            }
        });
        value.map(|value| value as f32)
    }
}
