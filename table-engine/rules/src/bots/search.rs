//! Information-set Monte Carlo search. It samples states that fit the slot's view, tries every
//! candidate in each with the same luck, and lets simple bots play on. Each round drops the worse
//! half of the candidates, so most of the budget goes on the close ones.

use rand::SeedableRng;

use super::Decision;
use super::simple::Weigher;
use crate::logic::Logic;
use crate::weighing::{Choice, Choices};
use crate::{Automaton, Awaits, Context, Rng, Slot, Slots};

/// How many moves an imagined player rates before it turns to sampling them.
const BREADTH: usize = 48;
/// With fewer samples than this, the search gives up and the ratings decide.
const MIN_SAMPLES: u32 = 4;

pub(super) fn choose<L: Logic>(
    decision: &Decision<L>,
    candidates: Choices,
    effort: f32,
    rng: &mut Rng,
) -> Choice {
    let mut field: Vec<(f32, Choice)> = candidates.into_iter().map(|c| (0.0, c)).collect();
    let rounds = field.len().next_power_of_two().ilog2().max(1);
    let budget = (decision.search().budget as f32 * effort) as u64;
    let mut policy = Rng::from_rng(rng);
    let weigher = &mut Weigher {
        rng: &mut policy,
        work: 0,
    };
    let (mut round, mut samples) = (0, 0);
    while field.len() > 1 {
        round += 1;
        while weigher.work < budget * round / u64::from(rounds)
            && let Some(world) = imagine(decision, weigher, rng)
        {
            let luck = Rng::from_rng(rng);
            for (total, choice) in &mut field {
                *total += try_out(decision, world.clone(), choice, weigher, luck.clone());
            }
            samples += 1;
        }
        if samples < MIN_SAMPLES {
            break;
        }
        field.sort_by(|a, b| b.0.total_cmp(&a.0));
        field.truncate(field.len().div_ceil(2));
    }
    field.into_iter().next()?.1
}

/// A state that fits the view, with a guess at the others' sealed moves.
fn imagine<L: Logic>(
    decision: &Decision<L>,
    weigher: &mut Weigher,
    rng: &mut Rng,
) -> Option<Automaton<L>> {
    let moves = &decision.moves;
    let game = moves.logic.sample(&moves.view, moves.slot, rng)?;
    let mut world = Automaton::new(
        moves.logic.clone(),
        game,
        decision.slots,
        Some(moves.of.stage),
    );
    world.progress.moves = decision.moves_made;
    if let Some(Awaits::Together(slots)) = world.awaited() {
        for other in slots.without(moves.slot).iter() {
            play(&mut world, other, false, weigher, rng);
        }
    }
    Some(world)
}

fn try_out<L: Logic>(
    Decision { moves, .. }: &Decision<L>,
    mut world: Automaton<L>,
    choice: &mut Choice,
    weigher: &mut Weigher,
    mut luck: Rng,
) -> f32 {
    weigher.work += 1;
    match (choice, world.awaited()) {
        (Some(path), _) => _ = world.make(moves, path, &mut Context::new(&mut luck, None)),
        (None, awaits) => {
            let asked = awaits.map(Awaits::slots).unwrap_or_default();
            react(&mut world, asked.without(moves.slot), weigher, &mut luck);
        }
    }
    let (mut mover, mut turns) = (moves.slot, 0);
    while let Some(awaits) = world.awaited()
        && let Some(slot) = awaits.slots().iter().next()
    {
        turns += u32::from(std::mem::replace(&mut mover, slot) != slot);
        match awaits {
            _ if turns >= moves.logic.outline().search.horizon => break,
            Awaits::Reaction(slots) => react(&mut world, slots, weigher, &mut luck),
            _ if play(&mut world, slot, false, weigher, &mut luck) => {}
            _ => break,
        }
    }
    moves.logic.worth(&world.game, moves.slot)
}

fn react<L: Logic>(world: &mut Automaton<L>, asked: Slots, weigher: &mut Weigher, luck: &mut Rng) {
    if !(asked.iter()).any(|slot| play(world, slot, true, weigher, luck)) {
        world.resume(&mut Context::new(luck, None));
    }
}

/// Makes the simple bot's move, if it has one.
fn play<L: Logic>(
    world: &mut Automaton<L>,
    slot: Slot,
    may_ignore: bool,
    weigher: &mut Weigher,
    luck: &mut Rng,
) -> bool {
    let moves = world.moves_of(slot);
    let mut best = weigher.best(&moves, may_ignore, BREADTH, 1);
    let Some(Some(path)) = best.first_mut() else {
        return false;
    };
    world.make(&moves, path, &mut Context::new(luck, None));
    true
}
