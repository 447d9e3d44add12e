//! Which ownership of a table a piece of work belongs to.

use croupier_proto::{ByShard, Epoch, TableId};

/// A table under one epoch of its shard. What was begun under an earlier one is out of date.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Tenure {
    pub table_id: TableId,
    pub epoch: Epoch,
}

/// The epochs of a fence that covers only this table's shard.
pub fn only(table: Tenure) -> ByShard<Option<Epoch>> {
    ByShard::from_fn(|shard| (shard == table.table_id.shard()).then_some(table.epoch))
}
