//! Any text, as the value of one of the lobby's flags and as a database's address. The input
//! chooses the flag.

use clap::{Args, Command};
use croupier_lobby::Options;
use croupier_store::Backend;

use crate::{pick, picking};

const PASSWORD: &str = "hunter2";

/// The flags whose values the lobby parses itself, each with its seed.
const FLAGS: &[(&str, &str)] = &[
    ("limit", "chat=20/1s, tables = 500,guests=OFF,"),
    (
        "allow-origin",
        "https://Play.example.com:443/,http://[::1]:80",
    ),
    ("trusted-proxy", "10.0.0.0/8, ::1"),
    ("site-colours", "accent=#0a7"),
    ("retention", "30d 12h"),
];

thread_local! {
    static COMMAND: Command = Options::augment_args(Command::new("lobby").no_binary_name(true));
}

pub fn check(input: &[u8]) {
    is_accepted(input);
}

fn is_accepted(mut input: &[u8]) -> bool {
    let Some((flag, _)) = pick(FLAGS, &mut input) else {
        return false;
    };
    let value = String::from_utf8_lossy(input);
    for address in [&*value, &format!("postgres://me:{PASSWORD}{value}")] {
        if let Err(error) = Backend::of(address) {
            assert!(!error.to_string().contains(PASSWORD));
        }
    }
    let command = COMMAND.with(Command::clone);
    let parsed = command.try_get_matches_from([format!("--{flag}={value}")]);
    let refusal = parsed.err().map(|error| error.to_string());
    assert!(refusal.as_ref().is_none_or(|text| text.contains(flag)));
    refusal.is_none()
}

pub fn seeds() -> Vec<Vec<u8>> {
    let flags = FLAGS.iter().enumerate();
    let seeds = flags.map(|(index, (_, value))| picking(index, value.as_bytes()));
    seeds.collect()
}

#[test]
fn every_seed_is_accepted() {
    for seed in seeds() {
        assert!(is_accepted(&seed), "{}", seed.escape_ascii());
    }
}
