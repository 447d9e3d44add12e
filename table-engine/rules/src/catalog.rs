use std::ops::RangeInclusive;
use std::sync::Arc;

use crate::book::Book;
use crate::logic::{Logic, Outline, Schemas, stages};
use crate::native::Native;
use crate::{
    Automaton, BadOption, Event, Game, LoadError, Match, Rng, Slot, Slots, WAITING, key, reserved,
    saved,
};

/// The games that a server offers.
#[derive(Clone, Default)]
pub struct Catalog(Vec<Entry>);

#[derive(Clone)]
struct Entry {
    rules: Arc<dyn Rules>,
    page: &'static str,
}

impl Catalog {
    /// A catalog with no games.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a game, in place of any other of the same name.
    ///
    /// # Panics
    ///
    /// If one of its events has the name of one of the server's.
    pub fn with<G: Game>(self) -> Self {
        self.add::<G, true>()
    }

    /// Adds a game without its [scripts](Game::scripts): no tutorial, hints or achievements.
    pub fn with_unscripted<G: Game>(self) -> Self {
        self.add::<G, false>()
    }

    fn add<G: Game, const SCRIPTED: bool>(self) -> Self {
        const {
            let (min, max) = (*G::SLOTS.start(), *G::SLOTS.end());
            assert!(1 <= min && min <= max && max <= Slots::MAX, "bad SLOTS");
            assert!(!G::STAGES.is_empty(), "a game needs a stage");
        }
        if let Some(clash) = reserved::clash(&Native::<G>::GAME) {
            panic!("{}: {clash}", G::NAME);
        }
        self.with_rules(Arc::new(RulesOf {
            logic: Native::<G>::GAME,
            is_scripted: SCRIPTED,
        }))
    }

    /// Gives a game of this catalog its own page in the web client: an ES module that imports
    /// nothing, as in `.with_page("auction", include_str!("page.js"))`.
    ///
    /// # Panics
    ///
    /// If the catalog has no such game.
    pub fn with_page(mut self, game: &str, page: &'static str) -> Self {
        let mut entries = self.0.iter_mut();
        let entry = entries.find(|entry| key::same(entry.rules.name(), game));
        entry
            .unwrap_or_else(|| panic!("add the game {game:?} before its page"))
            .page = page;
        self
    }

    /// Adds a game from another catalog, a wrapper around one, or one that is loaded at run time.
    #[doc(hidden)]
    pub fn with_rules(mut self, rules: Arc<dyn Rules>) -> Self {
        (self.0).retain(|old| !key::same(old.rules.name(), rules.name()));
        self.0.push(Entry { rules, page: "" });
        self
    }

    /// Finds a game by its name, in any letter case.
    #[doc(hidden)]
    pub fn get(&self, name: &str) -> Option<Arc<dyn Rules>> {
        Some(self.entry(name)?.rules.clone())
    }

    /// The game's own page. Empty if it has none.
    #[doc(hidden)]
    pub fn page(&self, name: &str) -> &'static str {
        self.entry(name).map_or("", |entry| entry.page)
    }

    #[doc(hidden)]
    pub fn games(&self) -> impl Iterator<Item = &(dyn Rules + 'static)> {
        self.0.iter().map(|entry| &*entry.rules)
    }

    fn entry(&self, name: &str) -> Option<&Entry> {
        (self.0.iter()).find(|entry| key::same(entry.rules.name(), name))
    }
}

/// A game, whatever its type. Callers keep `slots` within [`Rules::slots`].
#[doc(hidden)]
pub trait Rules: Send + Sync {
    fn outline(&self) -> Outline<'_>;

    fn name(&self) -> &str {
        self.outline().name
    }

    fn slots(&self) -> RangeInclusive<usize> {
        self.outline().slots
    }

    /// The version of the state that it stores.
    fn version(&self) -> u32 {
        self.outline().version
    }

    fn schemas(&self) -> Schemas;

    /// The automaton, as a Mermaid diagram.
    fn mermaid(&self) -> String;

    /// See [`Game::team`].
    fn team(&self, slot: Slot, slots: usize) -> Option<usize>;

    fn check_options(&self, options_json: &str, slots: usize) -> Result<(), BadOption>;

    /// Gives the reason for a refusal, which is for the setup's owner alone.
    fn check_setup(&self, options_json: &str, slots: usize, setup_json: &str)
    -> Result<(), String>;

    fn scripts(&self) -> Option<&Book>;

    /// Whether these options ask for the game's tutorial.
    fn is_tutorial(&self, options_json: &str, slots: usize) -> bool;

    /// `setups` are by slot, and one that is empty or missing is the game's standard one.
    fn start_with(
        &self,
        options_json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Box<dyn Match>, BadOption>;

    fn start(
        &self,
        options_json: &str,
        slots: usize,
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Box<dyn Match>, BadOption> {
        self.start_with(options_json, slots, &[], rng, events)
    }

    /// Reads what [`Match::save`] wrote, upgrading an older version.
    fn load(&self, json: &[u8]) -> Result<Box<dyn Match>, LoadError>;
}

/// A [`Logic`] as [`Rules`].
pub struct RulesOf<L> {
    logic: L,
    is_scripted: bool,
}

impl<L: Logic> RulesOf<L> {
    /// Wraps a game, with its scripts if it has any.
    pub fn new(logic: L) -> Self {
        let is_scripted = true;
        Self { logic, is_scripted }
    }
}

impl<L: Logic> Rules for RulesOf<L> {
    fn outline(&self) -> Outline<'_> {
        self.logic.outline()
    }

    fn schemas(&self) -> Schemas {
        self.logic.schemas()
    }

    fn mermaid(&self) -> String {
        let mut lines = vec![
            "stateDiagram-v2".to_owned(),
            format!("[*] --> {WAITING}"),
            format!("{WAITING} --> {}", self.logic.stage(0).id),
        ];
        for stage in stages(&self.logic) {
            let verbs = [stage.verbs, stage.side_verbs].concat();
            if !verbs.is_empty() {
                lines.push(format!("{0}: {0} ({1})", stage.id, verbs.join(", ")));
            }
            lines.extend(stage.next.iter().map(|to| format!("{} --> {to}", stage.id)));
        }
        lines.join("\n    ")
    }

    fn team(&self, slot: Slot, slots: usize) -> Option<usize> {
        self.logic.team(slot, slots)
    }

    fn check_options(&self, options_json: &str, slots: usize) -> Result<(), BadOption> {
        self.logic.check_options(options_json, slots)
    }

    fn check_setup(&self, options_json: &str, slots: usize, json: &str) -> Result<(), String> {
        if !self.outline().has_setup {
            return Err(format!("{} takes no setup", self.name()));
        }
        (self.check_options(options_json, slots)).map_err(|bad| bad.message)?;
        self.logic.check_setup(options_json, slots, json)
    }

    fn scripts(&self) -> Option<&Book> {
        self.logic.book().filter(|_| self.is_scripted)
    }

    fn is_tutorial(&self, options_json: &str, slots: usize) -> bool {
        self.is_scripted && self.logic.is_tutorial(options_json, slots)
    }

    fn start_with(
        &self,
        options_json: &str,
        slots: usize,
        setups: &[String],
        rng: &mut Rng,
        events: &mut Vec<Event>,
    ) -> Result<Box<dyn Match>, BadOption> {
        let game = Automaton::begin(&self.logic, options_json, slots, setups, rng, events)?;
        Ok(Box::new(game))
    }

    fn load(&self, json: &[u8]) -> Result<Box<dyn Match>, LoadError> {
        Ok(Box::new(saved::load(&self.logic, json)?))
    }
}
