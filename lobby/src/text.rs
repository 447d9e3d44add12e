//! Text that players type: names, chat and the like.

use croupier_proto::Refusal;
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};
use unicode_security::skeleton;

/// One line, trimmed and in normal form C. It may be empty, but may not consist of invisible characters
/// alone.
pub fn line(field: &str, typed: &str, max_chars: usize) -> Result<String, Refusal> {
    let clean: String = typed.trim().nfc().take(max_chars + 1).collect();
    if clean.chars().count() > max_chars {
        let problem = format_args!("must be at most {max_chars} characters long");
        return Err(Refusal::invalid(field, problem));
    }
    if let Some(control) = clean.chars().find(|&c| is_control(c)) {
        return Err(forbidden_character(field, "control", control));
    }
    let shows = |c: char| !c.is_whitespace() && !is_invisible(c) && !is_combining_mark(c);
    match clean.is_empty() || clean.chars().any(shows) {
        true => Ok(clean),
        false => Err(Refusal::invalid(field, "must have a visible character")),
    }
}

pub fn required_line(field: &str, typed: &str, max_chars: usize) -> Result<String, Refusal> {
    let line = Some(line(field, typed, max_chars)?).filter(|line| !line.is_empty());
    line.ok_or_else(|| Refusal::invalid(field, "is required"))
}

pub fn forbidden_character(field: &str, kind: &str, character: char) -> Refusal {
    let code = u32::from(character);
    let problem = format_args!("must not hold {kind} characters, but has U+{code:04X}");
    Refusal::invalid(field, problem)
}

/// Includes what breaks a line, and what turns around the text that follows it on a page.
fn is_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202E}' | '\u{2066}'..='\u{2069}')
}

pub fn is_invisible(c: char) -> bool {
    const BLANK_BRAILLE: char = '\u{2800}';
    let has_no_look = skeleton(c.encode_utf8(&mut [0; 4])).next().is_none();
    has_no_look || c == BLANK_BRAILLE || shapes_its_neighbours(c)
}

/// Joiners and variation selectors, which Persian, Indic scripts, Mongolian, kanji and emoji need.
pub fn shapes_its_neighbours(c: char) -> bool {
    matches!(c, '\u{200C}' | '\u{200D}' | '\u{180B}'..='\u{180F}' | '\u{FE00}'..='\u{FE0F}' | '\u{E0100}'..='\u{E01EF}')
}

#[cfg(test)]
mod tests {
    use super::line;

    #[test]
    fn text_is_trimmed_and_composed() {
        assert_eq!(line("text", " Zoe\u{308}\n", 3).unwrap(), "Zoë");
    }

    #[test]
    fn length_is_counted_in_characters() {
        assert_eq!(line("text", "将棋指し", 4).unwrap(), "将棋指し");
        let refusal = line("text", "将棋指し", 3).unwrap_err();
        assert_eq!(refusal.message, "text must be at most 3 characters long");
    }

    #[test]
    fn text_that_shows_nothing_is_refused_and_joiners_are_kept() {
        for typed in [
            "\u{200B}",
            "\u{3164} \u{2800}",
            "\u{200D}\u{FE0F}",
            "\u{E0041}",
            "\u{AD}",
            "\u{301}",
        ] {
            assert!(line("text", typed, 10).is_err(), "{typed:?}");
        }
        assert!(line("text", "👩\u{200D}🚀", 10).is_ok());
    }

    #[test]
    fn control_characters_are_refused() {
        for typed in ["a\0b", "a\nb", "a\u{1b}[2J", "a\u{202E}b", "a\u{2028}b"] {
            let refusal = line("text", typed, 10).unwrap_err();
            assert_eq!(refusal.get("field"), Some("text"), "{typed:?}");
        }
    }
}
