//! A network as bytes, in little-endian words of 16 bits. First comes the number of sizes, and then
//! the sizes: the inputs, and each layer's units. A scale follows, and then each weight multiplied
//! by that scale.

use super::Network;

/// The bytes are not those of a network with this many outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("these are not the whole weights of a network with {outputs} outputs")]
pub struct BadWeights {
    outputs: usize,
}

impl<const N: usize> Network<N> {
    /// The network's shape, and its weights rounded to two bytes each.
    pub fn to_bytes(&self) -> Vec<u8> {
        let weights = || {
            self.layers
                .iter()
                .flat_map(|layer| layer.weights())
                .flatten()
        };
        let largest = weights().fold(1.0, |largest, weight| weight.abs().max(largest));
        let scale = (f32::from(i16::MAX) / largest).floor();
        let mut words = vec![self.layers.len() as u16 + 1];
        words.extend(self.layers.iter().map(|layer| layer.inputs as u16));
        words.extend([N as u16, scale as u16]);
        words.extend(weights().map(|weight| ((weight * scale).round() as i16).cast_unsigned()));
        words.into_iter().flat_map(u16::to_le_bytes).collect()
    }

    /// Reads what [`Network::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, BadWeights> {
        Self::read(bytes).ok_or(BadWeights { outputs: N })
    }

    fn read(bytes: &[u8]) -> Option<Self> {
        let (words, odd_byte) = bytes.as_chunks();
        let mut words = words.iter().copied().map(u16::from_le_bytes);
        let count = words.next()?;
        let sizes: Vec<u16> = words.by_ref().take(count.into()).collect();
        let scale = f32::from(words.next().filter(|&scale| scale > 0)?);
        // The length is checked first, since corrupt sizes could ask for gigabytes.
        let weights_of = |layer: &[u16]| (u64::from(layer[0]) + 1) * u64::from(layer[1]);
        let weights: u64 = sizes.windows(2).map(weights_of).sum();
        if weights != words.len() as u64 || !odd_byte.is_empty() {
            return None;
        }
        let mut network = Self::zeroed(&sizes)?;
        let rows = network
            .layers
            .iter_mut()
            .flat_map(|layer| layer.weights_mut());
        for (weight, word) in rows.flatten().zip(words) {
            *weight = f32::from(word.cast_signed()) / scale;
        }
        Some(network)
    }
}
