//! Listing, prompting and validating are three walks of one function. They part ways when two
//! options share a key, a verb is undeclared, or the function is not pure.

use std::collections::BTreeSet;

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::{Check, Failure, ensure};
use crate::path::Path;
use crate::{Awaits, Game, MOVE_LIMITS, Match, Position, Prompt, Rng, Slot};

/// How many of a decision's moves are walked.
const LISTED: usize = 100;
/// How many of those are validated.
const VALIDATED: usize = 8;

pub(super) fn check<G: Game>(game: &Position<G>, slot: Slot, rng: &mut Rng) -> Result<(), Failure> {
    let moves = game.moves_of(slot);
    let mut path = Path::default();
    for _ in 0..LISTED {
        let is_move = moves.spell(&mut path, None).is_some();
        let has_none = !is_move && path.depth() == 0;
        if has_none && matches!(game.awaits(), Some(Awaits::Reaction(_))) {
            return Ok(());
        }
        ensure(is_move, Check::NoDeadEnd, || {
            format!("slot {slot} meets a question with too few options")
        })?;
        if !path.advance() {
            break;
        }
    }

    let list = moves.list(LISTED);
    let listed: BTreeSet<_> = list.moves.iter().collect();
    ensure(listed.len() == list.moves.len(), Check::Agreement, || {
        format!("slot {slot} has two moves with the same keys")
    })?;
    let prompted = follow_prompts(game, slot, rng)?;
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
            .map(|k| format!(" {} ", k.to_uppercase()))
            .collect();
        let answer = game.validate(slot, &typed);
        ensure(answer.as_ref() == Ok(keys), Check::Agreement, || {
            format!("{keys:?} is listed, but validation gives {answer:?}")
        })?;
        let cut = rng.random_range(0..=keys.len().min(prompted.len()));
        let spliced = [&keys[..cut], &prompted[cut..]].concat();
        if let Ok(accepted) = game.validate(slot, &spliced) {
            ensure(
                list.truncated || listed.contains(&accepted),
                Check::Agreement,
                || format!("{accepted:?} is accepted, but not listed"),
            )?;
        }
    }
    Ok(())
}

/// Builds a move as a client that knows no rules does.
fn follow_prompts<G: Game>(
    game: &Position<G>,
    slot: Slot,
    rng: &mut Rng,
) -> Result<Vec<String>, Failure> {
    let (mut answers, mut was_last) = (Vec::new(), false);
    loop {
        let prompt = game.prompt(slot, &answers).map_err(|error| Failure {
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
        let answerable = question.numbers.is_some() || question.options.len() >= question.count;
        ensure(answerable, Check::NoDeadEnd, || {
            format!("after {keys:?}, \"{}\" has too few options", question.name)
        })?;
        (answers, was_last) = (keys, question.last);
        match question.numbers {
            Some(range) => answers.push(rng.random_range(range).to_string()),
            None => answers.extend(question.options.sample(rng, question.count).cloned()),
        }
    }
}
