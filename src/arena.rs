//! `croupier arena`: built-in bots against each other.

use std::io::{IsTerminal, Write, stderr, stdout};
use std::time::Duration;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use cpu_time::ThreadTime;
use croupier_rules::arena::{Arena, Estimate};
use croupier_rules::{Catalog, Level};
use serde_json::json;

use crate::catalog::{find, slot_counts};

#[derive(clap::Args)]
pub struct Options {
    /// The game to play
    #[arg(long, env = "CROUPIER_GAME")]
    game: String,
    /// A bot for each slot, such as strong,simple [default: one strong, the rest simple]
    #[arg(long, env = "CROUPIER_BOTS", value_delimiter = ',', value_parser = Bot::parse)]
    bots: Vec<Bot>,
    /// The game's options, as JSON
    #[arg(long, env = "CROUPIER_OPTIONS", default_value = "{}")]
    options: String,
    /// How many deals to play. Each is played with every bot in every slot
    #[arg(long, env = "CROUPIER_DEALS", default_value_t = 10)]
    #[arg(value_parser = clap::value_parser!(u32).range(2..=1_000_000))]
    deals: u32,
    /// The same seed gives the same games
    #[arg(long, env = "CROUPIER_SEED", default_value_t = 1)]
    seed: u64,
    /// The percentage of its budget that the strong bot spends
    #[arg(long, env = "CROUPIER_EFFORT", default_value_t = 100)]
    #[arg(value_parser = clap::value_parser!(u8).range(0..=100))]
    effort: u8,
    /// Print the wins of each slot, and of each place in the order of turns, in place of the bots'
    #[arg(long, env = "CROUPIER_SEATS")]
    seats: bool,
    /// Print a line of JSON for each bot
    #[arg(long, env = "CROUPIER_JSON")]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Bot {
    Random,
    Simple,
    Strong,
}

impl Bot {
    fn parse(name: &str) -> Result<Self, &'static str> {
        Self::from_str(name.trim(), true).map_err(|_| "a bot is random, simple or strong")
    }

    fn level(self) -> Level {
        match self {
            Self::Random => Level::Random,
            Self::Simple => Level::Simple,
            Self::Strong => Level::Strong,
        }
    }
}

pub fn run(options: &Options, catalog: &Catalog) -> Result<()> {
    let rules = &*find(catalog, &options.game)?;
    let mut bots: Vec<Level> = options.bots.iter().map(|bot| bot.level()).collect();
    if bots.is_empty() {
        bots.push(Level::Strong);
        bots.resize(*rules.slots().start(), Level::Simple);
    }
    let (name, slots) = (rules.name(), slot_counts(rules));
    let fits = rules.slots().contains(&bots.len());
    ensure!(
        fits,
        "--bots names {}, but {name} takes {slots}",
        bots.len()
    );

    let mut arena = Arena::new(rules, &options.options, &bots, options.seed);
    let mut spent = vec![(Duration::ZERO, 0); bots.len()];
    for deal in 1..=options.deals {
        arena.play_deal(|bot, job, seed| {
            // The thread's CPU time is measured, since a busy machine does not inflate it.
            let start = ThreadTime::now();
            let keys = job(seed, f32::from(options.effort) / 100.0);
            spent[bot] = (spent[bot].0 + start.elapsed(), spent[bot].1 + 1);
            keys
        })?;
        if stderr().is_terminal() {
            eprint!("deal {deal} of {}\r", options.deals);
        }
    }

    let mut out = stdout().lock();
    if options.seats {
        return Ok(match options.json {
            true => writeln!(out, "{}", json!(arena.balance())),
            false => write!(out, "{}", arena.balance()),
        }?);
    }
    if !options.json {
        let header = ["wins", "place", "score"].map(|title| format!("{title:>19}"));
        writeln!(out, "bot   {}  CPU ms a decision", header.concat())?;
    }
    for ((bot, standing), (cpu, decisions)) in bots.iter().zip(arena.standings()).zip(spent) {
        let bot = format!("{bot:?}").to_lowercase();
        let ms = cpu.as_secs_f64() * 1e3 / f64::from(decisions.max(1));
        let (wins, place, score) = (standing.wins, standing.place, standing.score);
        if options.json {
            let line = json!({
                "bot": bot, "wins": wins, "place": place, "score": score, "cpu_ms": ms
            });
            writeln!(out, "{line}")?;
        } else {
            let cell = |Estimate { mean, error }| format!("{mean:11.3} ± {error:.3}");
            let cells = [wins, place, score].map(cell).concat();
            writeln!(out, "{bot:6}{cells}{ms:19.3}")?;
        }
    }
    Ok(())
}
