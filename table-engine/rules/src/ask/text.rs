//! The question whose answer is free text.

use std::ops::RangeInclusive;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_security::skeleton;

use super::{Ask, Question};
use crate::{Asked, Halt, MOVE_LIMITS, Reason};

/// A text of this many characters fits in a key, whatever its script.
const LONGEST: usize = MOVE_LIMITS.1 / 4 - 6;

impl Ask<'_> {
    /// One line of text, of `length` characters (250 at most), which `check` may refuse.
    ///
    /// `check` and the game get it trimmed, with single spaces, and in Unicode's normal form C.
    /// Bots and the kit answer with those of `samples` that pass, so at least one must.
    pub fn text<S: AsRef<str>>(
        &mut self,
        name: &'static str,
        length: RangeInclusive<usize>,
        samples: impl IntoIterator<Item = S>,
        mut check: impl FnMut(&str) -> Result<(), Reason>,
    ) -> Asked<String> {
        let length = *length.start()..=LONGEST.min(*length.end());
        let mut accept = |typed: &str| {
            let text = clean(typed, &length)?;
            check(&text).map(|()| text)
        };
        self.met_text = true;
        match self.next_key() {
            Some(Some(typed)) => self.path.push_text(accept(typed).map_err(Halt::from)?),
            Some(None) => {
                return Err(self.stop_at(Question {
                    name,
                    count: 1,
                    text: Some(length.clone()),
                    ..Question::default()
                }));
            }
            None => {}
        }
        let depth = self.depth;
        if let Some(text) = self.path.text(depth).map(str::to_owned) {
            self.depth += 1;
            return Ok(self.spell(text));
        }
        // The path's index counts the samples that fail too, so that building a move need not check
        // a whole long list.
        let samples: Vec<S> = samples.into_iter().collect();
        let mut passes = |index: usize| Some((index, accept(samples[index].as_ref()).ok()?));
        let last = match self.path.get(depth) {
            Some(_) => 0,
            None => {
                let last = (0..samples.len()).rev().find_map(&mut passes);
                last.ok_or(Halt::UNANSWERED)?.0
            }
        };
        let first = self.follow(0, last as u64) as usize;
        let found = (first..samples.len()).find_map(passes);
        let (index, text) = found.ok_or(Halt::UNANSWERED)?;
        self.path.set(depth, index as u64);
        Ok(self.spell(text))
    }
}

fn clean(typed: &str, length: &RangeInclusive<usize>) -> Result<String, Reason> {
    let words: Vec<&str> = typed.split_whitespace().collect();
    let text: String = words.join(" ").nfc().collect();
    // The bidirectional controls are refused too, since they can reverse the text that follows them
    // on a page.
    let is_control =
        |c: &char| c.is_control() || matches!(c, '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}');
    if let Some(control) = text.chars().find(is_control) {
        let code = u32::from(control);
        let message = format!("the text must not hold control characters, but has U+{code:04X}");
        return Err(Reason::new("text_characters", message));
    }
    let has_look = |c: char| skeleton(c.encode_utf8(&mut [0; 4])).next().is_some();
    let shows = |c: char| c != ' ' && !is_combining_mark(c) && has_look(c);
    if !text.is_empty() && !text.chars().any(shows) {
        let message = "the text must have a visible character";
        return Err(Reason::new("text_characters", message));
    }
    if !length.contains(&text.chars().count()) {
        let (min, max) = (length.start(), length.end());
        let message = format!("the text must have from {min} to {max} characters");
        return Err(Reason::new("text_length", message));
    }
    Ok(text)
}
