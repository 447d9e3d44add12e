//! Actions as data: a running action is its own saved form.

use serde::{Deserialize, Serialize};

use crate::{Claim, Context, Id, Millis, Pattern, RuleList, Text, Verdict};

/// Something that runs until it is done. `A` is the host's own kind of action.
///
/// Build one with [`sequence`](crate::sequence), [`say`](crate::say) and their siblings. The names
/// of the variants are a stored format.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Action<A> {
    /// What is left to do; only the first has begun.
    Sequence(Vec<Self>),
    /// The parts that are not yet done.
    Parallel(Vec<Self>),
    /// Parts of which none is done yet.
    Race(Vec<Self>),
    /// Runs its body this many more times, or with `None` for ever.
    Repeat(Option<u32>, Box<Self>),
    /// Waits for this long, from when it begins.
    Wait(Millis),
    /// A `Wait` that has begun.
    Until(Millis),
    /// Waits until a cue matches.
    WaitFor(Pattern),
    /// Becomes the action of the first rule that a cue matches.
    Choose(RuleList<Self>),
    /// Becomes what the world defines by this name.
    Expand(Text),
    /// Runs an action as a driver: of the scenario's own context, unless one is given.
    Drive(Claim, Option<Context>, Text, Box<Self>),
    /// A `Drive` that has begun: the manager holds the driver.
    Await(Id),
    /// Something to say.
    Line(Text),
    /// A `Line` that is on show, and until when.
    Showing(Text, Millis),
    /// The host's own action.
    Do(A),
    /// A `Do` that has begun, and so is owed a clean-up.
    Doing(A),
}

/// A host's own kind of action. It is plain data; [`World::run`](crate::World::run) gives it effect.
pub trait Act: Clone {
    /// When it must run again, if no cue comes first.
    fn wake_at(&self) -> Option<Millis> {
        None
    }

    /// Asked of a driver, or a running part of one, when `newcomer` wants its place.
    fn on_replace_request(&self, _newcomer: &Action<Self>) -> Verdict {
        Verdict::Agree
    }
}

impl<A> Default for Action<A> {
    /// Does nothing.
    fn default() -> Self {
        Self::Sequence(Vec::new())
    }
}

impl<A> From<A> for Action<A> {
    fn from(act: A) -> Self {
        Self::Do(act)
    }
}

impl<A: Act> Action<A> {
    /// The host's action, if that is all that this is.
    pub fn as_act(&self) -> Option<&A> {
        match self {
            Self::Do(act) | Self::Doing(act) => Some(act),
            _ => None,
        }
    }

    /// Whether `test` holds for any action in here that is under way and holds no others.
    pub(crate) fn any_leaf<'a>(&'a self, test: &mut impl FnMut(&'a Self) -> bool) -> bool {
        match self {
            Self::Sequence(steps) => steps.first().is_some_and(|step| step.any_leaf(test)),
            Self::Parallel(parts) | Self::Race(parts) => parts.iter().any(|p| p.any_leaf(test)),
            leaf => test(leaf),
        }
    }

    pub(crate) fn wake_at(&self) -> Option<Millis> {
        match self {
            Self::Sequence(steps) => steps.first()?.wake_at(),
            Self::Parallel(parts) | Self::Race(parts) => {
                parts.iter().filter_map(Self::wake_at).min()
            }
            Self::Until(time) | Self::Showing(_, time) => Some(*time),
            Self::Doing(act) => act.wake_at(),
            _ => None,
        }
    }

    pub(crate) fn awaits(&self, driver: Id) -> bool {
        self.any_leaf(&mut |leaf| matches!(leaf, Self::Await(id) if *id == driver))
    }

    /// A driver gives way unless some part of it that is under way objects.
    pub(crate) fn on_replace_request(&self, newcomer: &Self) -> Verdict {
        Verdict::deny_if(self.any_leaf(&mut |leaf| match (leaf, newcomer) {
            (Self::Showing(shown, _), Self::Line(text)) => shown == text,
            (Self::Doing(act), _) => act.on_replace_request(newcomer) == Verdict::Deny,
            _ => false,
        }))
    }

    pub(crate) fn fits_in(&self, levels: usize) -> bool {
        let Some(below) = levels.checked_sub(1) else {
            return false;
        };
        match self {
            Self::Sequence(parts) | Self::Parallel(parts) | Self::Race(parts) => {
                parts.iter().all(|part| part.fits_in(below))
            }
            Self::Repeat(_, body) | Self::Drive(.., body) => body.fits_in(below),
            Self::Choose(rules) => rules.rules().all(|(_, action)| action.fits_in(below)),
            _ => true,
        }
    }
}
