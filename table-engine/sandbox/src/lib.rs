//! Runs a game that is written in TypeScript, on QuickJS.
//!
//! A [`Module`] is a bundle of such rules. It provides the same `Logic` as the Rust traits do, so
//! one automaton, one search and one test kit serve both languages.
//!
//! A table's state is kept as JSON, so it takes no memory in JavaScript between its jobs. All of a
//! module's tables share one runtime on each thread, whose heap is put back as it was before it
//! turns from one table to another. The game has no files, network or clock.
//!
//! This crate is internal to Croupier and has no stable API: depend on `croupier`.

mod calls;
mod description;
mod fault;
mod heap;
mod host;
mod json;
mod logic;
mod module;
mod questions;
mod realm;
mod session;
mod source_map;
mod values;
mod view;

pub use fault::{Cause, Fault};
pub use module::{Mode, Module, Source};
pub use realm::interrupt;
