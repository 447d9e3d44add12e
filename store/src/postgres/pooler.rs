//! Telling whether a pooler passes our statements to whichever session is free.
//!
//! Croupier's settings and advisory locks belong to a session. In a shared one they would be lost
//! to us and reach other clients, so this check comes first, and sets and prepares nothing.

use sqlx::{Connection, Executor, Row};

use crate::{Error, Result, bounded, connection_group::ConnectionGroup};

/// Which of two connections asks, in turn. A pooler that reuses the latest session gives both the
/// same one, and a pooler that rotates its sessions gives each of them several.
const TURNS: [usize; 8] = [0, 0, 1, 0, 1, 1, 0, 1];

pub(super) async fn refuse_shared_sessions(group: &ConnectionGroup) -> Result<()> {
    let mut connections = [
        bounded(group.connect_bare()).await?,
        bounded(group.connect_bare()).await?,
    ];
    let mut sessions: [Option<i32>; 2] = [None; 2];
    for turn in TURNS {
        let row = bounded(connections[turn].fetch_one("SELECT pg_backend_pid()")).await?;
        let session = row.try_get(0)?;
        if *sessions[turn].get_or_insert(session) != session || sessions[0] == sessions[1] {
            return Err(Error::Unfit(
                "it is a pooler in transaction or statement mode, whose clients share sessions: \
                 give --database the direct address, or a pooler in session mode"
                    .into(),
            ));
        }
    }
    for connection in connections {
        bounded(connection.close()).await?;
    }
    Ok(())
}
