//! The manager: every running scenario and driver.

use serde::{Deserialize, Serialize};

use crate::build::SAY;
use crate::{Act, Action, Context, Id, Key, Millis};

/// Running scenarios. Serialise it to save them all, in mid-flight.
///
/// It is also the registry of drivers: a driver is a scenario with a [`Key`], so none can stay
/// registered once it has ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Scenarios<A>(u64, pub(crate) Vec<Running<A>>);

/// A running scenario: its id, whose cues it hears, what it drives, and what is left of it. It is a
/// tuple so that it is saved compactly.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Running<A>(pub Id, pub Context, pub Option<Key>, pub Action<A>);

impl<A> Default for Scenarios<A> {
    fn default() -> Self {
        Self(0, Vec::new())
    }
}

impl<A: Act> Scenarios<A> {
    /// The earliest deadline. Until then, only a cue can change anything.
    pub fn wake_at(&self) -> Option<Millis> {
        let deadlines = self.1.iter().filter_map(|running| running.3.wake_at());
        deadlines.min()
    }

    /// Whether nothing is running.
    pub fn is_empty(&self) -> bool {
        self.1.is_empty()
    }

    /// The driver of one activity.
    pub fn driver(&self, context: Context, activity: &str) -> Option<(Id, &Action<A>)> {
        let found = self.drivers(context).find(|driver| driver.0 == activity);
        found.map(|(_, id, action)| (id, action))
    }

    /// Every driver of a context, with its activity.
    pub fn drivers(&self, context: Context) -> impl Iterator<Item = (&str, Id, &Action<A>)> {
        self.1
            .iter()
            .filter_map(move |Running(id, _, key, action)| {
                let Key(driven, activity) = key.as_ref()?;
                (*driven == context).then_some((&**activity, *id, action))
            })
    }

    /// Every driver of an activity, with its context.
    #[doc(hidden)]
    pub fn driving(&self, activity: &str) -> impl Iterator<Item = (Context, &Action<A>)> {
        self.1.iter().filter_map(move |Running(_, _, key, action)| {
            let Key(context, driven) = key.as_ref()?;
            (driven == activity).then_some((*context, action))
        })
    }

    /// When the line that `speaker` is saying ends.
    #[doc(hidden)]
    pub fn speaks_until(&self, speaker: Context) -> Option<Millis> {
        self.driver(speaker, SAY)?.1.wake_at()
    }

    /// Whether any scenario hears the cues of `owner`.
    #[doc(hidden)]
    pub fn listens_to(&self, owner: Context) -> bool {
        self.1.iter().any(|running| running.1 == owner)
    }

    /// The first thing that `pick` finds in the host's actions that are under way for `owner`.
    #[doc(hidden)]
    pub fn find_act<'a, T>(&'a self, owner: Context, pick: fn(&'a A) -> Option<T>) -> Option<T> {
        let mut owned = self.1.iter().filter(|running| running.1 == owner);
        owned.find_map(|running| {
            let mut found = None;
            running.3.any_leaf(&mut |leaf| {
                found = leaf.as_act().and_then(pick);
                found.is_some()
            });
            found
        })
    }

    pub(crate) fn position(&self, id: Id) -> Option<usize> {
        self.1.iter().position(|running| running.0 == id)
    }

    pub(crate) fn next_id(&mut self) -> Id {
        self.0 += 1;
        Id(self.0)
    }

    /// Undoes `next_id`, for a driver that never began.
    pub(crate) fn give_back_id(&mut self) {
        self.0 -= 1;
    }
}
