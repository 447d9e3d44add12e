mod api;
mod auction;
mod balance;
mod broken;
mod evaluation;
mod mines;
mod network;
mod questions;
mod reserved;
mod runaway;
#[path = "../../../../tests/samples/mod.rs"]
mod samples;
