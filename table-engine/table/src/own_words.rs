//! The free text in players' moves. A game copies it into its events and its state as it likes, so
//! each seat lists its player's texts, and erasure looks for those.

use croupier_rules::Slot;
use croupier_rules::own_words::{is_sought_within, occurs_in};
use serde_json::{Deserializer, Value};

use crate::Table;
use crate::drivers::Holder;

const ERASED: &str = "[deleted]";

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
        listed.retain(|text| !words.contains(text) && occurs_in(text, &saved));
        listed.extend_from_slice(words);
    }
}

/// Takes `words` out of each string value, in any letter case. The rest stays byte for
/// byte, since a TypeScript game can see the order of an object's properties.
pub(crate) fn erase_words(mut json: &str, words: &[String]) -> String {
    let mut erased = String::with_capacity(json.len());
    while let Some(start) = json.find('"') {
        let mut strings = Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            break;
        };
        let (head, rest) = json.split_at(start + strings.byte_offset());
        match without_words(&text, words).filter(|_| !rest.starts_with(':')) {
            Some(left) => erased.extend([&head[..start], &Value::from(left).to_string()]),
            None => erased.push_str(head),
        }
        json = rest;
    }
    erased + json
}

/// `None` if the text has none of the words. A word does not count inside an identifier, such as the
/// name of one of the game's variants.
fn without_words(text: &str, words: &[String]) -> Option<String> {
    let lower = text.to_lowercase();
    if words.contains(&lower) {
        return Some(ERASED.to_owned());
    }
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let is_within_name =
        |at: usize| lower[..at].ends_with(is_in_name) && lower[at..].starts_with(is_in_name);
    let mut is_erased = vec![false; lower.len()];
    for word in words.iter().filter(|word| is_sought_within(word)) {
        for (start, _) in lower.match_indices(word) {
            let end = start + word.len();
            if !is_within_name(start) && !is_within_name(end) {
                is_erased[start..end].fill(true);
            }
        }
    }
    is_erased.contains(&true).then(|| {
        // A letter's length may differ in lower case, so `at` counts the bytes of `lower`.
        let (mut left, mut at) = (String::new(), 0);
        for letter in text.chars() {
            if !is_erased[at] {
                left.push(letter);
            } else if at == 0 || !is_erased[at - 1] {
                left.push_str(ERASED);
            }
            at += letter.to_lowercase().map(char::len_utf8).sum::<usize>();
        }
        left
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_is_erased_only_as_a_whole_value() {
        let json = r#"{"z":"Ada","ada":["ADA","a \"b\"","Adam","\"ada\""]}"#;
        assert_eq!(
            erase_words(json, &["ada".into(), r#"a "b""#.into()]),
            r#"{"z":"[deleted]","ada":["[deleted]","[deleted]","Adam","\"ada\""]}"#
        );
    }

    #[test]
    fn a_long_text_is_erased_from_within_others_but_not_from_an_identifier() {
        let words = ["ada lovelace", "werewolf", "я живу в туле"].map(String::from);
        let json = r#"["İpek: \"Ada Lovelace\"!","werewolf_king","Я живу в Туле, ADA LOVELACE"]"#;
        assert_eq!(
            erase_words(json, &words),
            r#"["İpek: \"[deleted]\"!","werewolf_king","[deleted], [deleted]"]"#
        );
    }
}
