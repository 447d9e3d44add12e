//! Keys as people type them.

/// Whether two keys are the same but for letter case and spaces around them.
pub(crate) fn same(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    let (a, b) = (a.trim(), b.trim());
    if a.is_ascii() && b.is_ascii() {
        return a.eq_ignore_ascii_case(b);
    }
    folded(a).eq(folded(b))
}

/// Whether the first key is one of these verbs.
pub(crate) fn begins_with(keys: &[String], verbs: &[&str]) -> bool {
    (keys.first()).is_some_and(|first| verbs.iter().any(|verb| same(verb, first)))
}

/// The most keys that a client can send in a move, and the most bytes in each.
pub const MOVE_LIMITS: (usize, usize) = (64, 1024);

/// Folds letter case. Going through upper case makes the two Greek sigmas equal, and "ß" equal to "ss".
fn folded(key: &str) -> impl Iterator<Item = char> {
    let upper = key.chars().flat_map(char::to_uppercase);
    upper.flat_map(char::to_lowercase)
}

/// A user's text as a message may repeat it: short, quoted and escaped.
pub(crate) fn quoted(key: &str) -> String {
    format!("{:?}", key.trim().chars().take(32).collect::<String>())
}
