//! The free text in players' moves. A game copies it into its events and its state as it likes, so
//! each seat lists its player's texts, and erasure looks for those.

use croupier_rules::Slot;
use serde_json::{Deserializer, Value};

use crate::Table;
use crate::drivers::Holder;

const ERASED_JSON: &str = r#""[deleted]""#;

impl Table {
    /// Also forgets the texts that the game no longer holds, so that the list stays smaller than its state.
    pub(crate) fn note_words(&mut self, slot: Slot, words: &[String]) {
        let (Some(game), Some(Holder::Player)) = (&self.game, self.state.holder(slot)) else {
            return;
        };
        let mut saved = Vec::new();
        game.save(&mut saved);
        let saved = String::from_utf8_lossy(&saved).to_lowercase();
        let listed = &mut self.state.seats[slot].own_words;
        listed.retain(|text| {
            !words.contains(text) && saved.contains(&Value::from(&**text).to_string())
        });
        listed.extend_from_slice(words);
    }
}

/// Replaces each string value that is one of `words`, in any letter case. The rest stays byte for
/// byte, since a TypeScript game can see the order of an object's properties.
pub(crate) fn erase_words(mut json: &str, words: &[String]) -> String {
    let mut erased = String::with_capacity(json.len());
    while let Some(start) = json.find('"') {
        let mut strings = Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            break;
        };
        let (head, rest) = json.split_at(start + strings.byte_offset());
        match !rest.starts_with(':') && words.contains(&text.to_lowercase()) {
            true => erased.extend([&head[..start], ERASED_JSON]),
            false => erased.push_str(head),
        }
        json = rest;
    }
    erased + json
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_values_are_erased() {
        let json = r#"{"z":"Ada","ada":["ADA","a \"b\"","Adam","\"ada\""]}"#;
        assert_eq!(
            erase_words(json, &["ada".into(), r#"a "b""#.into()]),
            r#"{"z":"[deleted]","ada":["[deleted]","[deleted]","Adam","\"ada\""]}"#
        );
    }
}
