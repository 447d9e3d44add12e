//! Learning by self-play, from random weights and with no cube. A position's target is what the
//! networks make of the positions that followed it: temporal-difference learning, TD(λ).

use croupier_rules::network::{Learner, Network};
use croupier_rules::prelude::*;

use super::chances::{Chances, Networks};
use super::inputs::{CONTACT_INPUTS, Inputs, RACE_INPUTS};
use super::plays::plays;
use crate::backgammon::board::{Board, START};

/// How many recent examples a batch is drawn from, so that it holds many different games.
const MEMORY: usize = 16_384;
const BATCH: usize = 128;
/// A batch is learned after this many new examples, so each is seen a little over twice.
const NEW_PER_BATCH: usize = 56;
/// The share of turns that are played at random, so that bad positions are learned too.
const EXPLORATION: f64 = 0.02;

/// A network in training, and its recent examples.
struct Student {
    learner: Learner<5>,
    examples: Vec<(Board, Chances)>,
    seen: usize,
}

impl Student {
    fn new(inputs: u16, hidden: &[u16], rng: &mut Rng) -> Self {
        Self {
            learner: Learner::new(Network::new(inputs, hidden, rng)),
            examples: Vec::new(),
            seen: 0,
        }
    }

    fn study(&mut self, example: (Board, Chances), rate: f32, rng: &mut Rng) {
        match self.examples.get_mut(self.seen % MEMORY) {
            Some(oldest) => *oldest = example,
            None => self.examples.push(example),
        }
        self.seen += 1;
        if self.seen.is_multiple_of(NEW_PER_BATCH) {
            for _ in 0..BATCH {
                let drawn = rng.random_range(0..self.examples.len() as u32);
                let (board, target) = &self.examples[drawn as usize];
                let inputs = Inputs::of(&board.own, &board.rival);
                self.learner.show(inputs.list(), target.0);
            }
            self.learner.step(rate);
        }
    }
}

/// One turn of a game.
struct Played {
    /// The board before the roll.
    board: Board,
    /// The roller's chances after the best play.
    best: Chances,
    /// A random play was made in place of the best, so the rest of the game says nothing of this position.
    explored: bool,
}

/// Gives the weights for contact and for races. `report` hears how many games have been played.
pub fn train(games: u32, seed: u64, mut report: impl FnMut(u32)) -> [Vec<u8>; 2] {
    let rng = &mut Rng::seed_from_u64(seed);
    let mut contact = Student::new(CONTACT_INPUTS, &[160, 32], rng);
    let mut race = Student::new(RACE_INPUTS, &[64, 32], rng);
    for game in 0..games {
        let left = 1.0 - game as f32 / games as f32;
        let (rate, lambda) = (1e-3 * left * left + 5e-6, 0.6 * left);
        let networks = Networks {
            contact: contact.learner.network(),
            race: race.learner.network(),
        };
        let mut later: Option<Chances> = None;
        for Played {
            board,
            best,
            explored,
        } in play(networks, rng).into_iter().rev()
        {
            let outcome = later.filter(|_| !explored).map_or(best, Chances::reversed);
            let blend = |i: usize| best.0[i] + lambda * (outcome.0[i] - best.0[i]);
            let target = Chances(std::array::from_fn(blend));
            let is_race = Inputs::of(&board.own, &board.rival).is_race;
            let student = if is_race { &mut race } else { &mut contact };
            student.study((board, target), rate, rng);
            later = Some(target);
        }
        report(game + 1);
    }
    [contact, race].map(|student| student.learner.network().to_bytes())
}

fn play(networks: Networks, rng: &mut Rng) -> Vec<Played> {
    let (mut board, mut turns) = (Board::new(START, START), Vec::new());
    loop {
        let dice = [(); 2].map(|()| rng.random_range(1..=6_u32) as usize);
        let ends = plays(&board, dice);
        let judged = ends.iter().map(|end| (end, networks.after(end)));
        let (mut end, best) = judged
            .max_by(|a, b| a.1.points().total_cmp(&b.1.points()))
            .expect("every roll leads somewhere");
        let explored = rng.random_bool(EXPLORATION);
        if explored {
            end = &ends[rng.random_range(0..ends.len() as u32) as usize];
        }
        turns.push(Played {
            board,
            best,
            explored,
        });
        if end.win().is_some() {
            return turns;
        }
        board = end.reversed();
    }
}
