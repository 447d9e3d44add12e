//! Everything that is written as a change from what came before. The input chooses a check, and the
//! rest is its pieces, with zero bytes between them.

use croupier_proto::{compression::Dictionary, stored::Step, v1::GameState};
use croupier_table::Chain;
use serde_json::{Value, json};

use crate::{cluster::view_patch::ViewPatch, pick, picking, play::MOMENTS, views::Views};

const CHECKS: &[fn(&[u8])] = &[states, stored_chain, responses, compressed, views];
const SETTINGS: &[u8] = b"{}\nthe base, against which format 1 compressed a state";
const MOST_PIECES: usize = 40;
/// serde_json reads only 128 levels, and a patch lies deeper than its view.
const MOST_BRACKETS: usize = 100;

pub fn check(mut input: &[u8]) {
    if let Some(check) = pick(CHECKS, &mut input) {
        check(input);
    }
}

fn pieces(input: &[u8]) -> impl Iterator<Item = &[u8]> {
    input.split(|&byte| byte == 0).take(MOST_PIECES)
}

/// Stores a state after those in `stored`. It must come back, both step by step and in one reading.
fn store(state: &[u8], writer: &mut Chain, stored: &mut Vec<u8>) {
    let mut step = Step {
        state: state.to_vec(),
        ..Step::default()
    };
    writer.shorten(&mut step);
    let mut reader = Chain::read(SETTINGS, stored).unwrap();
    reader.advance(SETTINGS, &step).unwrap();
    assert_eq!(reader.plain(), state);
    match step.take_state() {
        (difference, true) => stored.extend(difference),
        (whole, false) => *stored = whole,
    }
    assert_eq!(Chain::read(SETTINGS, stored).unwrap().plain(), state);
}

fn chain_of(input: &[u8]) -> Vec<u8> {
    let (mut writer, mut stored) = (Chain::default(), Vec::new());
    pieces(input).for_each(|state| store(state, &mut writer, &mut stored));
    stored
}

fn states(input: &[u8]) {
    chain_of(input);
}

/// Any bytes that can be read as a chain can also be continued.
fn stored_chain(input: &[u8]) {
    if let Ok(mut chain) = Chain::read(SETTINGS, input) {
        store(input, &mut chain, &mut input.to_vec());
    }
}

fn responses(input: &[u8]) {
    let (mut sender, mut receiver) = (Dictionary::default(), Dictionary::default());
    for response in pieces(input) {
        let received = receiver.decompress(&sender.compress(response));
        assert_eq!(received.as_deref(), Some(response));
    }
}

/// After any message that a client accepts, it can go on with a sender who had sent the same.
fn compressed(input: &[u8]) {
    let (mut sender, mut receiver) = (Dictionary::default(), Dictionary::default());
    receiver.decompress(&sender.compress(SETTINGS)).unwrap();
    if let Some(response) = receiver.decompress(input) {
        sender.compress(&response);
        let again = receiver.decompress(&sender.compress(&response));
        assert_eq!(again, Some(response));
    }
}

/// The Rust client must turn the lobby's patches into the views that they were made from.
fn views(input: &[u8]) {
    let (mut client, mut last) = (Views::default(), "");
    for text in pieces(input).filter_map(|piece| str::from_utf8(piece).ok()) {
        let Ok(view) = serde_json::from_str::<Value>(text) else {
            continue;
        };
        // serde_json gives keys that begin so a meaning of its own.
        if text.matches(['[', '{']).count() > MOST_BRACKETS || text.contains("$serde") {
            continue;
        }
        let mut state = GameState::default();
        match ViewPatch::new(last.into(), text).json {
            Some(patch) => {
                assert!(patch == "[]" || patch.len() <= text.len());
                state.view_patch_json = patch;
            }
            None => state.view_json = text.into(),
        }
        client.restore(1, &mut state).unwrap();
        assert_eq!(client.0[&1], view);
        last = text;
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    let long = "so that a patch is shorter than the view, ".repeat(12);
    let views = [
        json!({"a": long, "deck": [1, 2, 3, long], "seats": [{"a/b~": 1.5, "c": long}]}),
        json!({"a": long, "deck": [1, 3, long], "seats": [{"a/b~": null, "c": long}, 7], "z": {}}),
    ];
    let views = views.map(|view| view.to_string()).join("\0");
    let runs = MOMENTS.chunks(3).step_by(20).flat_map(|run| {
        let states: Vec<_> = run.iter().map(|moment| &moment.step.state[..]).collect();
        let states = states.join(&0);
        let message = Dictionary::default().compress(&states);
        [states.clone(), chain_of(&states), states, message]
            .into_iter()
            .enumerate()
    });
    let seeds = runs.chain([(4, views.into_bytes())]);
    seeds.map(|(kind, rest)| picking(kind, &rest)).collect()
}
