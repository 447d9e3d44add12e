//! The kinds of call into a game's JavaScript: to read a state, to look at a view, to build a move
//! and to take a step. Each makes sure that the runtime holds the right state or view first.

use croupier_rules::logic::MoveSet;
use croupier_rules::{Ask, Asked, Context, Next};
use rquickjs::{FromJs, Result, Value};

use crate::Module;
use crate::host::Stepping;
use crate::questions::Asking;
use crate::realm::{Entry, serving};
use crate::session::{Purpose, Session};
use crate::values::State;

impl Module {
    pub(crate) fn stage_has(&self, stage: usize, hook: &str) -> bool {
        self.0.stages[stage].hooks.contains(&hook)
    }

    /// Calls one of the game's functions with a state and a slot. `None` if the game has no such function.
    pub(crate) fn read<T: for<'js> FromJs<'js>>(
        &self,
        hook: &str,
        state: &State,
        of: usize,
    ) -> Option<T> {
        (self.0.description.has(hook)).then(|| self.must_read(hook, state, of))
    }

    pub(crate) fn must_read<T: for<'js> FromJs<'js>>(
        &self,
        hook: &str,
        state: &State,
        of: usize,
    ) -> T {
        self.run(Purpose::Read(state), |session| {
            session.hold(state)?;
            session.js.call(Entry::Call, (hook, of))
        })
    }

    /// Builds a move on the view that the runtime holds. The move stays in JavaScript, for the next
    /// call to use.
    pub(crate) fn build_in<'js>(
        &self,
        session: &Session<'_, 'js>,
        of: MoveSet,
        ask: &mut Ask,
        is_rated: bool,
    ) -> Result<Asked<Value<'js>>> {
        // Where every verb is always on offer, that question needs no JavaScript.
        let stage = &self.0.stages[of.stage];
        let is_fixed = !of.side && !stage.hooks.contains(&"when");
        let verb = match is_fixed.then(|| ask.pick("verb", &stage.verbs)).transpose() {
            Ok(verb) => verb.and_then(|verb| stage.verbs.iter().position(|it| it == verb)),
            Err(halt) => return Ok(Err(halt)),
        };
        let arguments = (index_of(of), ask.slot(), verb, is_rated);
        let (names, halt) = (&self.0.names, None);
        let mut asking = Asking { ask, names, halt };
        let built = serving(&mut asking, || session.js.call(Entry::Build, arguments));
        let Some(halt) = asking.halt else {
            return built.map(Ok);
        };
        match built.map_err(|_| session.js.ctx.catch()) {
            Err(thrown) if thrown.is_uncatchable_error() => Err(session.js.ctx.throw(thrown)),
            _ => Ok(Err(halt)),
        }
    }

    pub(crate) fn step_in(
        &self,
        session: &mut Session,
        state: &mut State,
        cx: &mut Context<State>,
        call: impl FnOnce(&Session) -> Result<Option<String>>,
    ) -> Result<Next> {
        let host = &mut Stepping::new(cx, &self.0.reserved_events);
        let to = session.change(state, |session| serving(host, || call(session)))?;
        Ok(to.map_or(Next::Stay, |id| Next::To(self.0.names.keep(&id))))
    }

    pub(crate) fn step(
        &self,
        hook: &str,
        stage: usize,
        state: &mut State,
        cx: &mut Context<State>,
    ) -> Next {
        if !self.stage_has(stage, hook) {
            return Next::Stay;
        }
        self.run(Purpose::Change(&state.clone()), |session| {
            self.step_in(session, state, cx, |it| {
                it.js.call(Entry::Step, (stage, hook))
            })
        })
    }
}

/// The position of these moves in `moveSets`, in `glue/entries.js`.
pub fn index_of(of: MoveSet) -> usize {
    2 * of.stage + usize::from(of.side)
}
