//! A table of a published game, which outlives versions of its rules. Each is named by its module.

use std::collections::BTreeSet;

use croupier_rules::{Catalog, Match, Rng, Rules};
use rand::SeedableRng;
use serde_json::Value;

use crate::Table;
use crate::change::Change;

/// Properties of a game's state, each as a path such as `.players[].hand`.
pub struct Properties(BTreeSet<String>);

impl Properties {
    fn of(game: &dyn Match) -> Self {
        let (mut saved, mut properties) = (Vec::new(), Self(BTreeSet::new()));
        game.save(&mut saved);
        let saved: Value = serde_json::from_slice(&saved).unwrap_or_default();
        properties.add("", &saved["state"]);
        properties
    }

    fn add(&mut self, path: &str, value: &Value) {
        if let Value::Array(items) = value {
            let path = format!("{path}[]");
            items.iter().for_each(|item| self.add(&path, item));
        }
        for (name, value) in value.as_object().into_iter().flatten() {
            let path = format!("{path}.{name}");
            self.add(&path, value);
            self.0.insert(path);
        }
    }
}

impl Table {
    /// The module that the table is on, and the one that wrote the step that it was loaded from.
    /// Both are empty for a game that is compiled in.
    pub fn modules(&self) -> [&str; 2] {
        [&self.settings.module, &self.state.module]
    }

    /// With just the rules that it runs on, for its rematch.
    pub fn catalog(&self) -> Catalog {
        (self.rules.iter().cloned()).fold(Catalog::new(), Catalog::with_rules)
    }

    /// Says that it has been loaded under this module. Its next step stores that.
    pub fn move_to(&mut self, module: &str) {
        module.clone_into(&mut self.settings.module);
    }

    /// Whether it can go on under the rules that it has been loaded with. A script's state has no
    /// type that loading could check, so this runs all that only reads it. A panic also means no.
    pub fn fits_its_rules(&self) -> bool {
        let Some(rules) = self.rules.as_ref() else {
            return false;
        };
        let (options, slots) = (&self.settings.options, self.slots());
        let Some(game) = &self.game else {
            let mut setups = self.settings.setups.iter().filter(|it| !it.is_empty());
            return rules.slots().contains(&slots)
                && rules.check_options(options, slots).is_ok()
                && setups.all(|setup| rules.check_setup(options, slots, setup).is_ok());
        };
        game.views_json();
        game.places(&[]);
        let awaited = game.awaits().map(|awaits| awaits.slots());
        let prompts = |slot| game.prompt(slot, &[]).is_ok();
        rules.slots().contains(&slots) && awaited.unwrap_or_default().iter().all(prompts)
    }

    /// The properties that a new game would have under the table's rules, and its own game lacks.
    /// `None` if there are none.
    pub fn missing_properties(&self) -> Option<Properties> {
        let present = Properties::of(self.game.as_deref()?);
        let mut wanted = self.first_properties(self.rules.as_deref()?)?;
        wanted.0.retain(|path| !present.0.contains(path));
        Some(wanted).filter(|wanted| !wanted.0.is_empty())
    }

    /// Whether it can do without these, coming from the `old` rules. It can if it had them at the
    /// start and play has removed them, or if the game's `upgrade` has left them out.
    pub fn can_lack(&self, missing: &Properties, old: &Catalog) -> bool {
        let (Some(old), Some(new)) = (old.games().next(), &self.rules) else {
            return false;
        };
        let had_them = |first: Properties| first.0.is_superset(&missing.0);
        old.version() != new.version() || self.first_properties(old).is_some_and(had_them)
    }

    fn first_properties(&self, rules: &dyn Rules) -> Option<Properties> {
        let (options, setups) = (&self.settings.options, &self.settings.setups);
        let rng = &mut Rng::from_seed(self.settings.seed);
        let game = rules.start_with(options, self.slots(), setups, rng, &mut Vec::new());
        Some(Properties::of(&*game.ok()?))
    }
}

impl Change<'_> {
    /// Under other rules, the table's page and every prompt may differ.
    pub(crate) fn note_module(&mut self) {
        let Table {
            settings, state, ..
        } = &mut *self.table;
        let is_published = !(state.module.is_empty() && settings.module.is_empty());
        if is_published && state.module != settings.module {
            state.module.clone_from(&settings.module);
            self.touch_info();
            (0..self.table.slots()).for_each(|slot| self.touch_decision(slot));
        }
    }
}
