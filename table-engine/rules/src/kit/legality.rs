//! Checks that listing, prompting and validating agree. All three run the stage's `build`, so they
//! differ only if two options share a key, a verb is undeclared, or `build` is not pure.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Check, Failure, ensure};
use crate::ask::spell_amounts;
use crate::logic::Logic;
use crate::moves::Moves;
use crate::path::Path;
use crate::{Amounts, Ask, Automaton, Awaits, MOVE_LIMITS, Match, MoveList, Prompt, Rng};

/// How many of a decision's moves are walked.
const LISTED: usize = 100;
/// How many of those are validated.
const VALIDATED: usize = 8;

/// The first of some moves, and whether a move has text.
pub(super) struct Walk {
    pub list: MoveList,
    has_text: bool,
}

/// Lists the first moves, and fails at a dead end. Having no move at all is one, unless the slot
/// need not move.
pub(super) fn walk<L: Logic>(game: &Automaton<L>, moves: &Moves<L>) -> Result<Walk, Failure> {
    let (mut path, mut list, mut has_text) = (Path::default(), MoveList::default(), false);
    let is_optional = moves.of.side || matches!(game.awaits(), Some(Awaits::Reaction(_)));
    let mut has_more = !(is_optional && moves.is_empty());
    while has_more && list.moves.len() < LISTED {
        let mut ask = Ask::along(moves.slot, &mut path, None).spelling();
        ensure(moves.build(&mut ask).is_ok(), Check::NoDeadEnd, || {
            dead_end(moves, ask.spelled.as_deref().unwrap_or_default())
        })?;
        has_text |= ask.met_text;
        list.moves.extend(ask.spelled);
        has_more = path.advance();
    }
    list.truncated = has_more;
    Ok(Walk { list, has_text })
}

fn dead_end<L: Logic>(moves: &Moves<L>, keys: &[String]) -> String {
    let question = moves.prompt(keys).ok().and_then(|prompt| prompt.question);
    let question = question.map_or("a question".into(), |it| format!("{:?}", it.name));
    let slot = moves.slot;
    format!(
        "after {keys:?}, slot {slot} meets {question} with too few options, or no sample that passes"
    )
}

pub(super) fn check<L: Logic>(
    game: &Automaton<L>,
    moves: &Moves<L>,
    Walk { list, has_text }: &Walk,
    rng: &mut Rng,
) -> Result<(), Failure> {
    if list.moves.is_empty() {
        return Ok(());
    }
    let slot = moves.slot;
    let listed: BTreeSet<_> = list.moves.iter().collect();
    ensure(listed.len() == list.moves.len(), Check::Agreement, || {
        format!("slot {slot} has two moves with the same keys")
    })?;
    let prompted = follow_prompts(game, moves, rng)?;
    ensure(
        list.truncated || listed.contains(&prompted),
        Check::Agreement,
        || format!("prompts lead to {prompted:?}, which is not listed"),
    )?;
    let (most, longest) = MOVE_LIMITS;
    for keys in list.moves.iter().chain([&prompted]) {
        let fits = keys.len() <= most && keys.iter().all(|key| key.len() <= longest);
        ensure(fits, Check::Agreement, || {
            format!(
                "no client can send {keys:?}: a move has at most {most} keys of {longest} bytes"
            )
        })?;
    }
    for keys in list.moves.sample(rng, VALIDATED) {
        let typed: Vec<_> = keys
            .iter()
            .map(|k| {
                format!(
                    " {} ",
                    if *has_text {
                        k.clone()
                    } else {
                        k.to_uppercase()
                    }
                )
            })
            .collect();
        let answer = game.validate(slot, &typed);
        ensure(answer.as_ref() == Ok(keys), Check::Agreement, || {
            format!("{keys:?} is listed, but validation gives {answer:?}")
        })?;
        let cut = rng.random_range(0..=keys.len().min(prompted.len()));
        let spliced = [&keys[..cut], &prompted[cut..]].concat();
        if let Ok(accepted) = game.validate(slot, &spliced) {
            ensure(
                list.truncated || *has_text || listed.contains(&accepted),
                Check::Agreement,
                || format!("{accepted:?} is accepted, but not listed"),
            )?;
        }
    }
    Ok(())
}

/// Builds a move as a client that knows no rules does.
fn follow_prompts<L: Logic>(
    game: &Automaton<L>,
    moves: &Moves<L>,
    rng: &mut Rng,
) -> Result<Vec<String>, Failure> {
    let (mut answers, mut was_last) = (Vec::new(), false);
    loop {
        let prompt = match answers.is_empty() {
            true => moves.prompt(&[]).map_err(Into::into),
            false => game.prompt(moves.slot, &answers),
        };
        let prompt = prompt.map_err(|error| Failure {
            check: Check::Agreement,
            message: format!("prompts lead to {answers:?}, which is refused: {error}"),
        })?;
        let Prompt { keys, question } = prompt;
        ensure(!was_last || question.is_none(), Check::Agreement, || {
            format!("a question follows {answers:?}, which was to be complete")
        })?;
        let Some(question) = question else {
            return Ok(keys);
        };
        let answerable = question.numbers.is_some()
            || question.text.is_some()
            || question.amounts.is_some()
            || question.options.len() >= question.count;
        ensure(answerable, Check::NoDeadEnd, || {
            format!("after {keys:?}, \"{}\" has too few options", question.name)
        })?;
        (answers, was_last) = (keys, question.last);
        if let Some(range) = question.numbers {
            answers.push(rng.random_range(range).to_string());
        } else if let Some(limits) = question.amounts {
            let amounts = draw_amounts(&limits, rng);
            answers.push(spell_amounts(question.options.iter().zip(amounts)));
        } else if question.text.is_some() {
            let sample = moves
                .complete(&answers, rng)
                .and_then(|keys| keys.into_iter().nth(answers.len()));
            answers.push(sample.ok_or_else(|| Failure {
                check: Check::NoDeadEnd,
                message: format!(
                    "after {answers:?}, no sample of \"{}\" passes",
                    question.name
                ),
            })?);
        } else {
            answers.extend(question.options.sample(rng, question.count).cloned());
        }
    }
}

fn draw_amounts(limits: &Amounts, rng: &mut Rng) -> Vec<u32> {
    let mut wanted = u64::from(rng.random_range(limits.total.clone()));
    let mut left: u64 = limits.max.iter().map(|&max| u64::from(max)).sum();
    let draw = |&max: &u32| {
        left -= u64::from(max);
        let amount = rng.random_range(wanted.saturating_sub(left)..=wanted.min(max.into()));
        wanted -= amount;
        amount as u32
    };
    limits.max.iter().map(draw).collect()
}
