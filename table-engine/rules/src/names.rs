//! Stage ids, verbs, the names of questions and the keys of rules are constants in Rust, so the
//! API holds them as `&'static str`. A game that is loaded at run time gets such names here.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use crate::key;

const MOST_NAMES: usize = 1_000;
const LONGEST_NAME: usize = 64;

/// The names of all games, which are leaked. Sharing them means that loading a game again takes no
/// more memory.
static ALL: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());

/// The names that one game uses.
#[derive(Debug, Default)]
pub struct Names(Mutex<BTreeSet<&'static str>>);

impl Names {
    /// Returns the name as a `&'static str`. A name of over 64 bytes, or the game's 1,001st, is a
    /// fault of the game and panics.
    pub fn keep(&self, name: &str) -> &'static str {
        let mut own = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(kept) = own.get(name) {
            return kept;
        }
        assert!(
            name.len() <= LONGEST_NAME && own.len() < MOST_NAMES,
            "cannot use {} as a name: a game has at most {MOST_NAMES} names of {LONGEST_NAME} bytes",
            key::quoted(name)
        );
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = all.get(name).copied();
        let kept = kept.unwrap_or_else(|| Box::leak(name.into()));
        all.insert(kept);
        own.insert(kept);
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::Names;

    #[test]
    fn a_name_is_kept_once_for_all_games() {
        let [one, other] = [(); 2].map(|()| Names::default().keep("bidding"));
        assert!(std::ptr::eq(one, other));
    }

    #[test]
    #[should_panic(expected = "at most 1000 names")]
    fn a_game_cannot_make_names_without_end() {
        let names = Names::default();
        (0..2_000).for_each(|n| _ = names.keep(&n.to_string()));
    }
}
