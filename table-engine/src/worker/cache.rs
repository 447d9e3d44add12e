//! The tables that a worker keeps between their jobs, so that a move need not parse a state.

use croupier_proto::{TableId, time::Millis};
use croupier_table::{Chain, Table};
use rustc_hash::FxHashMap;

use super::protocol::Job;

/// A table that has had no job for this long is dropped. Its next job brings its record again.
const KEEP_FOR: Millis = 60_000;
const SWEEP_EVERY: Millis = 5_000;

/// A table takes less than this, plus so many times the size of its state as JSON.
const BYTES_A_TABLE: u64 = 8 << 10;
const BYTES_A_STORED_BYTE: u64 = 16;

pub struct Cached {
    pub table: Table,
    pub chain: Chain,
    pub used_at: Millis,
    /// The game's current module when the table was loaded. If a job names another, the table is
    /// loaded again.
    pub offered_module: Option<String>,
}

#[derive(Default)]
pub struct Cache {
    tables: FxHashMap<TableId, Box<Cached>>,
    /// The most memory that the tables can take.
    bytes: u64,
    peak_bytes: u64,
    swept_at: Millis,
}

impl Cached {
    pub fn new(table: Table, chain: Chain, job: &Job) -> Box<Self> {
        Box::new(Self {
            table,
            chain,
            used_at: 0,
            offered_module: job.current_module.clone(),
        })
    }

    fn bytes(&self) -> u64 {
        BYTES_A_TABLE + BYTES_A_STORED_BYTE * self.chain.plain().len() as u64
    }
}

impl Cache {
    /// A job takes its table out, so that one which fails leaves nothing half changed.
    pub fn take(&mut self, table_id: TableId) -> Option<Box<Cached>> {
        let cached = self.tables.remove(&table_id)?;
        self.bytes -= cached.bytes();
        Some(cached)
    }

    pub fn keep(&mut self, table_id: TableId, cached: Box<Cached>) {
        let now = cached.used_at;
        self.bytes += cached.bytes();
        self.peak_bytes = self.peak_bytes.max(self.bytes);
        self.tables.insert(table_id, cached);
        if now - self.swept_at >= SWEEP_EVERY {
            self.swept_at = now;
            let idle = (self.tables).extract_if(|_, cached| now - cached.used_at >= KEEP_FOR);
            self.bytes -= idle.map(|(_, cached)| cached.bytes()).sum::<u64>();
        }
    }

    /// The most memory that the tables have ever needed. The peak counts, since an allocator does
    /// not hand back at once what is freed.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }
}
