//! Choosing by a stage's own evaluation: a glance at each move, then a close look at the best.

use super::{BREADTH, Decision};
use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::weighing::Choice;
use crate::{Ask, Rng};

/// How many different moves are evaluated. Where there are more, their ratings decide which.
const MAX_MOVES: usize = 500;

/// Whether the stage evaluates this decision's moves.
pub(super) fn is_offered<L: Logic>(decision: &Decision<L>) -> bool {
    value(&decision.moves, &mut Path::default(), false).is_some()
}

pub(super) fn choose<L: Logic>(decision: &Decision<L>, effort: f32, rng: &mut Rng) -> Choice {
    let breadth = BREADTH.max((decision.search().budget as f32 * effort) as usize);
    let choices = decision.best_rated(breadth, MAX_MOVES, rng);
    let mut field: Vec<(f32, Choice)> = choices.into_iter().map(|c| (0.0, c)).collect();
    let candidates = (decision.search().candidates as f32 * effort).ceil() as usize;
    for (closely, keep) in [(false, candidates.max(1)), (true, 1)] {
        if field.len() > keep {
            for (worth, choice) in &mut field {
                let path = choice.as_mut();
                *worth =
                    (path.and_then(|path| value(&decision.moves, path, closely))).unwrap_or(0.0);
            }
            field.sort_by(|a, b| b.0.total_cmp(&a.0));
            field.truncate(keep);
        }
    }
    field.pop()?.1
}

fn value<L: Logic>(moves: &Moves<L>, path: &mut Path, closely: bool) -> Option<f32> {
    let ask = &mut Ask::along(moves.slot, path, None);
    moves
        .logic
        .evaluate(moves.of.stage, &moves.view, ask, closely)
}
