//! The calls about tables: checked here, decided by the table's engine.

mod aborts;
mod backlogs;
mod erasing;
mod inspecting;
mod listing;
mod moves;
mod reading;
mod rematch;
mod seating;
pub mod terms;
mod upkeep;

use std::sync::Arc;

use croupier_proto::{
    IdempotencyKey, PlayerId, Refusal, TableId,
    link::{Call, call::Request, reply::Answer},
};
use croupier_store::Store;
use sha2::{Digest, Sha256};
use tokio_util::sync::CancellationToken;

use self::backlogs::Backlogs;
pub use self::{
    reading::{HISTORY_LOST, check_from_index, history_lost},
    seating::without_table,
    upkeep::Attendance,
};
use crate::{cluster::Engines, limits::Limits, settlement::Settlement, word_filter::WordFilter};

const MAX_ID_BYTES: usize = 128;

#[derive(Clone)]
pub struct Tables {
    pub engines: Engines,
    store: Store,
    pub limits: Arc<Limits>,
    settlement: Arc<Settlement>,
    words: Arc<WordFilter>,
    pub backlogs: Backlogs,
    /// Ends every stream.
    pub shutdown: CancellationToken,
}

impl Tables {
    pub fn new(
        store: Store,
        engines: Engines,
        limits: Arc<Limits>,
        settlement: Arc<Settlement>,
        words: Arc<WordFilter>,
        shutdown: CancellationToken,
    ) -> Self {
        Self {
            engines,
            backlogs: Backlogs::new(store.clone()),
            store,
            limits,
            settlement,
            words,
            shutdown,
        }
    }

    /// Queues the call at once. With a key, the table does it only once.
    pub fn submit(
        &self,
        table_id: TableId,
        player_id: Option<PlayerId>,
        key: Option<IdempotencyKey>,
        request: Request,
    ) -> Result<impl Future<Output = Result<Answer, Refusal>> + use<>, Refusal> {
        check_table_id(table_id)?;
        self.engines.submit(Call {
            call_id: 0,
            table_id: table_id.0,
            player_id: PlayerId::to_field(player_id),
            idempotency_key: IdempotencyKey::to_field(key),
            request: Some(request),
        })
    }

    async fn call(
        &self,
        table_id: TableId,
        player_id: Option<PlayerId>,
        key: Option<IdempotencyKey>,
        request: Request,
    ) -> Result<Answer, Refusal> {
        self.submit(table_id, player_id, key, request)?.await
    }
}

pub fn check_table_id(table_id: TableId) -> Result<(), Refusal> {
    match table_id.0 {
        1.. => Ok(()),
        0 => Err(Refusal::invalid("table_id", "is required")),
        _ => Err(Refusal::invalid("table_id", "must be positive")),
    }
}

pub fn check_id(field: &str, id: &str) -> Result<(), Refusal> {
    match id.len() {
        ..=MAX_ID_BYTES => Ok(()),
        _ => Err(Refusal::invalid(
            field,
            format_args!("must be at most {MAX_ID_BYTES} bytes long"),
        )),
    }
}

/// For a call with no request id, so that the lobby can still resend it.
pub fn fresh_key() -> IdempotencyKey {
    IdempotencyKey(rand::random::<u64>() | 1)
}

/// The same bits for the same request, on every lobby and in every release.
pub fn idempotency_key(
    method: &str,
    player_id: PlayerId,
    request_id: &str,
) -> Result<IdempotencyKey, Refusal> {
    check_id("request_id", request_id)?;
    if request_id.is_empty() {
        return Ok(fresh_key());
    }
    let digest = Sha256::digest(format!("{method} {player_id} {request_id}"));
    let bits = digest[..8]
        .iter()
        .fold(0, |bits, &byte| bits << 8 | u64::from(byte));
    Ok(IdempotencyKey(bits | 1))
}

fn unexpected() -> Refusal {
    Refusal::unavailable("the table's engine gave an answer that this lobby does not know")
}
