//! Bots against each other, with no server.

use std::fmt;

use rand::{RngExt, SeedableRng};

use crate::{Awaits, BadOption, Job, Level, Match, Rng, Rules, Slot};

/// A mean and its standard error.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Estimate {
    /// The mean of the samples.
    pub mean: f64,
    /// The standard error of the mean. It is NaN for fewer than two samples.
    pub error: f64,
}

impl Estimate {
    fn of(samples: impl ExactSizeIterator<Item = f64> + Clone) -> Self {
        let count = samples.len() as f64;
        let mean = samples.clone().sum::<f64>() / count;
        let squares: f64 = samples.map(|sample| (sample - mean).powi(2)).sum();
        let error = (squares / (count - 1.0) / count).sqrt();
        Self { mean, error }
    }
}

/// How one bot did, on average over the games.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Standing {
    /// The share of games won. A tie for first place is split.
    pub wins: Estimate,
    pub place: Estimate,
    /// The bot's final [`crate::Game::score`].
    pub score: Estimate,
}

/// The share of the games that each seat wins. A tie for first place is split.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct Balance {
    /// Each slot's share, from slot 0.
    pub by_slot: Vec<Estimate>,
    /// The same shares, clockwise from the slot that began. Empty if the game does not begin with
    /// one slot's turn.
    pub by_turn: Vec<Estimate>,
}

impl fmt::Display for Balance {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for (title, shares) in [("slot", &self.by_slot), ("turn", &self.by_turn)] {
            let cell = |share: &Estimate| format!("{:.3} ± {:.3}", share.mean, share.error);
            let cells: Vec<String> = shares.iter().map(cell).collect();
            if !cells.is_empty() {
                writeln!(out, "wins by {title}:  {}", cells.join("   "))?;
            }
        }
        Ok(())
    }
}

/// A series of games. Each deal, which is a seed for the game's chance, is played once with each
/// bot in each slot, and counts as one sample.
pub struct Arena<'a> {
    rules: &'a dyn Rules,
    options_json: &'a str,
    bots: &'a [Level],
    seeds: Rng,
    /// The mean wins, place and score of each bot in each deal.
    samples: Vec<Vec<[f64; 3]>>,
    deals: Vec<Deal>,
}

/// How each slot did in one deal, whichever bot sat in it.
struct Deal {
    /// By slot: its share of the games won.
    wins: Vec<f64>,
    opener: Option<Slot>,
}

impl<'a> Arena<'a> {
    /// The game must have a slot for each of `bots`.
    pub fn new(rules: &'a dyn Rules, options_json: &'a str, bots: &'a [Level], seed: u64) -> Self {
        Self {
            rules,
            options_json,
            bots,
            seeds: Rng::seed_from_u64(seed),
            samples: vec![Vec::new(); bots.len()],
            deals: Vec::new(),
        }
    }

    /// Plays one more deal. `think` gets a bot's index, its job and a seed, and runs the job, so
    /// that the caller can time it and set its effort.
    pub fn play_deal(
        &mut self,
        mut think: impl FnMut(usize, Job, u64) -> Vec<String>,
    ) -> Result<(), BadOption> {
        let count = self.bots.len();
        let deal = Rng::from_rng(&mut self.seeds);
        let mut whims = Rng::from_rng(&mut self.seeds);
        let mut sums = vec![[0.0; 3]; count];
        let mut seats = Deal {
            wins: vec![0.0; count],
            opener: None,
        };
        for shift in 0..count {
            let bot_in = |slot: Slot| (slot + shift) % count;
            let mut chance = deal.clone();
            let mut game =
                (self.rules).start(self.options_json, count, &mut chance, &mut Vec::new())?;
            seats.opener = game.awaits().and_then(Awaits::turn);
            play(&mut *game, count, &mut chance, |game, slot| {
                let job = game.think(slot, self.bots[bot_in(slot)]);
                job.map_or_else(Vec::new, |job| think(bot_in(slot), job, whims.random()))
            });
            let places = game.places(&[]);
            let winners = places.iter().filter(|&&place| place == 1).count();
            for (slot, &place) in places.iter().enumerate() {
                let [wins, places, scores] = &mut sums[bot_in(slot)];
                let share = f64::from(place == 1) / winners as f64;
                seats.wins[slot] += share / count as f64;
                *wins += share;
                *places += f64::from(place);
                *scores += game.score(slot) as f64;
            }
        }
        for (samples, sums) in self.samples.iter_mut().zip(sums) {
            samples.push(sums.map(|sum| sum / count as f64));
        }
        self.deals.push(seats);
        Ok(())
    }

    /// How each bot has done in the deals so far.
    pub fn standings(&self) -> Vec<Standing> {
        let standing = |samples: &Vec<[f64; 3]>| {
            let [wins, place, score] =
                [0, 1, 2].map(|index| Estimate::of(samples.iter().map(move |s| s[index])));
            Standing { wins, place, score }
        };
        self.samples.iter().map(standing).collect()
    }

    /// How each seat has done in the deals so far.
    pub fn balance(&self) -> Balance {
        let count = self.bots.len();
        let wins = |slot: &dyn Fn(&Deal) -> Slot| {
            Estimate::of(self.deals.iter().map(|deal| deal.wins[slot(deal) % count]))
        };
        let has_openers = self.deals.iter().all(|deal| deal.opener.is_some());
        let turns = (0..count).filter(|_| has_openers);
        Balance {
            by_slot: (0..count).map(|slot| wins(&|_| slot)).collect(),
            by_turn: turns
                .map(|turn| wins(&|deal| deal.opener.unwrap_or(0) + turn))
                .collect(),
        }
    }
}

fn play(
    game: &mut dyn Match,
    slots: usize,
    chance: &mut Rng,
    mut decide: impl FnMut(&dyn Match, Slot) -> Vec<String>,
) {
    let events = &mut Vec::new();
    while let Some(awaits) = game.awaits() {
        events.clear();
        if let Some((slot, keys)) = (0..slots).find_map(|s| Some((s, game.bot_side_move(s)?))) {
            let played = game.play(slot, &keys, chance, events);
            played.expect("a bot's side move is legal");
            continue;
        }
        let mut answers = awaits.slots().iter().map(|s| (s, decide(&*game, s)));
        let may_ignore = matches!(awaits, Awaits::Reaction(_));
        let answer = answers.find(|(_, keys)| !may_ignore || !keys.is_empty());
        drop(answers);
        match answer {
            Some((slot, keys)) => {
                let played = game.play(slot, &keys, chance, events);
                played.expect("a bot's move is legal, unless the game has a dead end");
            }
            None => game.proceed(chance, events),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Estimate;

    #[test]
    fn the_standard_error_is_that_of_the_sample_mean() {
        let estimate = Estimate::of([1.0, 3.0, 5.0, 7.0].into_iter());
        assert_eq!(estimate.mean, 4.0);
        assert!((estimate.error - (20.0_f64 / 3.0 / 4.0).sqrt()).abs() < 1e-12);
    }
}
