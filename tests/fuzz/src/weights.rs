//! Any bytes, as the weights of a bot's network.

use croupier_rules::{Rng, network::Network, prelude::SeedableRng};

pub fn check(input: &[u8]) {
    if let Ok(network) = Network::<2>::from_bytes(input) {
        let chances = network.evaluate(&[]);
        assert_eq!(network.to_bytes().len(), input.len());
        // Enormous weights can overflow, which is no fault of the reader.
        assert!(
            chances
                .iter()
                .all(|it| it.is_nan() || (0.0..=1.0).contains(it))
        );
    }
}

pub fn seeds() -> Vec<Vec<u8>> {
    vec![Network::<2>::new(3, &[4, 2], &mut Rng::seed_from_u64(1)).to_bytes()]
}
