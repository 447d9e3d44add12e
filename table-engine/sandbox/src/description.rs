//! What a module declares, as `glue/definition.js` describes it.

use std::collections::BTreeMap;
use std::time::Duration;

use croupier_rules::scripts::{Book, Pattern, Script};
use croupier_rules::{Names, OnTimeout, Search, Slots};
use serde::Deserialize;
use serde_json::value::RawValue;

/// The strong bot's default budget. It is a tenth of a Rust game's, since a move takes much longer
/// to build in JavaScript.
const SEARCH_BUDGET: u32 = 5_000;
const LONGEST_NAME: usize = 64;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    pub name: String,
    pub slots: (usize, usize),
    pub version: Option<u32>,
    #[serde(default)]
    pub equal_slots: bool,
    pub rated_after: Option<u32>,
    #[serde(default)]
    pub undo: bool,
    on_timeout: Option<OnTimeout>,
    /// `None` if the game leaves it out, or gives a function for it.
    pub move_bound: Option<u32>,
    #[serde(default)]
    search: SearchChanges,
    /// For each number of slots from the least, the team of each slot.
    #[serde(default)]
    pub teams: Vec<Vec<Option<usize>>>,
    /// This and `setup` are JSON Schemas.
    pub options: Box<RawValue>,
    pub setup: Option<Box<RawValue>>,
    pub scripts: Option<Scripts>,
    pub kit: KitSettings,
    pub stages: Vec<StageDescription>,
    /// The names of the functions that the game defines.
    pub hooks: Vec<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct SearchChanges {
    budget: Option<u32>,
    candidates: Option<usize>,
    horizon: Option<u32>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct KitSettings {
    pub options: Option<Box<RawValue>>,
    pub playouts: Option<u64>,
    pub setups: Vec<Box<RawValue>>,
    pub varies: bool,
    pub shows_setups: bool,
    pub allow_cycles: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct StageDescription {
    id: String,
    next: Vec<String>,
    verbs: Vec<String>,
    side_verbs: Vec<String>,
    seconds: Option<u32>,
    /// The names of its own functions, and of its moves'.
    hooks: Vec<String>,
}

/// A stage's description, in the form that the automaton borrows.
pub struct Stage {
    pub id: &'static str,
    pub next: Vec<&'static str>,
    pub verbs: Vec<&'static str>,
    pub side_verbs: Vec<&'static str>,
    pub time: Option<Duration>,
    pub hooks: Vec<&'static str>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Scripts {
    /// The event types that have a notice.
    pub notice: Vec<String>,
    watch: BTreeMap<String, (Pattern, Script)>,
    remark: BTreeMap<String, (Pattern, Script)>,
    define: BTreeMap<String, Script>,
    when_refused_again: Vec<(Pattern, String)>,
    tutorial: Option<Tutorial>,
}

#[derive(Deserialize)]
struct Tutorial {
    seed: u64,
    script: Script,
}

pub fn is_name(text: &str) -> bool {
    let is_allowed = |letter: char| letter.is_alphanumeric() || letter == '_';
    (1..=LONGEST_NAME).contains(&text.len()) && text.chars().all(is_allowed)
}

impl Description {
    /// An error names the member that is at fault.
    pub fn read(json: &str) -> Result<Self, String> {
        let json = &mut serde_json::Deserializer::from_str(json);
        let read: Self = serde_path_to_error::deserialize(json).map_err(|error| {
            let problem = error.inner().to_string();
            let problem = problem.split(" at line ").next().unwrap_or_default();
            format!("the game's `{}` is wrong: {problem}", error.path())
        })?;
        let is_plain = |letter| matches!(letter, 'a'..='z' | '0'..='9' | '_');
        let (min, max) = read.slots;
        let problem = if !is_name(&read.name) || !read.name.chars().all(is_plain) {
            "a game's `name` has up to 64 lower-case letters, digits and `_`"
        } else if !(1 <= min && min <= max && max <= Slots::MAX) {
            "`slots` must be from 1 to 64, the least first"
        } else if read.stages.is_empty() {
            "a game needs a stage"
        } else if !read.stages.iter().all(|stage| is_name(&stage.id)) {
            "a stage's id has up to 64 letters, digits and `_`"
        } else if read.version == Some(0) {
            "`version` counts from 1"
        } else {
            return Ok(read);
        };
        Err(problem.into())
    }

    pub fn has(&self, hook: &str) -> bool {
        self.hooks.iter().any(|known| known == hook)
    }

    pub fn on_timeout(&self) -> OnTimeout {
        self.on_timeout.unwrap_or_default()
    }

    pub fn search(&self) -> Search {
        Search {
            budget: self.search.budget.unwrap_or(SEARCH_BUDGET),
            candidates: (self.search.candidates).unwrap_or(Search::DEFAULT.candidates),
            horizon: self.search.horizon.unwrap_or(Search::DEFAULT.horizon),
        }
    }
}

impl StageDescription {
    pub fn keep(&self, names: &Names) -> Stage {
        let keep = |all: &[String]| all.iter().map(|name| names.keep(name)).collect();
        Stage {
            id: names.keep(&self.id),
            next: keep(&self.next),
            verbs: keep(&self.verbs),
            side_verbs: keep(&self.side_verbs),
            time: self.seconds.map(|time| Duration::from_secs(time.into())),
            hooks: keep(&self.hooks),
        }
    }
}

impl Scripts {
    pub fn book(&self) -> Book {
        let mut book = Book::default();
        for (name, (first, rest)) in self.watch.clone() {
            book.watch(name, first, rest);
        }
        for (name, (first, rest)) in self.remark.clone() {
            book.remark(name, first, rest);
        }
        for (name, script) in self.define.clone() {
            book.define(name, script);
        }
        for (pattern, hint) in self.when_refused_again.clone() {
            book.refusals.push(pattern, hint.into());
        }
        book.tutorial = (self.tutorial.as_ref()).map(|it| (it.seed, it.script.clone()));
        book
    }
}
