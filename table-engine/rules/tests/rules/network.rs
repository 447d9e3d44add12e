use croupier_rules::network::{Input, Learner, Network};
use croupier_rules::prelude::*;

fn untrained() -> Network<2> {
    Network::new(3, &[40, 20], &mut Rng::seed_from_u64(1))
}

fn inputs(bits: u32) -> Vec<Input> {
    (0..3)
        .filter(|bit| bits >> bit & 1 == 1)
        .map(|bit| (bit, 1.0))
        .collect()
}

#[test]
fn a_network_learns_chances_that_no_line_separates_and_keeps_them_as_bytes() {
    let target = |bits: u32| [(bits.count_ones() % 2) as f32, 0.1 + bits as f32 / 10.0];
    let mut learner = Learner::new(untrained());
    for _ in 0..1000 {
        (0..8).for_each(|bits| learner.show(&inputs(bits), target(bits)));
        learner.step(0.003);
    }
    let stored = Network::<2>::from_bytes(&learner.network().to_bytes()).unwrap();
    for bits in 0..8 {
        let [learned, read] = [learner.network(), &stored].map(|net| net.evaluate(&inputs(bits)));
        for output in 0..2 {
            assert!(
                (learned[output] - target(bits)[output]).abs() < 0.03,
                "{bits}: {learned:?}"
            );
            assert!(
                (learned[output] - read[output]).abs() < 1e-3,
                "{bits}: {read:?}"
            );
        }
    }
}

#[test]
fn weights_that_are_cut_short_too_long_or_of_another_shape_are_refused() {
    let bytes = untrained().to_bytes();
    for length in 0..bytes.len() {
        assert!(
            Network::<2>::from_bytes(&bytes[..length]).is_err(),
            "{length}"
        );
    }
    for extra in [&[0][..], &[0, 0]] {
        assert!(Network::<2>::from_bytes(&[&bytes, extra].concat()).is_err());
    }
    let refusal = Network::<1>::from_bytes(&bytes).err().unwrap();
    assert!(refusal.to_string().contains("not the whole weights"));
}

#[test]
fn sizes_that_would_take_gigabytes_are_refused_without_their_weights() {
    let words = [&[u16::MAX][..], &[256; 65_534], &[2, 1]].concat();
    let bytes: Vec<u8> = words.into_iter().flat_map(u16::to_le_bytes).collect();
    assert!(Network::<2>::from_bytes(&bytes).is_err());
}
