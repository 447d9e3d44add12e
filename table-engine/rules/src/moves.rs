//! The uses of a stage's questions: validating, prompting and listing.

use rand::SeedableRng;
use smallvec::SmallVec;

use crate::logic::{Logic, MoveSet};
use crate::path::Path;
use crate::{Ask, Asked, Question, Reason, Rng, Slot, key};

/// How many numbers of a range are tried, to learn whether every answer completes the move.
const NUMBERS_TRIED: u128 = 64;
/// The same for amounts, and for the samples of a text.
const ANSWERS_TRIED: usize = 16;
/// A question with more options than this is never marked as the last, since trying them all takes
/// quadratic time. Its client then only has to ask once more.
const MOST_OPTIONS_TRIED: usize = 256;

/// A move in the making.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Prompt {
    /// The answers so far, as the game spells them.
    pub keys: Vec<String>,
    /// `None` when the move is complete.
    pub question: Option<Question>,
}

/// A slot's legal moves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct MoveList {
    /// Each as its keys.
    pub moves: Vec<Vec<String>>,
    /// There are more, as there always are where a move has text.
    pub truncated: bool,
}

/// The moves that one slot has, known from its view alone.
pub(crate) struct Moves<L: Logic> {
    pub logic: L,
    pub of: MoveSet,
    pub view: L::View,
    pub slot: Slot,
}

/// The result of reading a client's keys.
struct Reading {
    keys: Vec<String>,
    /// The answers to the questions before `question`.
    path: Path,
    question: Option<Question>,
    /// The options already chosen for `question`.
    begun: Vec<usize>,
}

impl<L: Logic> Moves<L> {
    pub fn build(&self, ask: &mut Ask) -> Asked<()> {
        self.logic.build(self.of, &self.view, ask)
    }

    /// A slot has no move if its first question has no option.
    pub fn is_empty(&self) -> bool {
        let mut path = Path::default();
        let built = self.build(&mut Ask::along(self.slot, &mut path, None));
        built.is_err() && path.depth() == 0
    }

    /// A whole legal move, as a path and as the game spells it.
    pub fn validate(&self, keys: &[String]) -> Result<(Path, Vec<String>), Reason> {
        let read = self.read(keys)?;
        if let Some(Question { name, count, .. }) = read.question {
            let message = format!("the move is incomplete: choose {count} more for \"{name}\"");
            return Err(Reason::new("incomplete_move", message));
        }
        Ok((read.path, read.keys))
    }

    /// The next question after `keys`. One that leaves no choice is answered for the player, unless
    /// it is the last.
    pub fn prompt(&self, keys: &[String]) -> Result<Prompt, Reason> {
        let mut read = self.read(keys)?;
        while let Some(question) = &mut read.question {
            question.last = self.is_last(&mut read.path, &read.begun, question);
            match &question.numbers {
                _ if question.last || question.amounts.is_some() => break,
                Some(range) if range.start() == range.end() => {
                    read.keys.push(range.start().to_string());
                }
                None if question.options.len() == question.count => {
                    read.keys.append(&mut question.options);
                }
                _ => break,
            }
            read = self.read(&read.keys)?;
        }
        let Reading { keys, question, .. } = read;
        Ok(Prompt { keys, question })
    }

    pub fn list(&self, limit: usize) -> MoveList {
        let (mut path, mut list) = (Path::default(), MoveList::default());
        loop {
            let mut ask = Ask::along(self.slot, &mut path, None).spelling();
            let is_move = self.build(&mut ask).is_ok();
            list.truncated |= ask.met_text;
            if let Some(keys) = ask.spelled.filter(|_| is_move) {
                if list.moves.len() == limit {
                    list.truncated = true;
                    return list;
                }
                list.moves.push(keys);
            }
            if !path.advance() {
                return list;
            }
        }
    }

    /// The keys of the move that begins with `path`; `None` at a dead end.
    pub fn spell(&self, path: &mut Path, rng: Option<&mut Rng>) -> Option<Vec<String>> {
        let mut ask = Ask::along(self.slot, path, rng).spelling();
        self.build(&mut ask).ok()?;
        ask.spelled
    }

    /// A random move that begins with these whole answers.
    pub fn complete(&self, keys: &[String], rng: &mut Rng) -> Option<Vec<String>> {
        self.spell(&mut self.read(keys).ok()?.path, Some(rng))
    }

    fn read(&self, keys: &[String]) -> Result<Reading, Reason> {
        let keys: SmallVec<[&str; 12]> = keys.iter().map(String::as_str).collect();
        let mut path = Path::default();
        let mut ask = Ask::reading(self.slot, &keys, &mut path).spelling();
        let built = self.build(&mut ask);
        if let Some(reason) = built.err().and_then(|halt| halt.reason()) {
            return Err(reason);
        }
        if let Some(extra) = ask.keys.and_then(<[_]>::first) {
            let message = format!("the move is complete before {}", key::quoted(extra));
            return Err(Reason::new("too_many_keys", message));
        }
        Ok(Reading {
            keys: ask.spelled.unwrap_or_default(),
            question: ask.question,
            begun: ask.begun,
            path,
        })
    }

    /// Whether every answer to `question` completes the move. It tries each option at least once,
    /// and a spread of a long range of numbers. It leaves `path` extended.
    fn is_last(&self, path: &mut Path, begun: &[usize], question: &Question) -> bool {
        let answered = path.depth();
        if question.text.is_some() || question.amounts.is_some() {
            let steps = question
                .amounts
                .as_ref()
                .map_or(1, |limits| limits.max.len());
            let rng = &mut Rng::seed_from_u64(0);
            return (0..ANSWERS_TRIED).all(|_| {
                path.truncate(answered);
                let built = self.build(&mut Ask::along(self.slot, path, Some(rng)));
                built.is_ok() && path.depth() == answered + steps
            });
        }
        let mut completes = |answer: &[u64]| {
            path.truncate(answered);
            answer.iter().for_each(|&index| path.push(index, index));
            let built = self.build(&mut Ask::along(self.slot, path, None));
            built.is_ok() && path.depth() == answered + answer.len()
        };
        if let Some(range) = &question.numbers {
            let span = u128::from(range.end().abs_diff(*range.start()));
            let gaps = span.clamp(1, NUMBERS_TRIED);
            return (0..=gaps).all(|gap| completes(&[(span * gap / gaps) as u64]));
        }
        if question.options.len() > MOST_OPTIONS_TRIED {
            return false;
        }
        if question.count == 1 && begun.is_empty() {
            return (0..question.options.len() as u64).all(|index| completes(&[index]));
        }
        let offered = 0..question.options.len() + begun.len();
        let rest: SmallVec<[usize; 32]> = offered.filter(|i| !begun.contains(i)).collect();
        rest.windows(question.count).all(|window| {
            let answer = begun.iter().chain(window).map(|&index| index as u64);
            let mut answer: SmallVec<[u64; 8]> = answer.collect();
            answer.sort_unstable();
            completes(&answer)
        })
    }
}
