//! A game's scripts as a server runs them, in whatever language the game is written.

use croupier_scenario::{Act, Action, Pattern, RuleList, Text, Vocabulary, Watchers};
use serde::{Deserialize, Serialize};

/// A scenario that a game's table can run.
pub type Script = Action<Deed>;

/// What a script can do to a table, besides speaking. Stored with the table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[doc(hidden)]
pub enum Deed {
    /// Shows in the player's decision for as long as it runs.
    Hint(Text),
    Award(Text),
}

impl Act for Deed {}

/// What a server needs of a game's scripts, whatever the game's type.
#[derive(Default)]
#[doc(hidden)]
pub struct Book {
    /// The watchers that run for each person's slot.
    pub watchers: Watchers<Deed>,
    /// The watchers that run for each built-in bot's slot.
    pub remarks: Watchers<Deed>,
    /// Hints for a move that is refused twice running.
    pub refusals: RuleList<Text>,
    pub definitions: Vec<(Text, Script)>,
    /// The first words of the patterns in the watchers, remarks and definitions.
    pub vocabulary: Vocabulary,
    /// The seed of the opening position, and the script.
    pub tutorial: Option<(u64, Script)>,
}

impl Book {
    pub fn watch(&mut self, name: impl Into<Text>, first: Pattern, rest: Script) {
        self.learn(&first, &rest);
        self.watchers.add(name, first, rest);
    }

    pub fn remark(&mut self, name: impl Into<Text>, first: Pattern, rest: Script) {
        self.learn(&first, &rest);
        self.remarks.add(name, first, rest);
    }

    pub fn define(&mut self, name: impl Into<Text>, script: Script) {
        self.vocabulary.add_action(&script);
        self.definitions.push((name.into(), script));
    }

    fn learn(&mut self, first: &Pattern, rest: &Script) {
        self.vocabulary.add_pattern(first);
        self.vocabulary.add_action(rest);
    }
}
