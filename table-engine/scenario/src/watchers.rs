//! Independent watchers, which cost nothing to keep until their first cue comes.

use crate::pattern::fits;
use crate::{Action, Cue, CueKind, Pattern, Text};

/// Scenarios that each begin at a cue and then look out for the rest of one pattern of behaviour.
/// While one runs, its first cue does not start it again.
#[derive(Clone, Debug)]
pub struct Watchers<A>(Vec<Watcher<A>>);

#[derive(Clone, Debug)]
pub(crate) struct Watcher<A> {
    /// The activity that it drives while it runs.
    pub name: Text,
    kind: CueKind,
    /// The first pattern's words. They are split once, since every cue is compared with them.
    words: Vec<String>,
    pub rest: Action<A>,
}

impl<A> Default for Watchers<A> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<A> Watchers<A> {
    /// Adds one that runs `rest` after hearing `first`, as the driver of the activity `name`.
    pub fn add(&mut self, name: impl Into<Text>, first: Pattern, rest: Action<A>) {
        self.0.push(Watcher {
            name: name.into(),
            kind: first.kind(),
            words: first.words().map(String::from).collect(),
            rest,
        });
    }

    /// Whether a cue that begins like this could start a watcher. If not, the host need not work
    /// out the rest of the cue.
    #[doc(hidden)]
    pub fn may_start(&self, beginning: &Cue) -> bool {
        self.0.iter().any(|watcher| watcher.agrees_with(beginning))
    }

    pub(crate) fn started_by(&self, cue: &Cue) -> impl Iterator<Item = &Watcher<A>> {
        (self.0.iter()).filter(|w| w.words.len() <= cue.words.len() && w.agrees_with(cue))
    }
}

impl<A> Watcher<A> {
    fn agrees_with(&self, cue: &Cue) -> bool {
        let mut pairs = self.words.iter().zip(cue.words);
        self.kind == cue.kind && pairs.all(|(wanted, word)| fits(wanted, word))
    }
}
