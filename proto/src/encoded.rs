//! Steps and updates in their encoded form. An engine passes on one of each for every move, and
//! decoding them there would cost it more than the rest of its work.

use prost::{DecodeError, Message, bytes::Bytes};

use crate::{link, stored};

/// A [`stored::Step`], with what the store needs to know of it.
#[derive(Message)]
pub struct EncodedStep {
    /// The encoded step, without its state.
    #[prost(bytes = "bytes", tag = "1")]
    bytes: Bytes,
    /// Its `state` or its `difference`.
    #[prost(bytes = "bytes", tag = "4")]
    pub state: Bytes,
    #[prost(bool, tag = "5")]
    pub is_difference: bool,
    #[prost(uint64, tag = "2")]
    pub next_index: u64,
    #[prost(bool, tag = "3")]
    pub unattended: bool,
    /// The players who sit down in this step.
    #[prost(int64, repeated, tag = "40")]
    pub joiners: Vec<i64>,
}

impl EncodedStep {
    /// Takes the state out of `step`.
    pub fn new(step: &mut stored::Step) -> Self {
        let (state, is_difference) = step.take_state();
        Self {
            state: state.into(),
            is_difference,
            bytes: step.encode_to_vec().into(),
            next_index: step.next_index(),
            unattended: step.unattended,
            joiners: step
                .events
                .iter()
                .filter_map(|event| Some(event.joiner()?.0))
                .collect(),
        }
    }

    /// Encodes a [`stored::Steps`] that holds this step alone, without its state.
    pub fn to_row(&self, number: i64) -> Vec<u8> {
        #[derive(Message)]
        struct Steps {
            #[prost(bytes = "bytes", optional, tag = "1")]
            step: Option<Bytes>,
            #[prost(int64, tag = "3")]
            number: i64,
        }
        let step = Some(self.bytes.clone());
        Steps { step, number }.encode_to_vec()
    }
}

/// A [`link::Update`] in parts. Protobuf reads parts that follow each other as one message.
#[derive(Message)]
pub struct EncodedUpdate {
    /// The fields that an engine fills in or amends.
    #[prost(message, required, tag = "1")]
    pub head: link::Update,
    #[prost(bytes = "bytes", tag = "2")]
    body: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    views: Bytes,
}

impl From<link::Update> for EncodedUpdate {
    fn from(mut body: link::Update) -> Self {
        let head = link::Update {
            info: body.info.take(),
            snapshot: body.snapshot,
            ..link::Update::default()
        };
        let views = link::Update {
            state: body.state.take(),
            views: std::mem::take(&mut body.views),
            ..link::Update::default()
        };
        Self {
            head,
            body: body.encode_to_vec().into(),
            views: views.encode_to_vec().into(),
        }
    }
}

impl EncodedUpdate {
    /// The encoded update for a lobby with this interest.
    pub fn join(&self, interest: link::Interest) -> Bytes {
        let views: &[u8] = match interest {
            link::Interest::Views => &self.views,
            _ => &[],
        };
        let mut bytes = Vec::with_capacity(self.head.encoded_len() + self.body.len() + views.len());
        self.head.encode_raw(&mut bytes);
        bytes.extend_from_slice(&self.body);
        bytes.extend_from_slice(views);
        bytes.into()
    }
}

impl link::LinkResponse {
    pub fn decode_updates(&self) -> Result<Vec<link::Update>, DecodeError> {
        let decode = |bytes: &Bytes| link::Update::decode(&bytes[..]);
        self.updates.iter().map(decode).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_is_encoded_as_if_its_step_had_been_decoded() {
        let mut step = stored::Step {
            first_index: 7,
            events: vec![stored::Event::default(); 2],
            state: b"state".to_vec(),
            ..Default::default()
        };
        let row = EncodedStep::new(&mut step).to_row(5);
        let steps = stored::Steps {
            steps: vec![step],
            number: 5,
            ..Default::default()
        };
        assert_eq!(row, steps.encode_to_vec());
    }

    #[test]
    fn only_a_lobby_that_wants_views_gets_them() {
        let mut update = link::Update {
            next_index: 3,
            events: vec![stored::Event::default()],
            info: Some(Box::default()),
            state: Some(Default::default()),
            views: vec![stored::Secret::default()],
            ..Default::default()
        };
        let encoded = EncodedUpdate::from(update.clone());
        let received = |interest| link::Update::decode(encoded.join(interest)).unwrap();
        assert_eq!(received(link::Interest::Views), update);
        (update.state, update.views) = (None, Vec::new());
        assert_eq!(received(link::Interest::Events), update);
    }
}
