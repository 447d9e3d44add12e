//! Side moves race with each other and with the awaited move, so the game must bear any order.

use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use super::outcome::Outcome;
use super::{Check, Failure, legality};
use crate::history::Step;
use crate::logic::Logic;
use crate::path::Path;
use crate::{Automaton, Level, Match, Rng};

/// Every check is made at one position in this many, since any slot may have many side moves.
const CHECK_EVERY: u32 = 4;
/// How many orders of the same moves are tried there.
const ORDERS: usize = 3;
/// A game makes at most this many side moves during one wait.
const MOST_A_WAIT: usize = 3;

/// Checks the side moves of this position. Now and then, it returns one for the game to make next.
pub(super) fn check<L: Logic>(
    game: &Automaton<L>,
    awaited: &Step,
    level: Level,
    rng: &mut Rng,
) -> Result<Step, Failure> {
    if !game.has_side_moves() {
        return Ok(None);
    }
    let is_checked = rng.random_ratio(1, CHECK_EVERY);
    let mut racing: Vec<Step> = Vec::new();
    for moves in (0..game.slots).filter_map(|slot| game.open_side(slot).ok()) {
        if is_checked {
            legality::check(game, &moves, &legality::walk(game, &moves)?, rng)?;
        }
        // Each slot sends two, as a player does who changes their mind.
        let drawn = [(); 2].map(|()| moves.spell(&mut Path::default(), Some(rng)));
        racing.extend(drawn.into_iter().flatten().map(|k| Some((moves.slot, k))));
    }
    let next = match level {
        _ if game.side_movers.len() >= MOST_A_WAIT || rng.random() => None,
        Level::Random => racing.choose(rng).cloned().flatten(),
        _ => {
            let slot = rng.random_range(0..game.slots);
            game.bot_side_move(slot).map(|keys| (slot, keys))
        }
    };
    if is_checked && !racing.is_empty() {
        racing.push(awaited.clone());
        for _ in 0..ORDERS {
            racing.shuffle(rng);
            race(game, &racing, rng)?;
        }
    }
    Ok(next)
}

/// Takes the steps in this order, and checks that nobody is left without a move. A step that has
/// become illegal is refused, as at a table.
fn race<L: Logic>(game: &Automaton<L>, steps: &[Step], rng: &mut Rng) -> Result<(), Failure> {
    let (mut now, mut made) = (game.clone(), Vec::new());
    for step in steps {
        let Some(next) = Outcome::unnoted(&now, step, rng.random()) else {
            continue;
        };
        now = next.game;
        made.extend(step);
        let must_move = match now.awaits() {
            None => break,
            Some(crate::Awaits::Reaction(_)) => continue,
            Some(awaits) => awaits.slots(),
        };
        let is_stuck = |&slot: &usize| {
            now.moves_of(slot)
                .spell(&mut Path::default(), None)
                .is_none()
        };
        if let Some(slot) = must_move.iter().find(is_stuck) {
            return Err(Failure {
                check: Check::SideMoves,
                message: format!("after {made:?}, slot {slot} must move and cannot"),
            });
        }
    }
    Ok(())
}
