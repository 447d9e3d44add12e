//! Protobuf's JSON mapping for the public API, read from its descriptors.

use std::sync::LazyLock;

use croupier_proto::{Refusal, v1};
use prost_reflect::{DescriptorPool, DynamicMessage, MessageDescriptor, MethodDescriptor};

/// Windows editors put it at the start of a file.
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// A parse error may quote the request, so it is cut to this length.
const MAX_CAUSE_CHARS: usize = 300;

static API: LazyLock<DescriptorPool> =
    LazyLock::new(|| DescriptorPool::decode(v1::DESCRIPTORS).expect("the build compiled them"));

/// The method at `/SERVICE/METHOD`.
pub fn method(path: &str) -> Option<MethodDescriptor> {
    let (service, name) = path.strip_prefix('/')?.split_once('/')?;
    let service = API.get_service_by_name(service)?;
    service.methods().find(|method| method.name() == name)
}

/// An unknown field is refused: ignoring a misspelt `private` would open the table to all.
pub fn parse(kind: MessageDescriptor, json: &[u8]) -> Result<DynamicMessage, Refusal> {
    let json = json.strip_prefix(BYTE_ORDER_MARK).unwrap_or(json);
    let mut reader = serde_json::Deserializer::from_slice(json);
    let mut track = serde_path_to_error::Track::new();
    let tracked = serde_path_to_error::Deserializer::new(&mut reader, &mut track);
    let message = DynamicMessage::deserialize(kind.clone(), tracked);
    let message = message.and_then(|message| reader.end().map(|()| message));
    message.map_err(|error| {
        let (name, path) = (kind.name(), track.path());
        let place = match path.iter().len() {
            0 => String::new(),
            _ => format!("{path}: "),
        };
        let cause = format!("{place}{error}");
        let problem = format_args!("is no {name} in JSON: {cause:.MAX_CAUSE_CHARS$}");
        Refusal::invalid("request", problem)
    })
}

/// The JSON of an encoded message of the lobby's own.
pub fn print(kind: MessageDescriptor, encoded: &[u8]) -> Result<String, Refusal> {
    let unprintable = |error: &dyn std::error::Error| {
        Refusal::unavailable(format!("the answer has no form in JSON: {error}"))
    };
    let message = DynamicMessage::decode(kind, encoded).map_err(|error| unprintable(&error))?;
    serde_json::to_string(&message).map_err(|error| unprintable(&error))
}

/// The JSON of a message of the API, given the name of its type.
pub fn to_json(type_name: &str, message: &impl prost::Message) -> Result<String, Refusal> {
    let kind = API.get_message_by_name(&format!("croupier.v1.{type_name}"));
    print(
        kind.expect("the API has such a message"),
        &message.encode_to_vec(),
    )
}

#[cfg(test)]
mod tests {
    use prost::Message;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;

    const TURN: &str = r#"{"turn":{"tableId":"7","move":["play","QS"]},"tag":"3"}"#;

    fn request() -> MessageDescriptor {
        method("/croupier.v1.TableService/Play").unwrap().input()
    }

    fn again(json: &[u8]) -> Result<String, Refusal> {
        print(request(), &parse(request(), json)?.encode_to_vec())
    }

    #[test]
    fn json_is_read_as_people_write_it() {
        let typed =
            "\u{feff} {\"tag\": 3,\r\n\"turn\": {\"table_id\": 7, \"move\": [\"play\", \"QS\"]}}\n";
        assert_eq!(again(typed.as_bytes()).unwrap(), TURN);
    }

    #[test]
    fn a_mistake_is_named() {
        let deep = "{\"turn\":".to_owned() + &"[".repeat(60_000);
        for (json, cause) in [
            (r#"{"turn": {"tabel_id": 7}}"#, "tabel_id"),
            (r#"{"turn": {"move": "QS"}}"#, "turn.move"),
            (r#"{"tag": 1} {"tag": 2}"#, "trailing characters"),
            (r#"{"tag": 1"#, "EOF"),
            (&deep, "invalid type"),
        ] {
            let message = again(json.as_bytes()).unwrap_err().message;
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn damaged_json_is_refused_or_means_what_it_prints_as() {
        let mut random = StdRng::seed_from_u64(18);
        let mut accepted = 0;
        for _ in 0..5000 {
            let mut json = TURN.as_bytes().to_vec();
            for _ in 0..random.random_range(1..4) {
                let (at, from) = (
                    random.random_range(0..json.len()),
                    random.random_range(0..json.len()),
                );
                json[at] = if random.random() {
                    json[from]
                } else {
                    random.random()
                };
            }
            if let Ok(printed) = again(&json) {
                assert_eq!(again(printed.as_bytes()).unwrap(), printed);
                accepted += 1;
            }
        }
        assert!((50..2500).contains(&accepted), "{accepted}");
    }
}
