//! A stage states its moves as questions. That one function serves to prompt a player, to validate
//! a move, to list the moves and to choose one for a bot.

mod amounts;
mod labels;
mod text;

use std::fmt::{Display, Write};
use std::ops::RangeInclusive;

use rand::RngExt;
use smallvec::SmallVec;

pub use amounts::Amounts;
pub(crate) use amounts::spell_amounts;
pub use labels::{Label, Labelled};

use crate::path::Path;
use crate::{Asked, Halt, Rng, Slot, key};

/// What a player is asked next.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Question {
    /// The name that the game gave it.
    pub name: &'static str,
    /// The keys on offer.
    pub options: Vec<String>,
    /// How many distinct options to choose.
    pub count: usize,
    /// Whatever is chosen completes the move.
    pub last: bool,
    /// In place of `options`: any whole number in this range.
    pub numbers: Option<RangeInclusive<i64>>,
    /// In place of `options`: a line of text with this many characters.
    pub text: Option<RangeInclusive<usize>>,
    /// The answer is one key with an amount of each option.
    pub amounts: Option<Amounts>,
    /// One for each option, or none.
    pub labels: Vec<Label>,
}

/// Puts a stage's questions to whoever is making the move. An option's key is its `Display`.
pub struct Ask<'a> {
    slot: Slot,
    /// The answers that are yet to be read, if a client gave them as keys. Each is added to `path`
    /// as it is read.
    pub(crate) keys: Option<&'a [&'a str]>,
    /// The answers as indexes. Without `keys`, a question past its end adds one: a random one if
    /// there is an `rng`, and otherwise the first on offer.
    path: &'a mut Path,
    rng: Option<&'a mut Rng>,
    /// How far along `path` the answers have been taken.
    depth: usize,
    /// A question has asked for text, so there are more moves than can be listed.
    pub(crate) met_text: bool,
    /// If set, collects the answers as the game spells them.
    pub(crate) spelled: Option<Vec<String>>,
    /// The question at which the keys ran out, if `spelled` is set.
    pub(crate) question: Option<Question>,
    /// The options that the keys had already chosen for that question.
    pub(crate) begun: Vec<usize>,
}

type Options<T> = SmallVec<[T; 32]>;

impl<'a> Ask<'a> {
    pub(crate) fn along(slot: Slot, path: &'a mut Path, rng: Option<&'a mut Rng>) -> Self {
        Self {
            slot,
            keys: None,
            path,
            rng,
            depth: 0,
            met_text: false,
            spelled: None,
            question: None,
            begun: Vec::new(),
        }
    }

    pub(crate) fn reading(slot: Slot, keys: &'a [&'a str], path: &'a mut Path) -> Self {
        let mut ask = Self::along(slot, path, None);
        ask.keys = Some(keys);
        ask
    }

    pub(crate) fn spelling(mut self) -> Self {
        self.spelled = Some(Vec::new());
        self
    }

    /// The slot that is asked.
    pub fn slot(&self) -> Slot {
        self.slot
    }

    /// One of `options`.
    pub fn pick<T: Display>(
        &mut self,
        name: &'static str,
        options: impl IntoIterator<Item = T>,
    ) -> Asked<T> {
        self.pick_with(name, options, None)
    }

    fn pick_with<T: Display>(
        &mut self,
        name: &'static str,
        options: impl IntoIterator<Item = T>,
        label: Option<&dyn Fn(&T) -> Label>,
    ) -> Asked<T> {
        if let Some(index) = self.path.get(self.depth) {
            self.depth += 1;
            let option = options.into_iter().nth(index as usize);
            return Ok(self.spell(option.ok_or(Halt::UNANSWERED)?));
        }
        let mut offered = Options::new();
        offered.extend(options);
        let index = match self.keys {
            Some(keys) => self.read(keys, name, &offered, 1, label)?[0],
            None => {
                let last = offered.len().checked_sub(1).ok_or(Halt::UNANSWERED)?;
                self.follow(0, last as u64) as usize
            }
        };
        Ok(self.spell(offered.swap_remove(index)))
    }

    /// `count` distinct options. They may be given in any order, and come back in that of `options`.
    pub fn several<T: Display, C: FromIterator<T>>(
        &mut self,
        name: &'static str,
        count: usize,
        options: impl IntoIterator<Item = T>,
    ) -> Asked<C> {
        self.several_with(name, count, options, None)
    }

    fn several_with<T: Display, C: FromIterator<T>>(
        &mut self,
        name: &'static str,
        count: usize,
        options: impl IntoIterator<Item = T>,
        label: Option<&dyn Fn(&T) -> Label>,
    ) -> Asked<C> {
        let offered: Options<T> = options.into_iter().collect();
        let chosen = match self.keys {
            Some(keys) => self.read(keys, name, &offered, count, label)?,
            None => self.follow_several(offered.len(), count)?,
        };
        let offered = offered.into_iter().enumerate();
        let chosen = offered.filter(|(index, _)| chosen.contains(index));
        Ok(chosen.map(|(_, option)| self.spell(option)).collect())
    }

    /// A whole number in `range`.
    pub fn number(&mut self, name: &'static str, range: RangeInclusive<i64>) -> Asked<i64> {
        let (min, max) = (*range.start(), *range.end());
        match self.next_key() {
            Some(Some(key)) => match key.trim().parse() {
                Ok(number) if range.contains(&number) => {
                    self.path.push(i64::abs_diff(number, min), 0);
                }
                _ => {
                    let problem = format!("is not a whole number from {min} to {max}");
                    return Err(Halt::refuse(key, "out_of_range", problem));
                }
            },
            Some(None) => {
                return Err(self.stop_at(Question {
                    name,
                    count: 1,
                    numbers: (min <= max).then_some(range),
                    ..Question::default()
                }));
            }
            None if min > max => return Err(Halt::UNANSWERED),
            None => {}
        }
        let offset = self.follow(0, max.abs_diff(min));
        Ok(self.spell(min.wrapping_add_unsigned(offset)))
    }

    /// `None` unless the answers come as keys; `Some(None)` once those have run out.
    fn next_key(&mut self) -> Option<Option<&'a str>> {
        Some(self.keys.as_mut()?.split_off_first().copied())
    }

    fn stop_at(&mut self, question: Question) -> Halt {
        self.question = Some(question);
        Halt::UNANSWERED
    }

    fn spell<T: Display>(&mut self, answer: T) -> T {
        if let Some(spelled) = &mut self.spelled {
            spelled.push(answer.to_string());
        }
        answer
    }

    fn follow(&mut self, first: u64, last: u64) -> u64 {
        self.depth += 1;
        self.path.get(self.depth - 1).unwrap_or_else(|| {
            let index = match &mut self.rng {
                Some(rng) if first < last => rng.random_range(first..=last),
                _ => first,
            };
            self.path.push(index, last);
            index
        })
    }

    /// Chooses `count` options. Their indexes rise along the path, so that listing meets each set
    /// only once.
    fn follow_several(&mut self, offered: usize, count: usize) -> Asked<Options<usize>> {
        let spare = offered.checked_sub(count).ok_or(Halt::UNANSWERED)?;
        if let Some(rng) = &mut self.rng
            && self.path.depth() == self.depth
        {
            let mut indexes = rand::seq::index::sample(rng, offered, count).into_vec();
            indexes.sort_unstable();
            for index in indexes {
                self.path.push(index as u64, 0);
            }
        }
        let mut first = 0;
        let indexes = (spare..offered).map(|last| {
            first = self.follow(first, last as u64) + 1;
            first as usize - 1
        });
        Ok(indexes.collect())
    }

    /// Finds the next `count` keys among the options.
    fn read<T: Display>(
        &mut self,
        keys: &'a [&'a str],
        name: &'static str,
        offered: &[T],
        count: usize,
        label: Option<&dyn Fn(&T) -> Label>,
    ) -> Asked<Options<usize>> {
        let (mut chosen, mut text) = (Options::new(), String::new());
        for key in keys.iter().take(count) {
            let found = offered.iter().position(|option| {
                text.clear();
                write!(text, "{option}").is_ok() && key::same(&text, key)
            });
            let Some(index) = found else {
                return Err(Halt::not_on_offer(key, name));
            };
            if chosen.contains(&index) {
                return Err(Halt::chosen_twice(key));
            }
            chosen.push(index);
        }
        chosen.sort_unstable();
        self.depth += chosen.len();
        self.keys = Some(&keys[chosen.len()..]);
        if chosen.len() == count {
            chosen.iter().for_each(|&i| self.path.push(i as u64, 0));
            return Ok(chosen);
        }
        if let Some(spelled) = &mut self.spelled {
            spelled.extend(chosen.iter().map(|&index| offered[index].to_string()));
            let rest = (0..offered.len()).filter(|index| !chosen.contains(index));
            let labels = label.map(|label| rest.clone().map(|i| label(&offered[i])).collect());
            self.question = Some(Question {
                name,
                labels: labels.unwrap_or_default(),
                options: rest.map(|index| offered[index].to_string()).collect(),
                count: count - chosen.len(),
                ..Question::default()
            });
            self.begun = chosen.to_vec();
        }
        Err(Halt::UNANSWERED)
    }
}
