//! Runs one job: finds its table, does its task under guard, and writes the report.

use croupier_proto::{TableId, stored::Step};
use croupier_rules::Catalog;
use croupier_table::{Chain, LoadError, Table};
use prost::Message;

use super::{
    cache::{Cache, Cached},
    panics,
    protocol::{
        Cause, Fault, Job, MAX_FRAME_BYTES, Phase, Record, Report, Said, Task, write_frame,
    },
    tasks::Context,
};

/// A larger step is a fault, long before it could fail the commit that it shares with others.
const MAX_STEP_BYTES: usize = 1 << 20;

pub struct Runner {
    catalog: Catalog,
    cache: Cache,
}

impl Runner {
    pub fn new(catalog: Catalog) -> Self {
        let cache = Cache::default();
        Self { catalog, cache }
    }

    /// How much memory the tables that it keeps may account for.
    pub fn memory_allowance(&self) -> u64 {
        self.cache.peak_bytes()
    }

    /// Appends the job's report to `out`. A traced job calls `send` as it enters each phase.
    pub fn run(&mut self, job: Job, out: &mut Vec<u8>, send: &mut dyn FnMut(&mut Vec<u8>)) {
        let (table_id, is_traced, mut phase) =
            (TableId(job.table_id), job.terms.traced, Phase::Rules);
        let mut enter = |next: Phase| {
            if std::mem::replace(&mut phase, next) != next && is_traced {
                write_report(Said::Entered(next.into()), out);
                send(out);
            }
        };
        let outcome = panics::catch(|| self.run_unguarded(job, &mut enter));
        let start = out.len();
        let fault = match outcome {
            Ok(said) => {
                write_report(said, out);
                if out.len() - start <= MAX_FRAME_BYTES {
                    return;
                }
                too_large(phase, "its views and prompts", MAX_FRAME_BYTES)
            }
            Err(fault) => Fault {
                phase: phase.into(),
                ..fault
            },
        };
        out.truncate(start);
        // The table may have moved on from the record that the engine has.
        let _ = panics::catch(|| self.cache.take(table_id));
        write_report(Said::Fault(fault), out);
    }

    fn run_unguarded(&mut self, mut job: Job, enter: &mut dyn FnMut(Phase)) -> Said {
        let table_id = TableId(job.table_id);
        let (task, record) = (
            job.task.take().expect("a job has a task"),
            job.record.take(),
        );
        let cached = job.terms.keep.then(|| self.cache.take(table_id)).flatten();
        let mut context = Context {
            catalog: &self.catalog,
            job: &job,
            chain: Chain::default(),
            enter,
        };
        let (mut cached, said) = match (task, record, cached) {
            (Task::Create(call), ..) => match context.create(call) {
                Ok((table, done)) => (Cached::new(table), Said::Done(done)),
                Err(refusal) => return Said::Refused(refusal.into()),
            },
            (task, Some(record), _) => {
                (context.enter)(Phase::Load);
                let mut table = match load(&mut context, &record) {
                    Ok(table) => table,
                    Err(error) => return Said::Unreadable(error.to_string()),
                };
                (context.enter)(Phase::Rules);
                let said = context.run(&mut table, task);
                (Cached::new(table), said)
            }
            (task, None, Some(mut cached)) => {
                context.chain = std::mem::take(&mut cached.chain);
                let said = context.run(&mut cached.table, task);
                (cached, said)
            }
            (_, None, None) => return Said::Evicted(()),
        };
        cached.chain = context.chain;
        if let Said::Done(done) = &said
            && let Some(step) = &done.step
            && step.encoded_len() - step.state.len() + cached.chain.plain().len() > MAX_STEP_BYTES
        {
            return Said::Fault(too_large(
                Phase::Rules,
                "its state and events",
                MAX_STEP_BYTES,
            ));
        }
        // A task that is refused in this way may have changed the table.
        if job.terms.keep && !matches!(said, Said::Refused(_)) && !cached.table.status().is_over() {
            cached.used_at = job.now;
            self.cache.keep(table_id, cached);
        }
        said
    }
}

fn load(context: &mut Context, record: &Record) -> Result<Table, LoadError> {
    context.chain = Chain::read(&record.settings, &record.state)?;
    let step = Step {
        first_index: record.next_index,
        state: context.chain.plain().to_vec(),
        ..Step::default()
    };
    Table::load(
        context.catalog,
        TableId(context.job.table_id),
        &record.settings,
        &step,
    )
}

fn write_report(said: Said, out: &mut Vec<u8>) {
    write_frame(&Report { said: Some(said) }, out);
}

fn too_large(phase: Phase, what: &str, limit: usize) -> Fault {
    Fault {
        cause: Cause::TooLarge.into(),
        phase: phase.into(),
        detail: format!("{what} take more than {} MiB", limit >> 20),
        secret_detail: String::new(),
    }
}
