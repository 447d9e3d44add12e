//! The real binary, over real sockets, on both databases.

#[macro_use]
mod harness;

mod api;
mod backend;
#[path = "../checker/mod.rs"]
mod checker;
mod cluster;
mod containment;
mod databases;
mod fair_play;
mod faults;
mod load;
mod messages;
mod page_tokens;
mod proxies;
mod published;
mod replica;
mod rust_client;
mod site;
mod stored;
mod workload;
