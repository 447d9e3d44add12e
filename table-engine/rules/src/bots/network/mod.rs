//! A small neural network, in which a game can keep what it has learned about its positions.
//!
//! It uses only arithmetic that IEEE 754 defines exactly, in a fixed order, so a seed gives the
//! same weights and the same moves on any machine.

mod file;
mod layer;
mod learner;

pub use file::BadWeights;
pub use learner::Learner;

use crate::Rng;
use layer::{Layer, MAX_WIDTH};

/// An input's index and its value, which should be of the order of 1. Inputs that are left out
/// count as 0, and cost nothing.
pub type Input = (u32, f32);

/// Estimates `N` chances from a position's inputs, through fully connected layers of rectified
/// linear units. A [`Learner`] trains it.
///
/// ```
/// use croupier_rules::network::{Learner, Network};
/// use croupier_rules::prelude::*;
///
/// // In Nim, the player to move loses from a multiple of four sticks.
/// let mut learner = Learner::new(Network::<1>::new(20, &[32], &mut Rng::seed_from_u64(1)));
/// for _ in 0..300 {
///     for sticks in 0..20 {
///         learner.show(&[(sticks, 1.0)], [f32::from(sticks % 4 != 0)]);
///     }
///     learner.step(0.01);
/// }
/// let weights = learner.network().to_bytes();
///
/// let network = Network::<1>::from_bytes(&weights).unwrap();
/// assert!(network.evaluate(&[(8, 1.0)])[0] < 0.1);
/// assert!(network.evaluate(&[(9, 1.0)])[0] > 0.9);
/// ```
#[derive(Clone)]
pub struct Network<const N: usize> {
    layers: Vec<Layer>,
}

impl<const N: usize> Network<N> {
    /// An untrained network, with a hidden layer of each of these widths. Multiples of 32 waste no
    /// work.
    ///
    /// # Panics
    ///
    /// Unless `N` and each width are from 1 to 256.
    pub fn new(inputs: u16, hidden: &[u16], rng: &mut Rng) -> Self {
        let sizes = [&[inputs], hidden, &[N as u16]].concat();
        let mut network = Self::zeroed(&sizes).expect("a layer has from 1 to 256 units");
        (network.layers.iter_mut()).for_each(|layer| layer.randomise(rng));
        network
    }

    /// The chances for these inputs, each from 0 to 1.
    ///
    /// # Panics
    ///
    /// If an index is not that of one of the network's inputs.
    pub fn evaluate(&self, inputs: &[Input]) -> [f32; N] {
        self.forward(inputs, |_| {})
    }

    /// `sizes` counts the inputs, and then the units of each layer.
    fn zeroed(sizes: &[u16]) -> Option<Self> {
        let layers = sizes.windows(2).map(|pair| Layer::zeroed(pair[0], pair[1]));
        let layers: Vec<Layer> = layers.collect::<Option<_>>()?;
        (layers.last()?.width == N).then_some(Self { layers })
    }

    /// Gives `trace` the active units of each hidden layer.
    fn forward(&self, inputs: &[Input], mut trace: impl FnMut(&[Input])) -> [f32; N] {
        let (mut sums, mut active) = ([0.0; MAX_WIDTH], [(0, 0.0); MAX_WIDTH]);
        self.layers[0].sum(inputs, &mut sums);
        for layer in &self.layers[1..] {
            // This collects the active units without a branch, which would be mispredicted for
            // every other unit.
            let mut count = 0;
            for (unit, &sum) in sums[..layer.inputs].iter().enumerate() {
                active[count % MAX_WIDTH] = (unit as u32, sum);
                count += usize::from(sum > 0.0);
            }
            trace(&active[..count]);
            layer.sum(&active[..count], &mut sums);
        }
        std::array::from_fn(|output| logistic(sums[output]))
    }
}

/// Approximates `exp(-x)` as `(1 - x / 256)²⁵⁶`, since the last digit of `exp` differs between platforms.
fn logistic(x: f32) -> f32 {
    let base = 1.0 - x.clamp(-20.0, 20.0) / 256.0;
    1.0 / (1.0 + (0..8).fold(base, |power, _| power * power))
}
