//! The public services. Each method unwraps its request and hands it to the part that does the work.

mod lobby;
mod table;

pub use self::lobby::Lobby;
