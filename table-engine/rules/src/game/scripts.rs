//! What happens around a game's rules: its tutorial, hints, achievements and bots' remarks.
//!
//! Each script belongs to one slot, and hears only what that slot's player knows:
//!
//! - `command("play QS")`: the player's own move, as its keys.
//! - `event("trick_taken mine queen")`: an event's type; whether its slot is `mine`, `theirs` or
//!   `none`; and the words, if any, that [`Scripts::notice`] finds in the player's view.
//! - `event("turn mine")`: a decision has opened for the player. It can be noticed too.
//! - `event("table_finished none 1")`: the end, with the player's place.

use croupier_scenario::Text;

pub use croupier_scenario::{
    Pattern, choose, command, drive, drive_if_free, event, expand, forever, narrate, never,
    nothing, parallel, race, refused, repeat, say, sequence, wait, wait_for,
};

pub use crate::book::Script;
#[doc(hidden)]
pub use crate::book::{Book, Deed};
use crate::{Game, Slot};

/// Shows this to the player alone, until their next move or another hint.
pub fn hint(text: impl Into<Text>) -> Script {
    let shown = Deed::Hint(text.into()).into();
    drive("hint", race([shown, wait_for(command("*"))]))
}

/// Gives the player an achievement, unless the AI holds their slot. They keep one of each name.
pub fn award(name: impl Into<Text>) -> Script {
    Deed::Award(name.into()).into()
}

/// Finds words for an event in what a slot sees after it.
pub type Notice<G> = fn(&<G as Game>::View, Slot) -> Option<&'static str>;

/// A game's scripts: see [`Game::scripts`].
pub struct Scripts<G: Game> {
    pub(crate) book: Book,
    notices: Vec<(&'static str, Notice<G>)>,
    pub(crate) wants_tutorial: Option<fn(&G::Options) -> bool>,
}

impl<G: Game> Default for Scripts<G> {
    fn default() -> Self {
        Self {
            book: Book::default(),
            notices: Vec::new(),
            wants_tutorial: None,
        }
    }
}

impl<G: Game> Scripts<G> {
    /// Adds words to each cue of this event type, so that patterns can tell cases apart.
    pub fn notice(mut self, event_type: &'static str, notice: Notice<G>) -> Self {
        self.notices.push((event_type, notice));
        self
    }

    /// Runs `rest` for a person whenever they hear `first`, unless it is running for them already.
    pub fn watch(mut self, name: &'static str, first: Pattern, rest: Script) -> Self {
        self.book.watch(name, first, rest);
        self
    }

    /// Like [`watch`](Self::watch), for each built-in bot.
    pub fn remark(mut self, name: &'static str, first: Pattern, rest: Script) -> Self {
        self.book.remark(name, first, rest);
        self
    }

    /// Adds a hint to the second refusal of the same move. The pattern is over the refusal's rule
    /// and then the move's keys, as in `refused("must_follow_suit play *")`; the first match wins.
    pub fn when_refused_again(mut self, pattern: Pattern, hint: &'static str) -> Self {
        self.book.refusals.push(pattern, hint.into());
        self
    }

    /// Says what `expand(name)` stands for.
    pub fn define(mut self, name: &'static str, script: Script) -> Self {
        self.book.define(name, script);
        self
    }

    /// A table whose options pass `wanted` is private, unrated and unstaked, and opens with the
    /// position that `seed` gives. It runs `script` for slot 0, in place of watchers and remarks.
    pub fn tutorial(mut self, wanted: fn(&G::Options) -> bool, seed: u64, script: Script) -> Self {
        self.wants_tutorial = Some(wanted);
        self.book.tutorial = Some((seed, script));
        self
    }

    pub(crate) fn notice_of(&self, event_type: &str) -> Option<Notice<G>> {
        let found = self.notices.iter().find(|notice| notice.0 == event_type);
        found.map(|notice| notice.1)
    }
}
