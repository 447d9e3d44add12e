//! The public contract, as a client sees it on `croupier serve`.

mod boundaries;
mod clocks;
mod connect;
mod durability;
mod endings;
mod errors;
mod following;
mod games;
mod joining;
mod listing;
mod moves;
mod play;
mod privacy;
mod protocols;
mod replay;
mod restores;
mod samples;
mod scenarios;
mod spectators;
mod stakes;
mod streams;
mod studio;
mod unreadable;
mod websocket;
