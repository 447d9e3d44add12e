//! Targets that take any text, and are too small for a file each.

use std::{fs, net::IpAddr};

use croupier_games::chess::Fen;
use http::{HeaderMap, HeaderValue};
use serde_json::json;
use tempfile::NamedTempFile;

use crate::{
    address::{FORWARDED_FOR, of_client},
    source_map::places,
    text::line,
    word_filter::WordFilter,
};

/// The filter's work grows with the text, and with the square of the longest word.
const LONGEST_CHAT: usize = 200;

/// Nothing that a client writes into the header changes the address that it is counted against.
pub fn forwarded_for(written: &str) {
    let [proxy, client] = [[10, 0, 0, 1], [203, 0, 113, 9]].map(IpAddr::from);
    let counted = |peer, header: &str| {
        let value = HeaderValue::from_bytes(header.as_bytes()).ok()?;
        let mut headers = HeaderMap::new();
        headers.insert(FORWARDED_FOR, value);
        Some(of_client(peer, &headers, &["10.0.0.0/8".parse().unwrap()]))
    };
    let Some(vouched) = counted(proxy, written) else {
        return;
    };
    assert_eq!(counted(proxy, &vouched.to_string()), Some(vouched));
    assert_eq!(counted(client, written), Some(client));
    let passed_on = format!("{written}, {client}");
    assert_eq!(counted(proxy, &passed_on), Some(client));
}

/// A word list, a zero byte, and what a player has typed.
pub fn chat(input: &str) {
    let parts = input.split_once('\0');
    let Some((list, typed)) = parts.filter(|_| input.len() <= LONGEST_CHAT) else {
        return;
    };
    let Ok(text) = line("text", typed, LONGEST_CHAT) else {
        return;
    };
    assert_eq!(line("text", &text, LONGEST_CHAT).unwrap(), text);

    let file = NamedTempFile::with_prefix("fuzz_").unwrap();
    fs::write(&file, list).unwrap();
    let filter = WordFilter::read(Some(file.path())).unwrap();
    let masked = filter.mask(text.clone());
    assert_eq!(masked.chars().count(), text.chars().count());
    let mut pairs = masked.chars().zip(text.chars());
    assert!(pairs.all(|(shown, typed)| shown == typed || shown == '*'));
    assert!(masked == text || filter.check("text", &text).is_err());
}

pub fn source_maps(input: &str) {
    source_map(input);
    source_lines(input);
}

fn map_with(mappings: &str) -> String {
    json!({"sources": ["a.ts", "b.ts"], "mappings": mappings}).to_string()
}

/// The input is the mappings, and also a stack trace, since a game can write its own.
fn source_map(input: &str) {
    let stack = format!("at f (bundle.js:1:5)\nat bundle.js:3\n{input}");
    let found = places(&stack, &map_with(input));
    assert!(!found.is_empty());
    for place in found {
        let (file, _) = place.split_once(':').unwrap();
        assert!(["a.ts", "b.ts", "bundle.js"].contains(&file));
    }
}

/// Each character is the line of the source from which one line of the bundle comes.
fn source_lines(input: &str) {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let (mut mappings, mut last) = (String::new(), 0);
    for (source_line, number) in input.chars().map(|c| c as usize).zip(1..=20) {
        let mut bits = 2 * source_line.abs_diff(last) + usize::from(source_line < last);
        mappings += "AA";
        while bits >= 32 {
            mappings.push(DIGITS[32 + bits % 32].into());
            bits /= 32;
        }
        mappings.extend([char::from(DIGITS[bits]), 'A', ';']);
        last = source_line;
        let found = places(&format!("at bundle.js:{number}:1"), &map_with(&mappings));
        assert_eq!(found, [format!("a.ts:{}", source_line + 1)]);
    }
}

/// A position, and each that follows it, is read back as it was written.
pub fn position(text: &str) {
    let Ok(fen) = text.parse::<Fen>() else {
        return;
    };
    let reads_back = |fen: &Fen| {
        let text = fen.to_string();
        assert_eq!(text.parse::<Fen>().unwrap().to_string(), text);
    };
    reads_back(&fen);
    fen.board().generate_moves(|moves| {
        for legal in moves {
            reads_back(&fen.after(legal));
        }
        false
    });
}
