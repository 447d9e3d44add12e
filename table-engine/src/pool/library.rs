//! The published games' modules, which workers get from the engine when they ask for them.

use std::{collections::VecDeque, mem};

use croupier_proto::{link::call::Request, time::Millis};
use rustc_hash::FxHashMap;

use super::{Entry, Finished, Kind, Pool, Worker};
use crate::worker::protocol::{Bundle, Job, Said, Task};

/// How many modules are kept that are no game's current one.
const OLD_MODULES: usize = 8;

pub(super) struct Library<T> {
    /// Each game's current module.
    current: FxHashMap<String, String>,
    /// The bundles in memory, with the most recently used at the back.
    bundles: VecDeque<Bundle>,
    /// The jobs that wait for each module to be read from the store.
    waiting: FxHashMap<String, Vec<Entry<T>>>,
    /// The modules to read now. Those in `failed` are tried again at the next sweep.
    to_read: Vec<String>,
    failed: Vec<String>,
}

impl<T> Default for Library<T> {
    fn default() -> Self {
        Self {
            current: FxHashMap::default(),
            bundles: VecDeque::new(),
            waiting: FxHashMap::default(),
            to_read: Vec::new(),
            failed: Vec::new(),
        }
    }
}

impl<T> Library<T> {
    /// Names the module that the job's table should move to, and leaves out each bundle that the
    /// worker is about to get with an earlier job.
    pub fn prepare(&mut self, entry: &mut Entry<T>, worker: &Worker<T>) {
        let assignment = &mut entry.assignment;
        let Job {
            record,
            task,
            current_module,
            bundles,
            ..
        } = &mut assignment.job;
        let is_replay = matches!(assignment.kind, Kind::Detached { .. }) && record.is_some();
        let game = &*assignment.origin.game;
        // If the lobby and the engine disagree, one has yet to hear of a version. The new table gets
        // the one that its player was offered, and no table moves until the store has been read again.
        if let Some(Task::Create(call)) = task
            && let Some(Request::Create(new)) = &call.request
            && !new.module.is_empty()
            && self.current.get(game) != Some(&new.module)
        {
            self.current.remove(game);
        }
        *current_module = self.current.get(game).filter(|_| !is_replay).cloned();
        bundles.retain(|bundle| {
            let jobs = worker.jobs.iter();
            let mut earlier = jobs.flat_map(|entry| &entry.assignment.job.bundles);
            earlier.all(|other| other.module != bundle.module)
        });
    }

    pub fn retry(&mut self) {
        self.to_read.append(&mut self.failed);
    }

    fn keep(&mut self, bundle: Bundle) {
        self.bundles.retain(|other| other.module != bundle.module);
        self.bundles.push_back(bundle);
        let is_old = |bundle: &Bundle| !self.current.values().any(|it| *it == bundle.module);
        let old = self.bundles.iter().filter(|bundle| is_old(bundle)).count();
        let mut spare = old.saturating_sub(OLD_MODULES);
        self.bundles.retain(|bundle| {
            let is_dropped = spare > 0 && is_old(bundle);
            spare -= usize::from(is_dropped);
            !is_dropped
        });
    }
}

impl<T> Pool<T> {
    /// Takes each published game's name, with its current module.
    pub fn on_published(&mut self, games: Vec<(String, String)>) {
        self.library.current = games.into_iter().collect();
    }

    /// The modules to read from the store. Each outcome goes to [`Self::on_module`].
    pub fn take_wanted_modules(&mut self) -> Vec<String> {
        mem::take(&mut self.library.to_read)
    }

    /// `None` if the store has failed, and `Some(None)` if it has no such module.
    pub fn on_module(&mut self, module: String, found: Option<Option<Bundle>>, now: Millis) {
        let Some(found) = found else {
            return self.library.failed.push(module);
        };
        for mut entry in self.library.waiting.remove(&module).unwrap_or_default() {
            match &found {
                Some(bundle) => {
                    entry.assignment.job.bundles.push(bundle.clone());
                    self.place(entry, now);
                }
                None => self.finished.push_back(Finished {
                    assignment: entry.assignment,
                    said: Some(Said::Unreadable(format!("module {module} is not stored"))),
                    cached_in: None,
                }),
            }
        }
        found.into_iter().for_each(|it| self.library.keep(it));
    }

    /// Runs a job again, with the module that its worker has asked for.
    pub(super) fn supply(&mut self, mut entry: Entry<T>, module: String, now: Millis) {
        let library = &mut self.library;
        let Some(bundle) = library.bundles.iter().find(|it| it.module == module) else {
            if !library.waiting.contains_key(&module) {
                library.to_read.push(module.clone());
            }
            return library.waiting.entry(module).or_default().push(entry);
        };
        let bundle = bundle.clone();
        entry.assignment.job.bundles.push(bundle.clone());
        library.keep(bundle);
        self.place(entry, now);
    }
}
