//! The streams that follow tables. NotifyEvents, NotifyUpdate, Play and the WebSocket are each a
//! [`Session`] with a little code that shapes its messages.

mod continuity;
mod following;
mod follows;
mod guard;
mod notify;
mod play;
mod session;
mod tasks;

pub use self::{
    guard::slow_reader,
    notify::{as_update, notify},
    session::Session,
};
