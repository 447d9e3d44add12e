//! The operator's list of words, which are masked in chat and refused in names and profiles.
//!
//! Text is compared by how it looks, in Unicode's skeleton of confusable characters. That differs by
//! letter case, so text is read twice: as it is written, and in capitals.

use std::{fs, ops::Range, path::Path};

use anyhow::Context;
use caseless::Caseless;
use croupier_proto::Refusal;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::text::is_invisible;

/// In the list, at either end of a word, it lets more letters stand there.
const WILDCARD: char = '*';

#[derive(Default)]
pub struct WordFilter {
    /// By the look of each word.
    words: FxHashMap<Vec<char>, Vec<OpenEnds>>,
    longest: usize,
}

#[derive(Clone, Copy)]
struct OpenEnds {
    before: bool,
    after: bool,
}

impl WordFilter {
    pub fn read(path: Option<&Path>) -> anyhow::Result<Self> {
        let read = |path: &Path| {
            fs::read_to_string(path)
                .with_context(|| format!("cannot read --word-list {}", path.display()))
        };
        Ok(Self::new(&path.map(read).transpose()?.unwrap_or_default()))
    }

    /// A word or a phrase on each line. A line that begins with `#` is a comment.
    fn new(list: &str) -> Self {
        let mut filter = Self::default();
        let lines = list.trim_start_matches('\u{feff}').lines().map(str::trim);
        for line in lines.filter(|line| !line.starts_with('#')) {
            let ends = OpenEnds {
                before: line.starts_with(WILDCARD),
                after: line.ends_with(WILDCARD),
            };
            let word: Vec<char> = line
                .trim_matches(WILDCARD)
                .trim()
                .to_lowercase()
                .chars()
                .collect();
            for (look, _) in readings(&word)
                .into_iter()
                .filter(|(look, _)| !look.is_empty())
            {
                filter.longest = filter.longest.max(look.len());
                filter.words.entry(look).or_default().push(ends);
            }
        }
        filter
    }

    /// With an asterisk for each character of a listed word.
    pub fn mask(&self, text: String) -> String {
        if self.words.is_empty() {
            return text;
        }
        let mut chars: Vec<char> = text.chars().collect();
        for found in self.find(&chars) {
            chars[found].fill('*');
        }
        chars.into_iter().collect()
    }

    pub fn check(&self, field: &str, text: &str) -> Result<(), Refusal> {
        match self.words.is_empty() || self.find(&Vec::from_iter(text.chars())).is_empty() {
            true => Ok(()),
            false => Err(
                Refusal::invalid(field, "has a word that this server does not allow")
                    .with("rule", "word_filter"),
            ),
        }
    }

    fn find(&self, text: &[char]) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (look, sources) in readings(text) {
            // Whether a word goes on across the gap before this place in the look.
            let runs_on = |gap: usize, outer: usize| match (
                gap.checked_sub(1).map(|left| sources[left]),
                sources.get(gap),
            ) {
                (Some(left), Some(&right)) => {
                    left == right
                        || text[sources[outer]].is_alphabetic()
                            && is_spaced(text[left])
                            && is_spaced(text[right])
                }
                _ => false,
            };
            for start in 0..look.len() {
                for end in start + 1..=look.len().min(start + self.longest) {
                    let fits = |open: &OpenEnds| {
                        (open.before || !runs_on(start, start.saturating_sub(1)))
                            && (open.after || !runs_on(end, end))
                    };
                    let place = sources[start]..sources[end - 1] + 1;
                    // A number is no word, whatever its digits look like.
                    if self
                        .words
                        .get(&look[start..end])
                        .is_some_and(|all| all.iter().any(fits))
                        && text[place.clone()].iter().any(|c| !c.is_ascii_digit())
                    {
                        found.push(place);
                    }
                }
            }
        }
        found
    }
}

/// False for Thai, Lao, Burmese, Khmer, Chinese and Japanese, which put no space between words.
fn is_spaced(c: char) -> bool {
    !matches!(c, '\u{E00}'..='\u{EFF}' | '\u{1000}'..='\u{109F}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}')
}

/// Each is a look, and for each of its characters the index of the one in `text` that it comes from.
fn readings(text: &[char]) -> [(Vec<char>, Vec<usize>); 2] {
    [false, true].map(|in_capitals| {
        let (mut look, mut sources) = (Vec::new(), Vec::new());
        for (index, &c) in text.iter().enumerate().filter(|&(_, &c)| !is_invisible(c)) {
            let plain: String = std::iter::once(letter_for(c)).nfkd().collect();
            let plain = if in_capitals {
                plain.to_uppercase()
            } else {
                plain
            };
            let folded: String = skeleton(&plain).default_case_fold().collect();
            for part in skeleton(&folded).filter(|part| !matches!(part, '\u{300}'..='\u{36F}')) {
                if part != ' ' || look.last() != Some(&' ') {
                    look.push(part);
                    sources.push(index);
                }
            }
        }
        (look, sources)
    })
}

/// The stand-ins that Unicode does not count as confusable. It has 0 and 1 already.
fn letter_for(c: char) -> char {
    match c {
        '3' => 'e',
        '4' | '@' => 'a',
        '5' | '$' => 's',
        '7' => 't',
        _ => c,
    }
}

#[cfg(test)]
mod tests {
    use super::WordFilter;

    fn masked(text: &str) -> String {
        let list = "\u{feff}# rude\r\n Twit \r\nass\n\n*dolt*\nдурак\n馬鹿\nclod hopper\nmoron*\n*";
        WordFilter::new(list).mask(text.to_owned())
    }

    #[test]
    fn a_word_is_masked_in_every_disguise() {
        for word in [
            "twit",
            "TWIT",
            "TWlT",
            "tw1t",
            "7wit",
            "\u{422}w\u{456}t",
            "ｔｗｉｔ",
            "𝐭𝐰𝐢𝐭",
            "twït",
            "tw\u{200B}it",
            "a$$",
            "ДУРАК",
            "дуpaк",
            "ДYPAK",
            "clod   hopper",
            "M0R0N",
            "rnoron",
        ] {
            let stars = "*".repeat(word.chars().count());
            assert_eq!(
                masked(&format!("you {word}!")),
                format!("you {stars}!"),
                "{word}"
            );
        }
    }

    #[test]
    fn a_word_within_another_is_masked_only_if_the_list_or_the_script_says_so() {
        for text in [
            "twitter", "class", "I pass", "oxymoron", "455", "# rude", "clod",
        ] {
            assert_eq!(masked(text), text);
        }
        assert_eq!(masked("bigdolts morons twit99"), "big****s *****s ****99");
        assert_eq!(masked("この馬鹿者"), "この**者");
    }
}
