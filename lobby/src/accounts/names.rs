//! Players' names: any script, and never mistakable for a registered player's.

use caseless::Caseless;
use croupier_proto::{Reason, Refusal};
use croupier_store::players::Name;
use unicode_normalization::UnicodeNormalization;
use unicode_security::skeleton;

use crate::{
    limits::MAX_NAME_CHARS,
    text::{self, is_invisible, shapes_its_neighbours},
};

const FIELD: &str = "player_name";
/// What players would take for the server, its staff or its built-in bots.
const RESERVED: [&str; 14] = [
    "admin",
    "administrator",
    "croupier",
    "deletedplayer",
    "moderator",
    "operator",
    "server",
    "staff",
    "support",
    "system",
    "tutor",
    "randombot",
    "simplebot",
    "strongbot",
];

/// A name that a player takes. One that was taken before it became reserved still signs in.
pub fn choose(typed: &str) -> Result<Name, Refusal> {
    let name = clean(typed)?;
    // Punctuation, spaces and a number at the end do not make it another name.
    let bare: String = name.shown.nfkc().filter(|c| c.is_alphanumeric()).collect();
    let bare = looks(bare.trim_end_matches(char::is_numeric));
    let spellings = RESERVED
        .iter()
        .flat_map(|word| [word.to_string(), word.to_uppercase()]);
    if spellings
        .flat_map(|word| looks(&word))
        .any(|look| bare.contains(&look))
    {
        let message =
            "player_name is reserved for the server and its bots, or looks like a name that is";
        return Err(Refusal::new(Reason::NameTaken, message)
            .with("field", FIELD)
            .with("rule", "reserved"));
    }
    Ok(name)
}

pub fn clean(typed: &str) -> Result<Name, Refusal> {
    let words = typed
        .trim()
        .split(|c: char| c.is_whitespace() && !c.is_control());
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let shown = text::line(FIELD, &words.join(" "), MAX_NAME_CHARS)?;
    if let Some(hidden) = shown
        .chars()
        .find(|&c| is_invisible(c) && !shapes_its_neighbours(c))
    {
        return Err(text::forbidden_character(FIELD, "invisible", hidden));
    }
    let visible: String = shown.chars().filter(|&c| !is_invisible(c)).nfkc().collect();
    let visible = visible.split_whitespace().collect::<Vec<_>>().join(" ");
    if visible.is_empty() {
        return Err(Refusal::invalid(FIELD, "must not be empty"));
    }
    let (key, looks) = (fold(visible.chars()), looks(&visible));
    Ok(Name { shown, key, looks })
}

/// How the name looks as written, and how it looks without case. Both are needed, because I resembles
/// l, and i does not.
fn looks(visible: &str) -> [String; 2] {
    [
        fold(skeleton(visible)),
        fold(skeleton(&fold(visible.chars()))),
    ]
}

pub fn taken() -> Refusal {
    let message = "player_name belongs to a registered player, or looks like one that does";
    Refusal::new(Reason::NameTaken, message).with("field", FIELD)
}

fn fold(text: impl Iterator<Item = char>) -> String {
    text.nfd().default_case_fold().nfkc().collect()
}

#[cfg(test)]
mod tests {
    use super::{choose, clean};

    #[test]
    fn the_names_of_the_server_and_its_bots_are_reserved_in_every_disguise() {
        for name in [
            "admin",
            "ADMIN",
            "ADMlN",
            "\u{410}dmin",
            "ａｄｍｉｎ",
            "Admin 2",
            "[System]",
            "S y s t e m",
            "Systern",
            "Simple bot 2",
            "SIMPLE B0T 12",
            "strong_bot",
            "Random bot 1",
            "Tutor",
        ] {
            assert_eq!(
                choose(name).unwrap_err().get("rule"),
                Some("reserved"),
                "{name}"
            );
            assert!(clean(name).is_ok());
        }
        for name in [
            "Badminton",
            "Simple Simon",
            "Robot",
            "Bot 2",
            "Systematic",
            "2",
            "❤",
        ] {
            assert!(choose(name).is_ok(), "{name}");
        }
    }

    #[test]
    fn spaces_are_tidied_and_any_script_is_kept() {
        assert_eq!(clean("  Ann \u{a0} Lee\n").unwrap().shown, "Ann Lee");
        for name in ["Игрок", "棋士", "علی\u{200C}رضا", "❤\u{FE0F}", "<b>'; --"] {
            assert_eq!(clean(name).unwrap().shown, name);
        }
    }

    #[test]
    fn case_width_and_composition_give_the_same_key() {
        for (one, other) in [
            ("Alice", "ALICE"),
            ("Straße", "STRASSE"),
            ("Zoë", "zoe\u{308}"),
            ("ΟΔΥΣΣΕΥΣ", "οδυσσευς"),
            ("ａｌｉｃｅ", "alice"),
            ("al\u{200D}ice", "alice"),
        ] {
            assert_eq!(clean(one).unwrap().key, clean(other).unwrap().key, "{one}");
        }
    }

    #[test]
    fn look_alikes_share_a_look_and_other_names_do_not() {
        let [look, _] = clean("Alice").unwrap().looks;
        let resembles = |name| clean(name).unwrap().looks.contains(&look);
        for name in ["\u{410}lice", "AIice", "A1ice", "\u{410}LICE"] {
            assert!(resembles(name), "{name}");
        }
        for name in ["Alicia", "Alice 2", "Alicé"] {
            assert!(!resembles(name), "{name}");
        }
    }

    #[test]
    fn empty_long_and_invisible_names_are_refused() {
        let long = "x".repeat(33);
        for name in [
            "",
            "  ",
            "\u{200D}",
            "\u{3164}",
            "a\u{200B}b",
            "Alice \u{206A}",
            "Alice \u{2065}",
            "Alice \u{FFF0}",
            "Alice \u{E0001}",
            "a\tb",
            "a\0",
            &long,
        ] {
            let refusal = clean(name).unwrap_err();
            assert_eq!(refusal.get("field"), Some("player_name"), "{name:?}");
        }
    }
}
