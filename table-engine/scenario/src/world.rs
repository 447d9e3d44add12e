//! What a host supplies: its own actions, and the world that they act on.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Act, Action, Context, Cue, MAX_DEPTH, MAX_RUNNING, MAX_STEPS, Millis, Text};

/// For a host that has no actions of its own.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum NoAct {}

impl Act for NoAct {}

/// What scenarios act on.
pub trait World<A> {
    /// Called when the action begins, and whenever its scenario wakes.
    fn run(&mut self, act: &mut A, wake: &Wake) -> Flow<A>;

    /// Called once for each action that began, however it ends.
    fn clean_up(&mut self, _act: A, _owner: Context) {}

    /// A line has begun to show.
    fn say(&mut self, _speaker: Context, _text: &str, _show_ms: Millis) {}

    /// What the non-terminal `name` stands for.
    fn define(&self, _name: &str) -> Option<&Action<A>> {
        None
    }

    /// A scenario has been stopped. The others go on.
    fn overrun(&mut self, _owner: Context, _overrun: Overrun) {}
}

/// Why an action is being run.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Wake<'a> {
    /// The time that the host gave.
    pub now: Millis,
    /// Whose scenario this is.
    pub owner: Context,
    /// What it drives; outside a driver, the owner.
    pub context: Context,
    /// The action begins now.
    pub first: bool,
    /// Only an action that began before a cue hears it.
    pub cue: Option<&'a Cue<'a>>,
}

/// What becomes of an action that has run.
#[derive(Debug)]
#[non_exhaustive]
pub enum Flow<A> {
    /// It goes on, and runs again at the next wake-up.
    Pending,
    /// It has ended.
    Done,
    /// It ends, and this begins in its place.
    Replace(Action<A>),
}

/// Why a scenario was stopped.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overrun {
    /// It went past [`MAX_DEPTH`].
    Depth,
    /// It went past [`MAX_STEPS`].
    Steps,
    /// It would have gone past [`MAX_RUNNING`].
    Crowd,
    /// It expands a name that [`World::define`] does not know.
    Undefined(Text),
}

impl fmt::Display for Overrun {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Depth => write!(f, "it nests more than {MAX_DEPTH} actions deep"),
            Self::Steps => write!(f, "it took more than {MAX_STEPS} steps without waiting"),
            Self::Crowd => write!(f, "{MAX_RUNNING} scenarios are running already"),
            Self::Undefined(name) => write!(f, "it expands {name:?}, which is not defined"),
        }
    }
}
