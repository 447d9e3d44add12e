//! The streams that follow tables: NotifyEvents, NotifyUpdate and Play.

mod continuity;
mod follower;
mod following;
mod guard;
mod notify;
mod play;
mod queries;

pub use self::{guard::slow_reader, notify::as_events, play::Play};
