//! The versions of published games that a worker has loaded, and which of them runs a table.

use croupier_proto::{TableId, stored::Step, time::Millis};
use croupier_rules::Catalog;
use croupier_sandbox::{Cause, Fault, Mode, Module, Source};
use croupier_table::{LoadError, Properties, Table};
use rustc_hash::FxHashMap;

use super::protocol::{Bundle, Said};

/// The CPU time for loading a module, which counts against no table.
pub const LOADING_CPU_MS: u32 = 2_000;
/// Past this many, the one that was used longest ago is dropped. A job can bring it again.
const MOST_MODULES: usize = 32;
const KEEP_FOR: Millis = 60_000;
/// A module takes less than this, plus so many times the size of its code.
const BYTES_A_MODULE: u64 = 2 << 20;
const BYTES_A_BYTE_OF_CODE: u64 = 32;

struct Loaded {
    /// A catalog with this one game, or the reason why this release cannot load it.
    catalog: Result<Catalog, String>,
    bytes: u64,
    used_at: Millis,
    /// The modules whose states made this one run out of CPU time. Their tables stay where they
    /// are, and are not tried again.
    loops_on: Vec<String>,
}

#[derive(Default)]
pub struct Modules {
    loaded: FxHashMap<String, Loaded>,
    peak_bytes: u64,
}

impl Modules {
    pub fn learn(&mut self, bundle: &Bundle, now: Millis) {
        if self.loaded.contains_key(&bundle.module) {
            return;
        }
        self.loaded.retain(|_, it| now - it.used_at < KEEP_FOR);
        let oldest = self.loaded.iter().min_by_key(|(_, it)| it.used_at);
        if let Some((module, _)) = oldest.filter(|_| self.loaded.len() >= MOST_MODULES) {
            self.loaded.remove(&module.clone());
        }
        let [code, map] = [&bundle.rules, &bundle.source_map].map(|it| String::from_utf8_lossy(it));
        let (code, source_map) = (&*code, &*map);
        let loaded = Loaded {
            catalog: Module::load(Source { code, source_map }, Mode::Fast)
                .map(|module| Catalog::new().with_rules(module.rules()))
                .map_err(|fault| format!("its module cannot be loaded: {fault}")),
            bytes: BYTES_A_MODULE + BYTES_A_BYTE_OF_CODE * code.len() as u64,
            used_at: now,
            loops_on: Vec::new(),
        };
        self.loaded.insert(bundle.module.clone(), loaded);
        let bytes = self.loaded.values().map(|it| it.bytes).sum();
        self.peak_bytes = self.peak_bytes.max(bytes);
    }

    /// How much memory the modules may account for.
    pub fn peak_bytes(&self) -> u64 {
        self.peak_bytes
    }

    /// Fails with what the engine is to be told.
    pub fn catalog(&mut self, module: &str, now: Millis) -> Result<&Catalog, Said> {
        let loaded = self.loaded.get_mut(module);
        let loaded = loaded.ok_or_else(|| Said::Needs(module.to_owned()))?;
        loaded.used_at = now;
        (loaded.catalog.as_ref()).map_err(|cause| Said::Unreadable(cause.clone()))
    }

    /// Loads a table of a published game. `error` is why the games that are compiled in could not
    /// load it. An unfinished table moves to the `current` module if that can run it. An ended
    /// table stays on the module that it ended on.
    pub fn load_table(
        &mut self,
        (table_id, settings, step): (TableId, &[u8], &Step),
        error: &LoadError,
        current: Option<&str>,
        now: Millis,
    ) -> Result<Table, Said> {
        let unreadable = |error: &LoadError| Said::Unreadable(error.to_string());
        let stored = Table::load_without_game(table_id, settings, step);
        let stored = stored.map_err(|_| unreadable(error))?;
        let [own, writer] = stored.modules();
        if writer.is_empty() {
            return Err(unreadable(error));
        }
        let current = current.filter(|_| !stored.status().is_over());
        let others = current.into_iter().chain([own]).filter(|it| !it.is_empty());
        for module in others.take_while(|&it| it != writer) {
            let loaded = self.loaded.get(module);
            if loaded.is_some_and(|it| it.loops_on.iter().any(|other| other == writer)) {
                continue;
            }
            let catalog = match self.catalog(module, now) {
                Err(needs @ Said::Needs(_)) => return Err(needs),
                Err(_) => continue,
                Ok(catalog) => catalog,
            };
            let load = || Table::load(catalog, table_id, settings, step).ok();
            let tried = Fault::catch(|| {
                let table = load().filter(Table::fits_its_rules)?;
                Some((table.missing_properties(), table))
            });
            match tried {
                Ok(Some((Some(missing), table)))
                    if !self.can_lack(&table, &missing, writer, now)? => {}
                Ok(Some((_, mut table))) => {
                    table.move_to(module);
                    return Ok(table);
                }
                // After an interrupt the watchdog leaves the job a moment, which is enough to load
                // the table with its old rules.
                Err(fault) if fault.cause == Cause::Cpu => {
                    croupier_sandbox::interrupt(false);
                    let loaded = self.loaded.get_mut(module).expect("it has just run");
                    loaded.loops_on.push(writer.to_owned());
                }
                _ => {}
            }
        }
        let table = Table::load(self.catalog(writer, now)?, table_id, settings, step);
        let mut table = table.map_err(|error| unreadable(&error))?;
        table.move_to(writer);
        Ok(table)
    }

    /// Rules that add a property to the state, and do not raise their version, would throw or play
    /// wrongly on a table that lacks it.
    fn can_lack(
        &mut self,
        table: &Table,
        missing: &Properties,
        writer: &str,
        now: Millis,
    ) -> Result<bool, Said> {
        let old = match self.catalog(writer, now) {
            Err(needs @ Said::Needs(_)) => return Err(needs),
            // The table has no rules to stay on.
            Err(_) => return Ok(true),
            Ok(catalog) => catalog,
        };
        let verdict = Fault::catch(|| table.can_lack(missing, old));
        if verdict.as_ref().is_err_and(|it| it.cause == Cause::Cpu) {
            croupier_sandbox::interrupt(false);
        }
        Ok(verdict.unwrap_or(false))
    }
}
