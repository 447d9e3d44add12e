//! Runs one job: finds its table, does its task under guard, and writes the report.

use croupier_proto::{
    TableId,
    link::{Call, call::Request},
    stored::Step,
    time::Millis,
};
use croupier_rules::{Catalog, MAX_STEP_BYTES};
use croupier_table::{Chain, Table};
use prost::Message;

use super::{
    cache::{Cache, Cached},
    modules::Modules,
    panics,
    protocol::{
        Bundle, Cause, Fault, Job, MAX_FRAME_BYTES, Phase, Record, Report, Said, Task, write_frame,
    },
    tasks::Context,
};

pub struct Runner {
    catalog: Catalog,
    modules: Modules,
    cache: Cache,
}

impl Runner {
    pub fn new(catalog: Catalog) -> Self {
        Self {
            catalog,
            modules: Modules::default(),
            cache: Cache::default(),
        }
    }

    /// Loads a published game's module, for the job that brings it.
    pub fn learn(&mut self, bundle: &Bundle, now: Millis) {
        self.modules.learn(bundle, now);
    }

    pub fn has_modules(&self) -> bool {
        self.modules.peak_bytes() > 0
    }

    /// How much memory the tables and modules that it keeps may account for.
    pub fn memory_allowance(&self) -> u64 {
        self.cache.peak_bytes() + self.modules.peak_bytes()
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
        let outcome = panics::catch(|| {
            self.run_unguarded(job, &mut enter)
                .unwrap_or_else(|why| why)
        });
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

    /// Fails with the reason why the task could not be begun.
    fn run_unguarded(&mut self, mut job: Job, enter: &mut dyn FnMut(Phase)) -> Result<Said, Said> {
        let table_id = TableId(job.table_id);
        let (task, record) = (
            job.task.take().expect("a job has a task"),
            job.record.take(),
        );
        let cached = job.terms.keep.then(|| self.cache.take(table_id)).flatten();
        let cached = cached.filter(|cached| cached.offered_module == job.current_module);
        let (mut cached, said) = if let Task::Create(call) = task {
            self.create(call, &job, enter)?
        } else {
            let mut cached = match record {
                Some(record) => self.load(&job, &record, enter)?,
                None => cached.ok_or(Said::Evicted(()))?,
            };
            let mut context = Context {
                catalog: &self.catalog,
                job: &job,
                chain: std::mem::take(&mut cached.chain),
                enter,
            };
            let said = context.run(&mut cached.table, task);
            cached.chain = context.chain;
            (cached, said)
        };
        if let Said::Done(done) = &said
            && let Some(step) = &done.step
            && step.encoded_len() - step.state.len() + cached.chain.plain().len() > MAX_STEP_BYTES
        {
            return Err(Said::Fault(too_large(
                Phase::Rules,
                "its state and events",
                MAX_STEP_BYTES,
            )));
        }
        // A task that ends in `Said::Refused` may have changed the table, so the table is not kept.
        if job.terms.keep && !matches!(said, Said::Refused(_)) && !cached.table.status().is_over() {
            cached.used_at = job.now;
            self.cache.keep(table_id, cached);
        }
        Ok(said)
    }

    /// A game that is compiled in comes before a published one.
    fn create(
        &mut self,
        mut call: Call,
        job: &Job,
        enter: &mut dyn FnMut(Phase),
    ) -> Result<(Box<Cached>, Said), Said> {
        let mut catalog = &self.catalog;
        if let Some(Request::Create(new)) = &mut call.request {
            if catalog.get(&new.game).is_some() {
                new.module.clear();
            } else if !new.module.is_empty() {
                catalog = self.modules.catalog(&new.module, job.now)?;
            }
        }
        let chain = Chain::default();
        let mut context = Context {
            catalog,
            job,
            chain,
            enter,
        };
        let (table, done) = (context.create(call)).map_err(|why| Said::Refused(why.into()))?;
        Ok((Cached::new(table, context.chain, job), Said::Done(done)))
    }

    fn load(
        &mut self,
        job: &Job,
        record: &Record,
        enter: &mut dyn FnMut(Phase),
    ) -> Result<Box<Cached>, Said> {
        let table_id = TableId(job.table_id);
        enter(Phase::Load);
        let chain = Chain::read(&record.settings, &record.state);
        let chain = chain.map_err(|error| Said::Unreadable(error.to_string()))?;
        let step = Step {
            first_index: record.next_index,
            state: chain.plain().to_vec(),
            ..Step::default()
        };
        let table = match Table::load(&self.catalog, table_id, &record.settings, &step) {
            Ok(mut table) if self.catalog.get(table.game()).is_some() => {
                table.move_to("");
                table
            }
            Ok(table) => table,
            Err(error) => {
                let current = job.current_module.as_deref();
                (self.modules).load_table(
                    (table_id, &record.settings, &step),
                    &error,
                    current,
                    job.now,
                )?
            }
        };
        enter(Phase::Rules);
        Ok(Cached::new(table, chain, job))
    }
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
