//! What the studio's side can do. The AdminService, and so the console, and `croupier admin` all call
//! these operations. Each takes the request and gives the response of the method of its name.

mod audit;
mod deliveries;
mod games;
mod keys;
mod overview;
mod players;
mod reports;
pub(crate) mod service;
mod tables;

use std::sync::Arc;

use croupier_proto::{Reason, Refusal, v1::Key};
use croupier_store::Store;

pub use self::audit::Entry;
use crate::{
    accounts::Accounts, auth::Sessions, cluster::Engines, settlement::Settlement, tables::Tables,
    text,
};

const MAX_REASON_CHARS: usize = 200;
/// Of a subject, and of an external id.
const MAX_ID_CHARS: usize = 255;

/// Who asks for an operation.
#[derive(Clone)]
pub enum Actor {
    /// Whoever has the database's password may do anything.
    CommandLine,
    Service(Arc<Key>),
}

impl Actor {
    pub fn name(&self) -> &str {
        match self {
            Self::CommandLine => "croupier admin",
            Self::Service(key) => &key.name,
        }
    }

    fn key(&self) -> Option<&Key> {
        match self {
            Self::CommandLine => None,
            Self::Service(key) => Some(key),
        }
    }
}

pub struct Operations {
    pub(crate) store: Store,
    /// `None` on the command line. Lobbies then notice in the database what it changes.
    pub(crate) server: Option<Server>,
}

/// The parts of a running lobby.
pub(crate) struct Server {
    pub accounts: Arc<Accounts>,
    pub engines: Engines,
    pub sessions: Arc<Sessions>,
    pub settlement: Arc<Settlement>,
    pub tables: Tables,
}

impl Operations {
    /// With the database alone. All but IssueTicket, OpenTable and InspectTable work so.
    pub fn on(store: Store) -> Self {
        Self {
            store,
            server: None,
        }
    }

    fn server(&self) -> Result<&Server, Refusal> {
        let absent = || {
            Refusal::new(
                Reason::Forbidden,
                "this needs a server: call its AdminService",
            )
        };
        self.server.as_ref().ok_or_else(absent)
    }
}

fn reason(typed: &str) -> Result<String, Refusal> {
    text::line("reason", typed, MAX_REASON_CHARS)
}

/// One of the studio's own ids. Letter case counts in it, as it may with the studio.
fn studio_id<'a>(field: &str, typed: &'a str) -> Result<&'a str, Refusal> {
    text::line(field, typed, MAX_ID_CHARS).map(|_| typed.trim())
}
