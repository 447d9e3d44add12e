//! `croupier admin`. It runs the AdminService's operations on the database, where lobbies notice them.

mod keys;
mod players;
mod queues;
mod tables;

use std::{
    io::{ErrorKind, Write},
    num::ParseIntError,
    time::{Duration, UNIX_EPOCH},
};

use croupier_lobby::operator::{Actor, Operations, to_json};
use croupier_proto::{PlayerId, TableId, time::Millis};
use croupier_store::Store;

const ACTOR: Actor = Actor::CommandLine;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    #[command(flatten)]
    Tables(tables::Command),
    #[command(flatten)]
    Players(players::Command),
    #[command(flatten)]
    Queues(queues::Command),
    /// Issue, list and revoke service keys and API keys
    #[command(subcommand)]
    Key(keys::Command),
}

fn table_id(text: &str) -> Result<TableId, ParseIntError> {
    text.trim().parse().map(TableId)
}

fn player_id(text: &str) -> Result<PlayerId, &'static str> {
    text.trim()
        .parse()
        .map(PlayerId)
        .or(Err("it must be a number: `admin player NAME` finds it"))
}

pub async fn run(command: Command, store: &Store) -> anyhow::Result<()> {
    let operations = &Operations::on(store.clone());
    let lines = match command {
        Command::Tables(command) => tables::run(command, operations, store).await,
        Command::Players(command) => players::run(command, operations, store).await,
        Command::Queues(command) => queues::run(command, operations).await,
        Command::Key(command) => keys::run(command, operations).await,
    }?;
    let mut out = std::io::stdout().lock();
    match (lines.iter()).try_for_each(|line| writeln!(out, "{}", escape(line))) {
        // The reader has stopped, as `head` does, which is no error.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

/// Any line may hold players' text, which must not start a line of its own or steer the terminal.
/// Quotes and backslashes stay as they are, so that JSON can still be read.
fn escape(line: &str) -> String {
    const KEPT: [char; 3] = ['"', '\'', '\\'];
    let pieces = line.split_inclusive(KEPT).map(|piece| {
        let text = piece.trim_end_matches(KEPT);
        format!("{}{}", text.escape_debug(), &piece[text.len()..])
    });
    pieces.collect()
}

/// Escapes in JSON's way all that [`escape`] would, so that the line stays JSON.
fn json_line(type_name: &str, message: &impl prost::Message) -> anyhow::Result<String> {
    let mut line = String::new();
    for c in to_json(type_name, message)?.chars() {
        if c.is_ascii_graphic() || c.escape_debug().len() == 1 {
            line.push(c);
        } else {
            line.extend(
                c.encode_utf16(&mut [0; 2])
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            );
        }
    }
    Ok(line)
}

fn date(time: Millis) -> humantime::Rfc3339Timestamp {
    humantime::format_rfc3339_seconds(UNIX_EPOCH + Duration::from_millis(time.max(0) as u64))
}

#[cfg(test)]
mod tests {
    use super::escape;

    #[test]
    fn only_what_a_terminal_would_not_show_is_escaped() {
        let readable = r#"{"text": "it's \"नमस्ते\", Zoë"}"#;
        assert_eq!(escape(readable), readable);
        assert_eq!(
            escape("a\r\n\u{1b}[2J\u{9b}\"\u{202e}\u{2028}"),
            r#"a\r\n\u{1b}[2J\u{9b}"\u{202e}\u{2028}"#
        );
    }
}
