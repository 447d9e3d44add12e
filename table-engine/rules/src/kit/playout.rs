//! One game, checked at every step.

use rand::seq::IteratorRandom;
use rand::{RngExt, SeedableRng};

use super::outcome::Outcome;
use super::supervisor::Lines;
use super::{
    Check, Failure, KitOf, ensure, legality, secrets, setups, side_moves, stalling, transcript,
};
use crate::bots::Weigher;
use crate::context::to_json;
use crate::history::Step;
use crate::logic::Logic;
use crate::{Automaton, Awaits, Level, MAX_STEP_BYTES, Match, Rng, Slot, saved};

/// The kit *hurries* once a game has had its share of decisions with very many moves. The simple
/// bot then rates only this many moves of each.
const HURRIED_BREADTH: usize = 8;
/// When the kit hurries, it compares prompts and validation at one large decision in this many.
const HURRIED_CHECKS: u32 = 8;

pub(super) struct Playout {
    level: Level,
    rng: Rng,
    /// How many more large decisions get every check.
    large: usize,
}

impl Playout {
    pub fn run<L: Logic>(
        kit: &KitOf<L>,
        seed: u64,
        slots: usize,
        large: usize,
        lines: &Lines,
    ) -> Result<(), Failure> {
        let mut rng = Rng::seed_from_u64(seed);
        let level = [Level::Simple, Level::Random][seed.count_ones() as usize % 2];
        let (luck, other_luck) = (rng.random(), rng.random());
        let mut playout = Self { level, rng, large };
        // These checks have their own random numbers, so that they do not change the course of the game.
        let probes = &mut Rng::seed_from_u64(other_luck);
        let setups = setups::check(kit, slots, probes)?;
        let start = |luck| Outcome::start(kit, slots, &setups, luck);
        let mut now = start(luck)?;
        transcript::events(lines, &now.events);
        transcript::views(lines, &now.game);
        secrets::check_luck(&now, &start(other_luck)?)?;
        // The twin is saved and loaded at every step, and the original never.
        let mut twin = start(luck)?;
        loop {
            twin.game = reloaded(&twin, &now)?;
            let Some(awaits) = now.game.awaits() else {
                break;
            };
            check_elimination(&now.game)?;
            if !kit.allows_cycles {
                stalling::check(&now.game, probes)?;
            }
            let awaited = playout.inspect(&now.game, awaits)?;
            let side_move = side_moves::check(&now.game, &awaited, level, probes)?;
            let (action, luck) = (side_move.or(awaited), playout.rng.random());
            transcript::action(lines, awaits, &action);
            let refused = |check| Failure {
                check,
                message: "the move is refused".into(),
            };
            let next = Outcome::of(&now.game, &action, luck).ok_or(refused(Check::Agreement))?;
            transcript::events(lines, &next.events);
            secrets::check_step(kit, &now.game, &action, luck, &next, &mut playout.rng)?;
            twin = Outcome::of(&twin.game, &action, luck).ok_or(refused(Check::SaveAndLoad))?;
            check_undo(&now.game, &action, &next.game)?;
            now = next;
        }
        let bound = kit.logic.move_bound(&now.game.game);
        ensure(!now.game.is_cut_off(), Check::MoveBound, || {
            format!("the game was cut off at its bound of {bound} moves")
        })?;
        transcript::views(lines, &now.game);
        transcript::result(lines, &now.game);
        check_partners(&now.game)
    }

    /// Checks the open decisions, and answers one.
    fn inspect<L: Logic>(&mut self, game: &Automaton<L>, awaits: Awaits) -> Result<Step, Failure> {
        let mut answers = Vec::new();
        for slot in awaits.slots().iter() {
            let moves = game.moves_of(slot);
            let walk = legality::walk(game, &moves)?;
            let hurries = walk.list.truncated && self.large == 0;
            self.large = self.large.saturating_sub(walk.list.truncated.into());
            if !hurries || self.rng.random_ratio(1, HURRIED_CHECKS) {
                legality::check(game, &moves, &walk, &mut self.rng)?;
            }
            check_default_move(game, slot)?;
            answers.extend(match self.level {
                Level::Simple if hurries => {
                    let (rng, may_ignore) = (&mut self.rng, matches!(awaits, Awaits::Reaction(_)));
                    let mut best =
                        Weigher { rng, work: 0 }.best(&moves, may_ignore, HURRIED_BREADTH, 1);
                    let keys = best
                        .pop()
                        .flatten()
                        .and_then(|mut path| moves.spell(&mut path, None));
                    keys.map(|keys| (slot, keys))
                }
                level => self.answer(game, slot, level),
            });
        }
        if let Awaits::Together(slots) = awaits {
            self.check_order(game, &answers)?;
            for (slot, answer) in slots.iter().zip(&answers) {
                let other = self.answer(game, slot, Level::Random);
                secrets::check_sealed(game, &Some(answer.clone()), &other)?;
            }
        }
        Ok(answers.into_iter().choose(&mut self.rng))
    }

    fn answer<L: Logic>(&mut self, game: &Automaton<L>, slot: Slot, level: Level) -> Step {
        let keys = game.think(slot, level)?(self.rng.random(), 1.0);
        (!keys.is_empty()).then_some((slot, keys))
    }

    fn check_order<L: Logic>(
        &mut self,
        game: &Automaton<L>,
        answers: &[(Slot, Vec<String>)],
    ) -> Result<(), Failure> {
        let luck = self.rng.random();
        let ending = |order: &mut dyn Iterator<Item = &(Slot, Vec<String>)>| {
            let mut now = Outcome::of(game, &None, luck)?;
            for answer in order {
                now = Outcome::of(&now.game, &Some(answer.clone()), luck)?;
            }
            // The first event is left out, since it only records which move arrived last.
            Some((now.saved(), now.events.split_off(1)))
        };
        let same = ending(&mut answers.iter()) == ending(&mut answers.iter().rev());
        ensure(same, Check::SealedOrder, || {
            format!("{answers:?} end differently in reverse order")
        })
    }
}

fn check_default_move<L: Logic>(game: &Automaton<L>, slot: Slot) -> Result<(), Failure> {
    let Some(keys) = game.default_move(slot) else {
        return Ok(());
    };
    let refusal = game.moves_of(slot).validate(&keys).err();
    ensure(refusal.is_none(), Check::DefaultMove, || {
        format!("slot {slot}'s default move {keys:?} is refused: {refusal:?}")
    })
}

fn check_undo<L: Logic>(
    before: &Automaton<L>,
    action: &Step,
    after: &Automaton<L>,
) -> Result<(), Failure> {
    let Some((slot, keys)) = action else {
        return Ok(());
    };
    if before.is_side_move(keys) || after.undo_reach(*slot).is_none() {
        return Ok(());
    }
    let mut undone = after.clone();
    let is_restored = undone.undo(*slot).is_some()
        && (undone.stage, to_json(&undone.game)) == (before.stage, to_json(&before.game));
    ensure(is_restored, Check::Undo, || {
        "undoing the move does not restore the state: the rules are not pure".into()
    })
}

/// Resignations can end a game at any step, and its places are then those of that step.
fn check_elimination<L: Logic>(game: &Automaton<L>) -> Result<(), Failure> {
    let (out, playing): (Vec<Slot>, Vec<Slot>) =
        (0..game.slots).partition(|&slot| game.is_out(slot));
    if out.is_empty() {
        return Ok(());
    }
    let places = game.places(&[]);
    for slot in out {
        let team = game.team(slot);
        let has_partner_in = team.is_some() && playing.iter().any(|&it| game.team(it) == team);
        let is_below = playing.iter().all(|&it| places[it] < places[slot]);
        ensure(has_partner_in || is_below, Check::Elimination, || {
            let scores = Vec::from_iter((0..game.slots).map(|slot| game.score(slot)));
            format!("slot {slot} is out, but does not score below all who are in: {scores:?}")
        })?;
    }
    Ok(())
}

/// Checks that partners are paid alike, give or take an odd chip.
fn check_partners<L: Logic>(game: &Automaton<L>) -> Result<(), Failure> {
    let paid = game.payouts(&game.places(&[]), transcript::STAKE);
    let is_alike = (0..game.slots).all(|slot| {
        let mut partners =
            (0..slot).filter(|&o| game.team(o).is_some() && game.team(o) == game.team(slot));
        partners.all(|partner| paid[partner].abs_diff(paid[slot]) <= 1)
    });
    ensure(is_alike, Check::Teams, || {
        format!("partners are not paid alike: {paid:?}")
    })
}

fn reloaded<L: Logic>(twin: &Outcome<L>, original: &Outcome<L>) -> Result<Automaton<L>, Failure> {
    let json = twin.saved();
    ensure(json.len() < MAX_STEP_BYTES, Check::SaveAndLoad, || {
        let (size, limit) = (json.len(), MAX_STEP_BYTES >> 20);
        format!("the state takes {size} bytes as JSON, and a server stores at most {limit} MiB")
    })?;
    let game = saved::load(&twin.game.logic, &json).map_err(|error| Failure {
        check: Check::SaveAndLoad,
        message: format!("{error}: {}", String::from_utf8_lossy(&json)),
    })?;
    let same = json == original.saved()
        && twin.events == original.events
        && game.awaits() == original.game.awaits()
        && game.places(&[]) == original.game.places(&[])
        && secrets::viewers(&game).all(|viewer| game.view(viewer) == original.game.view(viewer));
    ensure(same, Check::SaveAndLoad, || {
        "a game that is saved and loaded differs from one that is not".into()
    })?;
    Ok(game)
}
