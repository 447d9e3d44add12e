//! A client for Croupier that resumes streams and retries moves safely.
//!
//! A [`Server`] says where the lobbies are. Signing in gives a [`Client`] with a connection of its
//! own. It follows tables with a [`Feed`], or plays any number of them on one [`Play`] stream:
//!
//! ```no_run
#![doc = include_str!("../examples/bot.rs")]
//! ```
//!
//! The messages in [`v1`] gain fields from release to release, so end each one that you write with
//! `..Default::default()`.

#![warn(missing_docs)]

mod backoff;
mod calls;
mod client;
mod cursors;
mod error;
mod feed;
mod play;
mod random;
mod server;
mod sign_in;
mod stream;
mod transport;
mod views;

pub use client::Client;
pub use croupier_proto::{Reason, Refusal, v1};
pub use cursors::{ends_table, from_start};
pub use error::{Error, Result};
pub use feed::{Feed, TableMessage};
pub use play::{Notice, Play};
pub use server::{Protocol, Server};
pub use transport::Transport;
