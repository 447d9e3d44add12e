//! A table of a published game, which outlives versions of its rules. Each is named by its module.

use croupier_rules::Catalog;

use crate::Table;
use crate::change::Change;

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
