//! Keeps passwords out of messages that quote an argument, such as a URL given to the wrong flag.

use std::env;

/// Hides each argument, or value of a variable of ours, that looks as if it held a password.
pub fn redact(message: &str) -> String {
    let ours = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"CROUPIER_"));
    let given = env::args_os().skip(1).chain(ours.map(|(_, value)| value));
    let mut message = message.to_owned();
    for argument in given {
        let argument = argument.to_string_lossy();
        let value = match argument.split_once('=') {
            Some((flag, value)) if flag.starts_with("--") => value,
            _ => argument.trim(),
        };
        // A message may quote the whole of a list, or one item.
        let parts = [value].into_iter().chain(value.split(',')).map(str::trim);
        for part in parts.filter(|_| value.contains('@') || value.contains("password=")) {
            for quoted in [part.to_owned(), part.escape_debug().to_string()] {
                if quoted.contains([':', '@', '=']) {
                    message = message.replace(&quoted, "***");
                }
            }
        }
    }
    message
}
