//! Croupier, a server for turn-based online games.
//!
//! Write a game with [`rules`], and this is your whole server:
//!
//! ```no_run
//! use croupier::{Catalog, games::Hearts};
//!
//! fn main() -> std::process::ExitCode {
//!     croupier::run(Catalog::new().with::<Hearts>())
//! }
//! ```
//!
//! [`games`] has the games that ship with it, and [`scenario`] what tutorials and hints run on.
//! Bots use the crate `croupier-client`.
//!
//! The default feature `mimalloc` sets the global allocator. Turn it off to bring your own.

#![warn(missing_docs)]

mod admin;
mod arena;
mod catalog;
mod cli;
mod environment;
mod load;
mod observe;
mod process;
mod project;
mod redact;
mod servers;
mod status;
mod workbench;

use std::process::ExitCode;

pub use croupier_games as games;
pub use croupier_rules::{self as rules, Catalog};
pub use croupier_scenario as scenario;

/// Runs the `croupier` command with these games. It reads the process's arguments and starts a
/// runtime of its own, so call it from a plain `main`.
pub fn run(catalog: Catalog) -> ExitCode {
    let cli = cli::Cli::read();
    match cli.run(catalog) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {}", redact::redact(&format!("{error:#}")));
            ExitCode::FAILURE
        }
    }
}
