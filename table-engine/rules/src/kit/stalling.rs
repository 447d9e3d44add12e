//! Looks for a way in which one slot can keep the game going round, while its rivals have no say.

use std::collections::BTreeSet;

use rand::{RngExt, SeedableRng};

use super::{Check, Failure};
use crate::context::to_json;
use crate::logic::Logic;
use crate::path::Path;
use crate::{Automaton, Awaits, Context, Match, Rng, Slot};

/// The search begins at one position in this many.
const SEARCH_EVERY: u32 = 8;
/// How many moves are tried for one after which the slot moves again.
const TRIES: usize = 8;
/// A turn of this many moves counts as endless even if no state repeats, as when the state has a counter.
const ENDLESS_TURN: u32 = 500;
/// How many steps of the others may lie between two of the slot's moves.
const MOST_BETWEEN: usize = 8;

pub(super) fn check<L: Logic>(game: &Automaton<L>, rng: &mut Rng) -> Result<(), Failure> {
    let Some(slot) = game.awaits().and_then(Awaits::turn) else {
        return Ok(());
    };
    if game.slots == 1 || !rng.random_ratio(1, SEARCH_EVERY) {
        return Ok(());
    }
    let (mut now, mut made, mut seen) = (game.clone(), Vec::new(), BTreeSet::new());
    (now.history, now.progress.moves) = (None, 0);
    for _ in 0..2 * ENDLESS_TURN {
        let is_repeated = !seen.insert((now.stage, to_json(&now.game)));
        if is_repeated || now.progress.turn.is_some_and(|turn| turn.1 >= ENDLESS_TURN) {
            let last = &made[made.len().saturating_sub(4)..];
            return Err(Failure {
                check: Check::Stalling,
                message: format!(
                    "slot {slot} can move for ever, while nobody else has a choice: {last:?}. \
                     Limit such moves, let undo take them back, or allow them with \
                     `Kit::allow_cycles` in Rust or `kit.allowCycles` in TypeScript"
                ),
            });
        }
        let luck = &mut Rng::from_rng(rng);
        // If no random move keeps the turn going, the last two moves are tried again.
        let earlier = made.iter().rev().take(2).map(Some);
        let found = (std::iter::repeat_n(None, TRIES).chain(earlier))
            .find_map(|keys| move_again(&now, slot, keys, luck, rng));
        let Some((next, keys)) = found else {
            break;
        };
        // After a move that used chance, a repeated state is not one that the slot can force.
        if luck.get_word_pos() > 0 {
            seen.clear();
        }
        now = next;
        made.push(keys);
    }
    Ok(())
}

/// Makes the given move, or a random one, and plays on to the slot's next turn. `None` if a rival
/// has a choice before then.
fn move_again<L: Logic>(
    game: &Automaton<L>,
    slot: Slot,
    given: Option<&Vec<String>>,
    luck: &mut Rng,
    rng: &mut Rng,
) -> Option<(Automaton<L>, Vec<String>)> {
    let (mut now, mut path) = (game.clone(), Path::default());
    let moves = game.moves_of(slot);
    if let Some(keys) = given {
        path = moves.validate(keys).ok()?.0;
    }
    let keys = moves.spell(&mut path, Some(rng))?;
    now.make(&moves, &mut path, &mut Context::new(luck, None));
    for _ in 0..MOST_BETWEEN {
        let cx = &mut Context::new(luck, None);
        match now.awaits()? {
            Awaits::Turn(next) if next == slot => return Some((now, keys)),
            Awaits::Turn(rival) => {
                let (moves, mut path) = (now.moves_of(rival), Path::default());
                moves
                    .spell(&mut path, None)
                    .filter(|_| !path.clone().advance())?;
                now.make(&moves, &mut path, cx);
            }
            Awaits::Reaction(asked) if asked.iter().all(|s| now.moves_of(s).is_empty()) => {
                now.resume(cx);
            }
            Awaits::Pause => now.resume(cx),
            _ => return None,
        }
    }
    None
}
