//! Any bytes from a WebSocket's client. The input chooses an encoding, and whether the rest is raw
//! frames or the payload of one sound frame.

use std::io::Cursor;

use croupier_lobby::websocket::{Encoding, Messages};
use croupier_proto::{
    Reason, Refusal,
    v1::{PlayRequest, PlayResponse},
};
use futures_util::{FutureExt, TryStreamExt};
use http::{HeaderMap, header::SEC_WEBSOCKET_PROTOCOL};
use prost::Message;

use crate::{pick, picking};

const JSON: &str = "croupier.v1.json";
const PROTO: &str = "croupier.v1.proto";
/// The subprotocol, and whether the input is raw frames.
const KINDS: &[(&str, bool)] = &[(JSON, false), (JSON, true), (PROTO, false), (PROTO, true)];

const REQUESTS: &[&str] = &[
    r#"{"ticket": "crp_x", "followMine": {"views": true, "stay_for_chat": false}}"#,
    r#"{"follow": {"tableId": "7", "fromIndex": 3, "lastEventTime": "2026-01-02T03:04:05.678Z"}}"#,
    r#"{"turn": {"tableId": 7, "move": ["play", "QS"], "decisionId": "2"}, "tag": 18446744073709551615}"#,
    r#"{"say": {"tableId": 7e0, "text": "Привет \ud83c\udca1 \"<b>\""}}"#,
    r#"{"unfollowTableId": -1, "tag": null}"#,
];

const FINAL: u8 = 0x80;
const BINARY: u8 = 2;
const CLOSE: u8 = 8;
const PING: u8 = 9;

/// With a mask of zeros, which leaves the payload readable for the fuzzer.
fn frame(first_byte: u8, payload: &[u8]) -> Vec<u8> {
    let length = match payload.len() {
        short @ ..126 => vec![0x80 | short as u8],
        long => [&[0xff][..], &(long as u64).to_be_bytes()].concat(),
    };
    [&[first_byte][..], &length, &[0; 4], payload].concat()
}

fn encoding(subprotocol: &str) -> Encoding {
    let offer = HeaderMap::from_iter([(SEC_WEBSOCKET_PROTOCOL, subprotocol.parse().unwrap())]);
    Encoding::agree(&offer, &mut HeaderMap::new()).unwrap()
}

/// Reads as the lobby does, and closes. Gives the requests, the refusal, and what was written.
fn read(subprotocol: &str, frames: &[u8]) -> (Vec<PlayRequest>, Option<Refusal>, Vec<u8>) {
    let (mut requests, mut written) = (Vec::new(), Cursor::new(Vec::new()));
    let reading = async {
        let connection = tokio::io::join(frames, &mut written);
        let mut messages = Messages::new(connection, encoding(subprotocol)).await;
        let refusal = loop {
            match messages.try_next().await {
                Ok(Some(request)) => requests.push(request),
                end => break end.err(),
            }
        };
        let _ = messages.close(refusal.clone()).await;
        refusal
    };
    let refusal = reading.now_or_never().expect("it waits for nothing");
    (requests, refusal, written.into_inner())
}

pub fn check(input: &[u8]) {
    is_accepted(input);
}

fn is_accepted(mut input: &[u8]) -> bool {
    let Some(&(subprotocol, is_raw)) = pick(KINDS, &mut input) else {
        return false;
    };
    let frames = match is_raw {
        true => input.to_vec(),
        false => frame(FINAL | BINARY, input),
    };
    let (requests, refusal, written) = read(subprotocol, &frames);
    assert!(is_raw || requests.len() + usize::from(refusal.is_some()) == 1);
    let Some(refusal) = refusal else {
        return true;
    };
    assert_eq!(refusal.reason, Reason::ParamInvalid);
    assert_eq!(refusal.get("field"), Some("request"));

    // Only a client that has closed is not told why.
    let mut last = Vec::new();
    let response = PlayResponse {
        error: Some(refusal.into()),
        ..Default::default()
    };
    encoding(subprotocol).encode(&response, &mut last).unwrap();
    let is_told = written.ends_with(b"ERROR_PARAM_INVALID") && written.len() > last.len();
    assert!(is_told || written.contains(&(FINAL | CLOSE)) && is_raw);
    false
}

pub fn seeds() -> Vec<Vec<u8>> {
    let conversation = |payload: &[u8]| {
        let (start, end) = payload.split_at(payload.len() / 2);
        let frames = [
            frame(FINAL | BINARY, payload),
            frame(BINARY, start),
            frame(FINAL | PING, b"there?"),
            frame(FINAL, end),
            frame(FINAL | CLOSE, &1000_u16.to_be_bytes()),
        ];
        frames.concat()
    };
    let seeds = REQUESTS.iter().flat_map(|json| {
        let json = json.as_bytes();
        let proto = encoding(JSON).decode(json).unwrap().encode_to_vec();
        [
            json.to_vec(),
            conversation(json),
            proto.clone(),
            conversation(&proto),
        ]
        .into_iter()
        .enumerate()
    });
    seeds.map(|(kind, rest)| picking(kind, &rest)).collect()
}

#[test]
fn every_seed_is_accepted_and_any_one_wrong_byte_is_survived() {
    let mut refused = 0;
    for seed in seeds() {
        assert!(is_accepted(&seed), "{}", seed.escape_ascii());
        for (index, bits) in (2..seed.len()).flat_map(|index| [(index, 1), (index, 0x88)]) {
            let mut damaged = seed.clone();
            damaged[index] ^= bits;
            refused += usize::from(!is_accepted(&damaged));
        }
    }
    assert!(refused > 1000, "{refused}");
}
