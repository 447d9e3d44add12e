//! Gives each call its module's runtime, holding the right state and view, and with no trace of
//! another table.

use std::cell::RefCell;

use croupier_rules::Slot;
use rquickjs::{IntoJs, Result, Value};

use crate::Fault;
use crate::json::{self, Form};
use crate::realm::{Entries, Entry, Realm};
use crate::values::{Id, State, Viewpoint};

thread_local! {
    /// This thread's runtimes, with the most recently used at the end. A call takes its runtime
    /// out, so that a fault drops it.
    static RUNTIMES: RefCell<Vec<Runtime>> = const { RefCell::new(Vec::new()) };
}

struct Runtime {
    module: Id,
    realm: Box<Realm>,
    held: Held,
}

/// What JavaScript holds from earlier calls.
#[derive(Default)]
struct Held {
    /// The table whose calls have run since the last reset.
    table: Option<Id>,
    /// One of those calls has changed a state.
    has_changed: bool,
    state: Option<Id>,
    /// The state is exactly as its JSON gives it. After a move, two of its parts may be the same object.
    is_pristine: bool,
    /// The viewer of the state whose view is held.
    viewer: Option<Option<Slot>>,
}

/// What a call is about to do.
#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Something that concerns no table yet.
    Other,
    Read(&'a State),
    Change(&'a State),
}

pub struct Session<'a, 'js> {
    pub js: &'a Entries<'a, 'js>,
    held: &'a mut Held,
    is_strict: bool,
}

/// Frees this thread's runtime of a module. Another thread's lasts until that thread ends.
pub fn forget(module: Id) {
    let _ = RUNTIMES.try_with(|all| all.borrow_mut().retain(|it| it.module != module));
}

pub fn run<T>(
    (module, source_map, is_strict): (Id, &str, bool),
    start: impl FnOnce() -> std::result::Result<Realm, Fault>,
    purpose: Purpose,
    work: impl for<'js> FnOnce(&mut Session<'_, 'js>) -> Result<T>,
) -> std::result::Result<T, Fault> {
    let kept = RUNTIMES.with_borrow_mut(|all| {
        let at = all.iter().rposition(|it| it.module == module)?;
        Some(all.remove(at))
    });
    let (mut realm, mut held) = match kept {
        Some(Runtime { realm, held, .. }) => (realm, held),
        None => (Box::new(start()?), Held::default()),
    };
    let (table, is_real_change) = match purpose {
        Purpose::Other => (Id::new(), false),
        Purpose::Read(state) => (state.0.table, false),
        Purpose::Change(state) => (state.0.table, !state.0.is_imagined),
    };
    // The heap is reset for another table, and also between two moves of one table. Otherwise a
    // game could play differently on a quiet server than on a busy one.
    if held.table.is_some_and(|it| it != table) || is_real_change && held.has_changed {
        realm.reset();
        held = Held::default();
    }
    held.table = Some(table);
    let answer = realm.enter(source_map, is_strict, |js| {
        let held = &mut held;
        work(&mut Session {
            js,
            held,
            is_strict,
        })
    });
    let answer = answer.map_err(|fault| match is_strict {
        true => fault.explain_freezing(),
        false => fault,
    })?;
    RUNTIMES.with_borrow_mut(|all| {
        all.push(Runtime {
            module,
            realm,
            held,
        })
    });
    Ok(answer)
}

impl<'js> Session<'_, 'js> {
    fn parse(&mut self, state: &State, is_frozen: bool) -> Result<()> {
        let parsed = self.js.ctx.json_parse(state.0.json.get())?;
        (self.held.state, self.held.viewer) = (Some(state.0.id), None);
        self.held.is_pristine = !is_frozen;
        self.js.call(Entry::Hold, (parsed, is_frozen))
    }

    pub fn hold(&mut self, state: &State) -> Result<()> {
        match self.held.state == Some(state.0.id) {
            true => Ok(()),
            false => self.parse(state, self.is_strict),
        }
    }

    pub fn hold_view(&mut self, view: &Viewpoint) -> Result<()> {
        if let Some(sealed) = &view.sealed {
            self.held.viewer = None;
            let parsed = self.js.ctx.json_parse(&**sealed)?;
            return self.js.call(Entry::HoldView, (parsed, self.is_strict));
        }
        self.hold(&view.state)?;
        if self.held.viewer.replace(view.viewer) == Some(view.viewer) {
            return Ok(());
        }
        let viewer = match view.viewer {
            Some(slot) => slot.into_js(&self.js.ctx)?,
            None => Value::new_null(self.js.ctx.clone()),
        };
        self.js.call(Entry::Look, (viewer, self.is_strict))
    }

    /// Lets `amend` change a copy of the view that is held, and gives all of that as JSON.
    pub fn amend_view<T>(
        &mut self,
        amend: impl FnOnce(&Self, Value<'js>) -> Result<T>,
    ) -> Result<(T, String)> {
        let write = |this: &Self| json::write(&this.js.call(Entry::View, ())?, "view", Form::Shown);
        self.held.viewer = None;
        let answer = amend(self, self.js.ctx.json_parse(write(self)?)?)?;
        Ok((answer, write(self)?))
    }

    /// Lets `change` change the state, and puts the outcome in its place.
    pub fn change<T>(
        &mut self,
        state: &mut State,
        change: impl FnOnce(&Self) -> Result<T>,
    ) -> Result<T> {
        if self.held.state != Some(state.0.id) || !self.held.is_pristine {
            self.parse(state, false)?;
        }
        let answer = change(self)?;
        let json = json::write_raw(&self.js.call(Entry::State, ())?, "state", Form::Stored)?;
        *state = State::new(state.0.table, state.0.is_imagined, json);
        *self.held = Held {
            table: self.held.table,
            has_changed: true,
            state: Some(state.0.id).filter(|_| !self.is_strict),
            is_pristine: false,
            viewer: None,
        };
        Ok(answer)
    }
}
