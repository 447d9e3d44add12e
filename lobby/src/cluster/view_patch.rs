//! A view's change as a JSON Patch (RFC 6902).
//!
//! Libraries parse both documents whole, and compare lists index by index, so that one card drawn
//! from a deck rewrites all the others. This compares the texts, and looks inside only what differs.

use std::{collections::BTreeMap, sync::Arc};

use serde::Serialize;
use serde_json::value::RawValue;

/// A shorter view fits in one packet, so a patch would cost more CPU than it is worth.
pub const SHORTEST_VIEW: usize = 1024;
/// A value that lies deeper than this is replaced whole, since each level parses the text again.
const DEEPEST: usize = 16;
/// A patch cannot say where in an object a member goes. So if a patch would change the order of the
/// members, an object below this size is replaced whole.
const ORDERED_BYTES: usize = 4096;
/// JavaScript's patch libraries refuse paths with these keys, so the object that has one is replaced.
const UNSAFE_KEYS: [&str; 3] = ["__proto__", "constructor", "prototype"];
/// The size of an operation's JSON, apart from its path and its value.
const OPERATION_BYTES: usize = 36;

/// The way from one view to the next.
pub struct ViewPatch {
    pub old: Arc<str>,
    pub new: Arc<str>,
    /// `None` if it would be no shorter than the view.
    pub json: Option<String>,
}

impl ViewPatch {
    pub fn new(old: Arc<str>, new: &str) -> Self {
        let mut writer = Writer::default();
        let is_short = *old == *new || writer.edit(&old, new, 0).is_some();
        let operations = writer.operations.get(1..).unwrap_or_default();
        Self {
            json: is_short.then(|| format!("[{}]", String::from_utf8_lossy(operations))),
            new: new.into(),
            old,
        }
    }
}

#[derive(Serialize)]
struct Operation<'a> {
    op: &'a str,
    path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a RawValue>,
}

#[derive(Default)]
struct Writer {
    /// A JSON Pointer to the value in hand.
    path: String,
    /// The operations so far as JSON, each with a comma before it.
    operations: Vec<u8>,
}

/// What happens to one member or item.
enum Change<'a> {
    Add(&'a RawValue),
    Remove,
    Edit(&'a RawValue, &'a RawValue),
}

type Changes<'a> = Vec<(String, Change<'a>)>;

impl Writer {
    /// Writes the changes inside an object or a list. `None` if it is better to replace it.
    fn edit(&mut self, old: &str, new: &str, depth: usize) -> Option<()> {
        let changes = match (old.as_bytes().first()?, new.as_bytes().first()?) {
            _ if depth == DEEPEST => return None,
            (b'{', b'{') => changed_members(old, new)?,
            (b'[', b'[') => changed_items(old, new)?,
            _ => return None,
        };
        let (start, parent) = (self.operations.len(), self.path.len());
        let budget = new.len()
            + if depth == 0 {
                0
            } else {
                parent + OPERATION_BYTES
            };
        for (key, change) in changes {
            self.path.push('/');
            self.path += &key.replace('~', "~0").replace('/', "~1");
            match change {
                Change::Add(value) => self.write("add", Some(value)),
                Change::Remove => self.write("remove", None),
                Change::Edit(old, new) => {
                    if self.edit(old.get(), new.get(), depth + 1).is_none() {
                        self.write("replace", Some(new));
                    }
                }
            }
            self.path.truncate(parent);
            if self.operations.len() - start >= budget {
                self.operations.truncate(start);
                return None;
            }
        }
        Some(())
    }

    fn write(&mut self, op: &str, value: Option<&RawValue>) {
        let path = &self.path;
        self.operations.push(b',');
        serde_json::to_writer(&mut self.operations, &Operation { op, path, value })
            .expect("a vector takes any bytes");
    }
}

type Members<'a> = BTreeMap<String, &'a RawValue>;

/// The keys in the order of the text.
fn keys<'m>(members: &'m Members<'_>) -> Vec<&'m String> {
    let mut members = Vec::from_iter(members);
    members.sort_by_key(|(_, value)| value.get().as_ptr());
    members.into_iter().map(|(key, _)| key).collect()
}

fn changed_members<'a>(old: &'a str, new: &'a str) -> Option<Changes<'a>> {
    let keeps_order = new.len() < ORDERED_BYTES;
    let [old, new] = [old, new].map(|text| serde_json::from_str::<Members<'a>>(text).ok());
    let (old, new) = (old?, new?);
    let (old_keys, new_keys) = (keys(&old), keys(&new));
    let (kept, removed): (Vec<_>, Vec<_>) =
        (old_keys.into_iter()).partition(|&key| new.contains_key(key));
    if keeps_order && !new_keys.starts_with(&kept) {
        return None;
    }
    let removals = removed.into_iter().map(|key| (key.clone(), Change::Remove));
    let others = new_keys.into_iter().filter_map(|key| {
        let change = match (old.get(key), new[key]) {
            (None, value) => Change::Add(value),
            (Some(before), value) if before.get() != value.get() => Change::Edit(before, value),
            _ => return None,
        };
        Some((key.clone(), change))
    });
    let changes: Changes<'a> = removals.chain(others).collect();
    let is_safe = |(key, _): &(String, _)| !UNSAFE_KEYS.contains(&key.as_str());
    changes.iter().all(is_safe).then_some(changes)
}

/// Skips the items with which both lists end, and pairs the others from the front.
fn changed_items<'a>(old: &'a str, new: &'a str) -> Option<Changes<'a>> {
    let [old, new] = [old, new].map(|text| serde_json::from_str::<Vec<&'a RawValue>>(text).ok());
    let (old, new) = (old?, new?);
    let ends = old.iter().rev().zip(new.iter().rev());
    let same_end = ends.take_while(|(old, new)| old.get() == new.get()).count();
    let (old, new) = (&old[..old.len() - same_end], &new[..new.len() - same_end]);
    let changes = (0..old.len().max(new.len())).filter_map(|index| {
        let (index, change) = match (old.get(index), new.get(index)) {
            (Some(old), Some(new)) if old.get() == new.get() => return None,
            (Some(old), Some(new)) => (index, Change::Edit(old, new)),
            (None, Some(new)) => (index, Change::Add(new)),
            (_, None) => (new.len(), Change::Remove),
        };
        Some((index.to_string(), change))
    });
    Some(changes.collect())
}

#[cfg(test)]
mod tests;
