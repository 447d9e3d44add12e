//! The question "how many of each?". Its answer is one key, such as `wood:3,ore:1`.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::{Ask, Options, Question};
use crate::{Asked, Halt, Label, Reason, key};

/// The key for no amount of anything.
const NOTHING: &str = "none";

/// The limits of a question for amounts.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Amounts {
    /// The most of each option.
    pub max: Vec<u32>,
    /// What the amounts must add up to.
    pub total: RangeInclusive<u32>,
}

impl Ask<'_> {
    /// Asks for an amount of each option, up to the number that comes with it. The amounts must add
    /// up to `total`. Returns those above 0, in the order of `options`. No option's key may hold a
    /// comma.
    pub fn amounts<T: Display>(
        &mut self,
        name: &'static str,
        total: RangeInclusive<u32>,
        options: impl IntoIterator<Item = (T, u32)>,
    ) -> Asked<Vec<(T, u32)>> {
        self.amounts_with(name, total, options, None)
    }

    pub(super) fn amounts_with<T: Display>(
        &mut self,
        name: &'static str,
        total: RangeInclusive<u32>,
        options: impl IntoIterator<Item = (T, u32)>,
        label: Option<&dyn Fn(&T) -> Label>,
    ) -> Asked<Vec<(T, u32)>> {
        let offered: Options<(T, u32)> = options.into_iter().filter(|o| o.1 > 0).collect();
        let mut left: u64 = offered.iter().map(|&(_, max)| u64::from(max)).sum();
        let (least, most) = (u64::from(*total.start()), left.min((*total.end()).into()));
        match self.next_key() {
            Some(Some(key)) => {
                let amounts = read(key, name, &offered, least..=most)?;
                amounts.iter().for_each(|&n| self.path.push(n, 0));
            }
            Some(None) if least > most => {
                let (count, question) = (1, Question::default());
                return Err(self.stop_at(Question {
                    name,
                    count,
                    ..question
                }));
            }
            Some(None) => {
                let labels = label.iter().flat_map(|f| offered.iter().map(|o| f(&o.0)));
                return Err(self.stop_at(Question {
                    name,
                    options: offered.iter().map(|o| o.0.to_string()).collect(),
                    labels: labels.collect(),
                    count: 1,
                    amounts: Some(Amounts {
                        max: offered.iter().map(|&(_, max)| max).collect(),
                        total: least as u32..=most as u32,
                    }),
                    ..Question::default()
                }));
            }
            None if least > most => return Err(Halt::UNANSWERED),
            None => {}
        }
        // Each amount leaves a total that the options after it can still reach.
        let (mut sum, mut chosen) = (0, Vec::new());
        for (option, max) in offered {
            left -= u64::from(max);
            let amount = self.follow(
                least.saturating_sub(sum + left),
                (most - sum).min(max.into()),
            );
            sum += amount;
            chosen.extend((amount > 0).then_some((option, amount as u32)));
        }
        if let Some(spelled) = &mut self.spelled {
            spelled.push(spell_amounts(chosen.iter().map(|(option, n)| (option, *n))));
        }
        Ok(chosen)
    }
}

pub(crate) fn spell_amounts(amounts: impl Iterator<Item = (impl Display, u32)>) -> String {
    let parts = amounts.filter(|(_, amount)| *amount > 0);
    let parts: Vec<String> = parts.map(|(option, n)| format!("{option}:{n}")).collect();
    match parts.is_empty() {
        true => NOTHING.to_owned(),
        false => parts.join(","),
    }
}

fn read<T: Display>(
    key: &str,
    name: &str,
    offered: &[(T, u32)],
    total: RangeInclusive<u64>,
) -> Asked<Vec<u64>> {
    let keys: Vec<String> = offered.iter().map(|o| o.0.to_string()).collect();
    let mut amounts = vec![None; offered.len()];
    let parts = key.split(',').filter(|part| !part.trim().is_empty());
    for part in parts.filter(|_| !key::same(key, NOTHING)) {
        let split = part.rsplit_once(':');
        let read = split.and_then(|(option, n)| Some((option, n.trim().parse::<u32>().ok()?)));
        let Some((option, amount)) = read else {
            let problem = "is not an option and an amount, such as \"wood:2\"";
            return Err(Halt::refuse(part, "not_an_amount", problem));
        };
        match keys.iter().position(|known| key::same(known, option)) {
            None if amount == 0 => {}
            None => return Err(Halt::not_on_offer(option, name)),
            Some(index) if amount > offered[index].1 => {
                let problem = format_args!("allows an amount of at most {}", offered[index].1);
                return Err(Halt::refuse(option, "out_of_range", problem));
            }
            Some(index) if amounts[index].is_some() => return Err(Halt::chosen_twice(option)),
            Some(index) => amounts[index] = Some(u64::from(amount)),
        }
    }
    let amounts: Vec<u64> = amounts.into_iter().map(Option::unwrap_or_default).collect();
    let (sum, (least, most)) = (amounts.iter().sum(), total.clone().into_inner());
    if total.contains(&sum) {
        return Ok(amounts);
    }
    let message = match least == most {
        true => format!("the amounts must add up to {least}, not {sum}"),
        false => format!("the amounts must add up to between {least} and {most}, not {sum}"),
    };
    Err(Reason::new("wrong_total", message).into())
}
