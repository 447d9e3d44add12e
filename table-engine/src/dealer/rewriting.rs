//! The store's side of erasing a player: rewriting one part of a table's history.

use croupier_proto::{
    PlayerId, Reason, Refusal,
    link::{UNREADABLE, WORDS_IN_PLAY},
};
use croupier_store::{
    Error, Fence, Store,
    rewrite::{Part, Rewritten},
};
use croupier_table::Eraser;

use super::{Caller, tenure::Tenure};

#[derive(Clone, Copy)]
pub struct EraseOrder {
    pub(super) table: Tenure,
    pub(super) player_id: PlayerId,
    pub(super) caller: Caller,
}

pub enum Erased {
    /// More is left to erase. The table's settings have not changed yet.
    Partly,
    /// The last part is stored. It comes again if the player's words are in a game that goes on.
    ToTheEnd {
        comes_again: bool,
    },
    Refused(Refusal),
    /// The shard is lost, or the last part may or may not be stored.
    Uncertain,
}

/// Rewrites the next part in the store.
pub async fn run(store: &Store, order: EraseOrder, fence: &Fence) -> Erased {
    let part = match prepare(store, order).await {
        Ok(Some(part)) => part,
        Ok(None) => return Erased::Partly,
        Err(refusal) => return Erased::Refused(refusal),
    };
    let comes_again = part.comes_again;
    match (part.is_last, store.store_part(fence, part).await) {
        (true, Ok(Rewritten::Stored)) => Erased::ToTheEnd { comes_again },
        (_, Ok(Rewritten::Stored | Rewritten::Outdated)) => Erased::Partly,
        (_, Ok(Rewritten::Fenced)) => Erased::Uncertain,
        (false, Err(error)) => Erased::Refused(error.into()),
        (true, Err(error)) => {
            tracing::error!(%error, "cannot store an erasure");
            Erased::Uncertain
        }
    }
}

async fn prepare(store: &Store, order: EraseOrder) -> Result<Option<Part>, Refusal> {
    let (table_id, player_id) = (order.table.table_id, order.player_id);
    let Some(mut part) = store.part_to_erase(table_id, player_id).await? else {
        store.drop_trace(table_id, player_id).await?;
        return Ok(None);
    };
    let rewriting = tokio::task::spawn_blocking(move || {
        let is_live = part.is_last && !part.info.status().is_over();
        let mut eraser = Eraser::new(&part.settings, player_id, is_live);
        part.edit_steps(|step| {
            eraser
                .step(step)
                .map_err(|cause| Error::Corrupt(cause.to_string()))
        })?;
        part.comes_again = eraser.has_left_words();
        let (info, settings) = (part.info.clone(), eraser.settings());
        part.leads_to = eraser.info(&mut part.info);
        // Most tries at a game that goes on find nothing new, and need not disturb its table.
        if part.comes_again && !part.has_edits() && part.info == info && part.settings == settings {
            return Err(words_in_play());
        }
        part.settings = settings;
        Ok(Some(part))
    });
    rewriting.await.map_err(unreadable)?
}

pub(super) fn unreadable(cause: impl std::fmt::Display) -> Refusal {
    Refusal::unavailable(cause.to_string()).with("rule", UNREADABLE)
}

pub(super) fn words_in_play() -> Refusal {
    let message = "the player's words stay in the game's state until it ends";
    Refusal::new(Reason::GameState, message).with("rule", WORDS_IN_PLAY)
}
