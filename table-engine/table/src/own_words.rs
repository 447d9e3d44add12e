//! The free text in players' moves. A game copies it into its events and its state as it likes, so
//! each seat lists its player's texts, and erasure looks for those.

use std::ops::Range;

use croupier_rules::Slot;
use serde_json::{Deserializer, Value};

use crate::Table;
use crate::drivers::Holder;

const ERASED: &str = "[deleted]";
/// A text of this length is also sought inside longer strings, such as the lines of a log. A shorter
/// one may well be a part of something that the game itself says.
const FEWEST_CHARS_WITHIN: usize = 12;

fn is_sought_within(text: &str) -> bool {
    text.chars().count() >= FEWEST_CHARS_WITHIN
}

/// Whether erasure could find the text in this JSON. Both are in lower case.
fn occurs_in(text: &str, json: &str) -> bool {
    let quoted = Value::from(text).to_string();
    match is_sought_within(text) {
        true => json.contains(&quoted[1..quoted.len() - 1]),
        false => json.contains(&quoted),
    }
}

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

/// Takes the `own` texts out of each string value, in any letter case, except where they are within
/// `others`' texts. The rest stays byte for byte, since a TypeScript game can see the order of an
/// object's properties.
pub(crate) fn erase_words(mut json: &str, own: &[String], others: &[String]) -> String {
    let mut erased = String::with_capacity(json.len());
    while let Some(start) = json.find('"') {
        let mut strings = Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(text)) = strings.next() else {
            break;
        };
        let (head, rest) = json.split_at(start + strings.byte_offset());
        match without_words(&text, own, others).filter(|_| !rest.starts_with(':')) {
            Some(left) => erased.extend([&head[..start], &Value::from(left).to_string()]),
            None => erased.push_str(head),
        }
        json = rest;
    }
    erased + json
}

/// `None` if there is nothing to erase.
fn without_words(text: &str, own: &[String], others: &[String]) -> Option<String> {
    let lower = text.to_lowercase();
    let mut found = places_of(own, &lower).peekable();
    found.peek()?;
    // For each byte, how far the others' texts that cover it reach.
    let mut reach = vec![0; lower.len()];
    for place in places_of(others, &lower) {
        let end = place.end;
        reach[place].iter_mut().for_each(|it| *it = end.max(*it));
    }
    let mut is_erased = vec![false; lower.len()];
    for place in found.filter(|place| reach[place.start] < place.end) {
        is_erased[place].fill(true);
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

/// Where these texts are in a string. A part of an identifier, such as a variant's name, does not count.
fn places_of(texts: &[String], string: &str) -> impl Iterator<Item = Range<usize>> {
    let is_in_name = |letter: char| letter.is_ascii_alphanumeric() || matches!(letter, '_' | '-');
    let splits_a_name =
        move |at: usize| string[..at].ends_with(is_in_name) && string[at..].starts_with(is_in_name);
    let sought = texts
        .iter()
        .filter(move |text| *text == string || is_sought_within(text));
    let found = sought.flat_map(move |text| string.match_indices(text));
    let places = found.map(|(start, text)| start..start + text.len());
    places.filter(move |it| !it.is_empty() && !splits_a_name(it.start) && !splits_a_name(it.end))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_text_is_erased_only_as_a_whole_value() {
        let json = r#"{"z":"Ada","ada":["ADA","a \"b\"","Adam","\"ada\""]}"#;
        assert_eq!(
            erase_words(json, &["ada".into(), r#"a "b""#.into()], &[]),
            r#"{"z":"[deleted]","ada":["[deleted]","[deleted]","Adam","\"ada\""]}"#
        );
    }

    #[test]
    fn a_long_text_is_erased_from_within_a_string_but_not_from_an_identifier() {
        let own = ["ada lovelace", "necromancers", "я живу в туле"].map(String::from);
        let json = r#"["İpek: \"Ada Lovelace\"!","necromancers-2","Я живу в Туле, ADA LOVELACE"]"#;
        assert_eq!(
            erase_words(json, &own, &[]),
            r#"["İpek: \"[deleted]\"!","necromancers-2","[deleted], [deleted]"]"#
        );
    }

    #[test]
    fn what_others_have_typed_stays_whole() {
        let own = ["good morning", "ocean", "so: i am bob smith"].map(String::from);
        let others = ["good morning, all", "ocean", "i am bob smith"].map(String::from);
        let json = r#"["Good morning. Good morning, all","ocean","So: I am Bob Smith"]"#;
        assert_eq!(
            erase_words(json, &own, &others),
            r#"["[deleted]. Good morning, all","ocean","[deleted]"]"#
        );
    }
}
