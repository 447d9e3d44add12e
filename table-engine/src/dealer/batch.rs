//! A batch: what one group commit writes, and all that may be said once it is in.

use std::{collections::BTreeMap, mem};

use bytes::Bytes;
use croupier_proto::{
    ByShard, Epoch, Shard,
    link::{self, LinkResponse, Reply, SeatNotice},
    time::Millis,
};
use croupier_store::Writes;
use prost::Message;

use super::{LinkId, rewriting::EraseOrder, tenure::Tenure};

const MAX_BYTES: usize = 2 << 20;
const MAX_OUTPUTS: usize = 4_000;
const LONGEST_GATHERING: Millis = 8;

/// One batch is committed while the next one fills.
#[derive(Default)]
pub struct Batches {
    pub open: Batch,
    committing: Option<Batch>,
    /// How many have been closed, which is also the number of the open one.
    closed: u64,
    /// Set while the open batch could be committed, and waits for more reports.
    pub gathers_until: Option<Millis>,
}

#[derive(Default)]
pub struct Batch {
    pub writes: Writes,
    /// The epoch under which each shard's writes, refusals and snapshots were made.
    pub epochs: ByShard<Option<Epoch>>,
    /// The approximate size of the writes and the outputs.
    pub bytes: usize,
    pub moves: u64,
    /// How many bots have been asked for a move while it was open.
    pub thinks: usize,
    outputs: Vec<Output>,
    /// The tables whose staked step may be committed once this batch is in.
    pub staked: Vec<Tenure>,
    /// The erasures that may go on once this batch is in.
    pub erasures: Vec<EraseOrder>,
    /// The epochs of which this batch holds the last writes.
    pub releases: Vec<(Shard, Epoch)>,
}

struct Output {
    /// The table that the item is about. `None` if it shows nothing of any table.
    about: Option<Tenure>,
    link: LinkId,
    item: Item,
}

pub enum Item {
    /// An encoded `Update`.
    Update(Bytes),
    Reply(Reply),
    Notice(SeatNotice),
}

impl Batches {
    pub fn open_number(&self) -> u64 {
        self.closed
    }

    pub fn is_finished(&self, number: u64) -> bool {
        number + u64::from(self.committing.is_some()) < self.closed
    }

    /// Whether a batch that could be committed now may still wait.
    pub fn gathers(&mut self, now: Millis) -> bool {
        let could_close = self.committing.is_none() && !self.open.is_empty();
        could_close
            && self.open.has_room()
            && now < *self.gathers_until.get_or_insert(now + LONGEST_GATHERING)
    }

    /// Closes the open batch, unless it is empty or must wait for the one before.
    pub fn close(&mut self) -> Option<Batch> {
        if self.committing.is_some() || self.open.is_empty() {
            return None;
        }
        self.closed += 1;
        Some(mem::take(&mut self.open))
    }

    pub fn is_committing(&self) -> bool {
        self.committing.is_some()
    }

    pub fn begin_commit(&mut self, batch: Batch) {
        self.committing = Some(batch);
    }

    pub fn end_commit(&mut self) -> Batch {
        self.committing.take().expect("one commit has one outcome")
    }
}

impl Batch {
    pub fn has_room(&self) -> bool {
        self.bytes < MAX_BYTES && self.outputs.len() < MAX_OUTPUTS
    }

    fn is_empty(&self) -> bool {
        self.writes.is_empty()
            && self.outputs.is_empty()
            && self.staked.is_empty()
            && self.erasures.is_empty()
            && self.releases.is_empty()
    }

    pub fn say(&mut self, about: Option<Tenure>, link: LinkId, item: Item) {
        self.outputs.push(Output { about, link, item });
    }

    /// Drops the shard's writes, if they were made under this epoch or an earlier one.
    pub fn discard(&mut self, shard: Shard, up_to: Epoch) {
        if self.epochs[shard]
            .take_if(|epoch| *epoch <= up_to)
            .is_some()
        {
            self.writes.retain_shards(|other| other != shard);
        }
        // An empty batch is never closed, so it must not go on counting as full.
        if self.writes.is_empty() {
            self.bytes = 0;
        }
    }

    /// Gathers the outputs by link, without those that `is_void` picks.
    pub fn take_responses(
        &mut self,
        is_void: impl Fn(Tenure) -> bool,
        mut send: impl FnMut(LinkId, LinkResponse),
    ) {
        let mut responses: BTreeMap<LinkId, (LinkResponse, usize)> = BTreeMap::new();
        for Output { about, link, item } in mem::take(&mut self.outputs) {
            if about.is_some_and(&is_void) {
                continue;
            }
            let (response, bytes) = responses.entry(link).or_default();
            *bytes += match item {
                Item::Update(update) => response.updates.push_mut(update).len(),
                Item::Reply(reply) => response.replies.push_mut(reply).encoded_len(),
                Item::Notice(notice) => response.notices.push_mut(notice).encoded_len(),
            };
            if *bytes >= link::BATCH_BYTES {
                *bytes = 0;
                send(link, mem::take(response));
            }
        }
        let rest = responses.into_iter().filter(|(_, (_, bytes))| *bytes > 0);
        rest.for_each(|(link, (response, _))| send(link, response));
    }
}
