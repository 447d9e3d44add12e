//! Scenarios for turn-based games: things that happen over time, written as data.
//!
//! An [`Action`] runs until it is done. [`Scenarios`] runs any number of them, waking each on a
//! [`Cue`] or a deadline, and can be saved at any moment. A *driver* is an action that has one
//! activity of one [`Context`] to itself.
//!
//! ```
//! use croupier_scenario::*;
//!
//! struct Screen(Vec<String>);
//! impl World<NoAct> for Screen {
//!     fn run(&mut self, act: &mut NoAct, _: &Wake) -> Flow<NoAct> {
//!         match *act {}
//!     }
//!     fn say(&mut self, _: Context, text: &str, _: Millis) {
//!         self.0.push(text.into());
//!     }
//! }
//!
//! let (mut scenarios, mut screen) = (Scenarios::default(), Screen(Vec::new()));
//! let player = Context::slot(0);
//! let script = sequence([wait_for(command("play *")), say("Well played.")]);
//! scenarios.at(0, &mut screen).start(player, script);
//! scenarios.at(900, &mut screen).hear(player, &Cue::command(&["play", "QS"]));
//! assert_eq!(screen.0, ["Well played."]);
//! ```
//!
//! What these pages do not show is for Croupier's own crates, and may change in any release.

#![warn(missing_docs)]

mod action;
mod build;
mod driver;
mod manager;
mod pattern;
mod rule_list;
mod session;
mod vocabulary;
mod watchers;
mod world;

pub use action::{Act, Action};
pub use build::*;
pub use driver::{Claim, Context, Id, Key, Verdict};
pub use manager::Scenarios;
pub use pattern::{Cue, CueKind, Pattern, command, event, refused};
pub use rule_list::RuleList;
pub use session::Session;
#[doc(hidden)]
pub use vocabulary::Vocabulary;
pub use watchers::Watchers;
pub use world::{Flow, NoAct, Overrun, Wake, World};

/// Milliseconds: an instant on the caller's clock, or a length of time.
pub type Millis = i64;

/// Text that costs no allocation where it is a literal.
pub type Text = std::borrow::Cow<'static, str>;

/// How deeply actions may nest. It keeps a saved scenario within what JSON parsers read back.
pub const MAX_DEPTH: usize = 24;

/// How many actions one scenario may run in one wake-up, with the drivers that it starts.
pub const MAX_STEPS: u32 = 1000;

/// How many scenarios and drivers one manager runs at a time.
pub const MAX_RUNNING: usize = 256;
