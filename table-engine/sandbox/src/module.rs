//! A bundle of rules, loaded.

use std::sync::Arc;

use croupier_rules::kit::KitOf;
use croupier_rules::scripts::Book;
use croupier_rules::{Names, Rules, RulesOf, reserved_events};
use rquickjs::Result;

use crate::Fault;
use crate::description::{Description, Stage};
use crate::realm::{Bytecode, Entry, Realm, serving};
use crate::session::{self, Purpose, Session};
use crate::values::Id;

/// A game's rules as they are bundled.
#[derive(Clone, Copy, Default)]
pub struct Source<'a> {
    /// An ES module that imports nothing, and whose default export is the game.
    pub code: &'a str,
    /// Its source map, by which faults name TypeScript files and lines. It may be empty.
    pub source_map: &'a str,
}

/// How strictly a module's code is checked while it runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// For a worker, which [interrupts](crate::interrupt) what runs for too long.
    Fast,
    /// For tests. Code that may only read a state or a view finds it frozen, and a call is
    /// interrupted after about a second.
    Strict,
}

/// A cheap handle on a game's rules.
#[derive(Clone)]
pub struct Module(pub(crate) Arc<Loaded>);

pub struct Loaded {
    code: Code,
    pub description: Description,
    pub stages: Vec<Stage>,
    pub book: Option<Book>,
    pub reserved_events: Vec<&'static str>,
    pub names: Names,
}

struct Code {
    id: Id,
    mode: Mode,
    bytecode: Bytecode,
    source_map: String,
}

impl Code {
    fn run<T>(
        &self,
        purpose: Purpose,
        work: impl for<'js> FnOnce(&mut Session<'_, 'js>) -> Result<T>,
    ) -> std::result::Result<T, Fault> {
        let start = || Realm::new(&self.bytecode, &self.source_map);
        let module = (self.id, &*self.source_map, self.mode == Mode::Strict);
        session::run(module, start, purpose, work)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        session::forget(self.id);
    }
}

impl Module {
    /// Runs the module's own statements, and checks the form of the game that it exports.
    pub fn load(source: Source, mode: Mode) -> std::result::Result<Self, Fault> {
        let code = Code {
            id: Id::new(),
            mode,
            bytecode: Bytecode::compile(source.code, source.source_map)?,
            source_map: source.source_map.to_owned(),
        };
        let describe =
            |session: &mut Session| session.js.call::<String>(Entry::Call, ("describe",));
        let description = Description::read(&code.run(Purpose::Other, describe)?);
        let (description, names) = (description.map_err(Fault::new)?, Names::default());
        let stages = description.stages.iter().map(|stage| stage.keep(&names));
        Ok(Self(Arc::new(Loaded {
            code,
            stages: Fault::catch(|| stages.collect())?,
            book: description.scripts.as_ref().map(|scripts| scripts.book()),
            reserved_events: reserved_events(description.undo, description.on_timeout()).collect(),
            description,
            names,
        })))
    }

    /// The game as a catalog takes it.
    pub fn rules(&self) -> Arc<dyn Rules> {
        Arc::new(RulesOf::new(self.clone()))
    }

    /// The test kit, with the game's own settings for it.
    pub fn kit(&self) -> KitOf<Self> {
        let (settings, mut kit) = (&self.0.description.kit, KitOf::of(self.clone()));
        kit = kit.setups(settings.setups.iter().map(|setup| setup.get()));
        if let Some(options) = &settings.options {
            kit = kit.options(options.get());
        }
        if let Some(playouts) = settings.playouts {
            kit = kit.playouts(playouts.max(1));
        }
        if settings.shows_setups {
            kit = kit.shows_setups();
        }
        if settings.allow_cycles {
            kit = kit.allow_cycles();
        }
        if !settings.varies {
            return kit;
        }
        let module = self.clone();
        kit.vary_with(move |state, slot, rng| {
            module.run(Purpose::Change(&state.clone()), |session| {
                session.change(state, |session| {
                    serving(rng, || session.js.call(Entry::Call, ("vary", slot)))
                })
            })
        })
    }

    pub(crate) fn is_strict(&self) -> bool {
        self.0.code.mode == Mode::Strict
    }

    /// Runs `work` on this module's runtime, and panics if the game's code fails.
    pub(crate) fn run<T>(
        &self,
        purpose: Purpose,
        work: impl for<'js> FnOnce(&mut Session<'_, 'js>) -> Result<T>,
    ) -> T {
        let outcome = self.0.code.run(purpose, work);
        outcome.unwrap_or_else(|fault| fault.raise())
    }
}
