//! Gives the CPU time of a game's moves as a busy worker makes them: it turns to another table after each.
//!
//! `time BUNDLE [OPTIONS]`, where the bundle is from `esbuild rules.ts --bundle --format=esm`.

use std::collections::BTreeMap;
use std::time::Duration;

use cpu_time::ThreadTime;
use croupier_rules::{Level, Match, prelude::*};
use croupier_sandbox::{Mode, Module, Source};

const TABLES: u64 = 40;
/// The moves are random, and the bots are timed at every so many decisions.
const BOTS_EVERY: u32 = 211;

#[derive(Default)]
struct Times(BTreeMap<&'static str, (Duration, u32)>);

impl Times {
    fn of<T>(&mut self, what: &'static str, work: impl FnOnce() -> T) -> T {
        let started = ThreadTime::now();
        let outcome = work();
        let (total, count) = self.0.entry(what).or_default();
        (*total, *count) = (*total + started.elapsed(), *count + 1);
        outcome
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let code = std::fs::read_to_string(arguments.next().ok_or("give a bundle")?)?;
    let (options, mut times) = (arguments.next().unwrap_or_default(), Times::default());
    let (code, source_map) = (&*code, "");
    let load = || Module::load(Source { code, source_map }, Mode::Fast);
    let rules = times.of("loading the module", load)?.rules();
    let (rng, slots) = (&mut Rng::seed_from_u64(1), *rules.slots().start());
    let start = |_| rules.start(&options, slots, rng, &mut Vec::new());
    let mut tables: Vec<Box<dyn Match>> = (0..TABLES).map(start).collect::<Result<_, _>>()?;
    let (mut decisions, mut largest) = (0, 0);
    while !tables.is_empty() {
        let mut chosen = Vec::new();
        for game in &tables {
            let slot = game
                .awaits()
                .and_then(|awaits| awaits.slots().iter().next());
            let mut think = |level| Some(game.think(slot?, level)?(rng.random(), 1.0));
            chosen.push(slot.zip(think(Level::Random)));
            decisions += 1;
            if decisions % BOTS_EVERY == 0 {
                times.of("the simple bot", || think(Level::Simple));
                times.of("the strong bot", || think(Level::Strong));
            }
        }
        for (game, chosen) in tables.iter_mut().zip(chosen) {
            let (mut events, mut saved) = (Vec::new(), Vec::new());
            times.of("a move, checked, made and saved", || {
                match chosen.filter(|(_, keys)| !keys.is_empty()) {
                    Some((slot, keys)) => drop(game.play(slot, &keys, rng, &mut events)?),
                    None => game.proceed(rng, &mut events),
                }
                game.save(&mut saved);
                Ok::<_, croupier_rules::MoveError>(())
            })?;
            largest = largest.max(saved.len());
            if let Some(slot) = game.awaits().and_then(Awaits::turn) {
                times.of("the next prompt", || game.prompt(slot, &[]))?;
            }
            times.of("all views", || game.views_json());
        }
        tables.retain(|game| game.awaits().is_some());
    }
    println!("{}, with states of up to {largest} bytes:", rules.name());
    for (what, (total, count)) in times.0 {
        println!("  {what:32} {:9.1?}", total / count);
    }
    Ok(())
}
