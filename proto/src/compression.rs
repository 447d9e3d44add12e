//! The compression of the WebSocket's subprotocol `croupier.v1.proto.lz4`.
//!
//! A response is too short to compress alone, but it is much like the ones before it. So each is
//! sent as its length, in a varint, and then an LZ4 block whose dictionary is the end of the
//! earlier responses.

use lz4_flex::block;

pub const SUBPROTOCOL: &str = "croupier.v1.proto.lz4";
const DICTIONARY_BYTES: usize = 1024;
/// LZ4 expands nothing by more, so a greater length is corrupt.
const GREATEST_RATIO: usize = 255;

/// The last bytes of one socket's responses. Each end of the socket keeps its own.
#[derive(Default)]
pub struct Dictionary(Vec<u8>);

impl Dictionary {
    pub fn compress(&mut self, response: &[u8]) -> Vec<u8> {
        let block = block::compress_with_dict(response, &self.0);
        self.remember(response);
        let mut message = Vec::with_capacity(block.len() + size_of::<u32>());
        prost::encode_length_delimiter(response.len(), &mut message).expect("a vector has room");
        message.extend(block);
        message
    }

    /// `None` if the message is corrupt.
    pub fn decompress(&mut self, mut message: &[u8]) -> Option<Vec<u8>> {
        let length = prost::decode_length_delimiter(&mut message).ok()?;
        let length = length.min(GREATEST_RATIO * message.len());
        let response = block::decompress_with_dict(message, length, &self.0).ok()?;
        self.remember(&response);
        Some(response)
    }

    fn remember(&mut self, response: &[u8]) {
        let new = &response[response.len().saturating_sub(DICTIONARY_BYTES)..];
        let excess = (self.0.len() + new.len()).saturating_sub(DICTIONARY_BYTES);
        self.0.drain(..excess);
        self.0.reserve_exact(DICTIONARY_BYTES - self.0.len());
        self.0.extend_from_slice(new);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn responses_of_any_length_come_back_and_a_repeated_one_is_short() {
        let (mut sender, mut receiver) = (Dictionary::default(), Dictionary::default());
        let mut sent = Vec::new();
        for length in [0, 1, 1023, 1024, 100_000, 0, 200, 200] {
            let response: Vec<u8> = (0..length).map(|n: u32| (n * 7 % 251) as u8).collect();
            sent = sender.compress(&response);
            assert_eq!(receiver.decompress(&sent), Some(response));
        }
        assert!(sent.len() < 20, "{} bytes", sent.len());
        assert_eq!(Dictionary::default().decompress(&sent), None);
    }
}
