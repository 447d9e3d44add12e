//! Which free texts in a move are the player's own words, and so must go if the player is erased.
//!
//! Erasure finds such a text by its spelling. So a text that the game itself uses, such as a word on
//! the board or the name of a variant, must not count.

use crate::FINISHED;
use crate::context::to_json;
use crate::logic::{Logic, stages};
use crate::moves::Moves;
use crate::path::Path;

/// A shorter text says nothing about anybody, and may well be the key of a card or a square.
const FEWEST_CHARS: usize = 3;

impl<L: Logic> Moves<L> {
    /// In lower case, since a game may change the case of what it keeps.
    pub fn own_words(&self, path: &Path) -> Vec<String> {
        let texts = (path.texts()).filter(|text| text.chars().count() >= FEWEST_CHARS);
        let mut texts: Vec<String> = texts.map(str::to_lowercase).collect();
        if !texts.is_empty() {
            let known = self.vocabulary().to_lowercase();
            texts.retain(|text| !known.contains(&to_json(text)));
        }
        texts
    }

    /// JSON with every string that the mover can see the game use.
    fn vocabulary(&self) -> String {
        let stages = stages(&self.logic).map(|stage| (stage.id, stage.verbs, stage.side_verbs));
        let names = (Vec::from_iter(stages), FINISHED);
        let schemas = self.logic.schemas();
        [
            to_json(&self.view),
            to_json(&names),
            schemas.view,
            schemas.event,
        ]
        .concat()
    }
}
