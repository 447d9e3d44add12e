//! What goes wrong in a game's code, and where in its source.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};

use rquickjs::{Ctx, Error, Exception, Object, Value, convert::Coerced};

use crate::source_map;

/// The name of the errors that the sandbox throws. Their messages hold no values of the game's.
const MISUSE: &str = "RulesError";
const MAX_MESSAGE_CHARS: usize = 2_000;
const FROZEN: [&str; 3] = [
    "is read-only",
    "is not extensible",
    "could not delete property",
];

thread_local! {
    static LATEST: Cell<Option<Fault>> = const { Cell::new(None) };
}

/// A failure of a game's code.
#[derive(Clone, Debug, thiserror::Error)]
pub struct Fault {
    /// Its kind.
    pub cause: Cause,
    /// What happened, such as `TypeError`. It holds none of the game's values.
    pub summary: String,
    /// An exception's own message, which may show a hand.
    pub message: Option<String>,
    /// The calls under way as `file:line`, innermost first.
    pub places: Vec<String>,
}

/// The kinds of [`Fault`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The game threw something, or broke a rule of the sandbox.
    Exception,
    /// It was interrupted.
    Cpu,
    /// It filled its heap.
    Memory,
    /// It recursed too deeply.
    StackOverflow,
}

impl Fault {
    pub(crate) fn new(summary: impl Into<String>) -> Self {
        Self {
            cause: Cause::Exception,
            summary: summary.into(),
            message: None,
            places: Vec::new(),
        }
    }

    /// The fault for a value that JavaScript threw. `hook` is a line of a stack trace for the
    /// game's function that ran last. It gives the place of a fault that shows only after that
    /// function has returned.
    pub(crate) fn thrown(thrown: &Value, hook: &str, source_map: &str) -> Self {
        let field = |name: &str| {
            let text = thrown.as_object()?.get::<_, Option<Coerced<String>>>(name);
            Some(text.ok()??.0.chars().take(MAX_MESSAGE_CHARS).collect())
        };
        let (name, message): (Option<String>, Option<String>) = (field("name"), field("message"));
        let mut fault = match (name, message) {
            _ if thrown.is_uncatchable_error() => Self {
                cause: Cause::Cpu,
                ..Self::new("it ran for too long")
            },
            (Some(name), Some(message)) if name == MISUSE => Self::new(message),
            (_, Some(message)) if message == "Maximum call stack size exceeded" => Self {
                cause: Cause::StackOverflow,
                ..Self::new("it overflowed its stack")
            },
            (name, message) => Self {
                message: message.or_else(|| Some(thrown.get::<Coerced<String>>().ok()?.0)),
                ..Self::new(name.unwrap_or("a value was thrown".into()))
            },
        };
        fault.places = source_map::places(&field("stack").unwrap_or_default(), source_map);
        if fault.places.is_empty() {
            fault.places = source_map::places(hook, source_map);
        }
        fault
    }

    /// Adds advice to QuickJS's message for a write to a frozen value, which does not say why the
    /// value is frozen.
    pub(crate) fn explain_freezing(mut self) -> Self {
        let is_about_freezing =
            |message: &&mut String| FROZEN.iter().any(|it| message.ends_with(it));
        if let Some(message) = self.message.as_mut().filter(is_about_freezing) {
            message.push_str(
                ". Only `enter`, `apply` and `proceed` may change the state: elsewhere, work on a copy",
            );
        }
        self
    }

    /// Panics, which is how the automaton expects a fault. The panic hook is skipped, since the
    /// place in Rust would tell the game's author nothing.
    pub(crate) fn raise(self) -> ! {
        let report = self.to_string();
        LATEST.set(Some(self));
        panic::resume_unwind(Box::new(report))
    }

    /// The fault behind the panic that this thread has just caught, if it came from a sandbox.
    pub fn take() -> Option<Self> {
        LATEST.take()
    }

    /// Runs `work`, and gives any panic of a game's as a fault.
    pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, Self> {
        panic::catch_unwind(AssertUnwindSafe(work)).map_err(|payload| {
            let text = payload.downcast_ref::<String>().map(String::as_str);
            let text = text.or(payload.downcast_ref::<&str>().copied());
            Self::take().unwrap_or_else(|| Self::new(text.unwrap_or("a panic")))
        })
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.summary)?;
        self.message.iter().try_for_each(|it| write!(f, ": {it}"))?;
        (self.places.iter()).try_for_each(|place| write!(f, "\n    at {place}"))
    }
}

/// Throws an error that says which rule of the sandbox the game has broken.
pub fn misuse(ctx: &Ctx, message: &str) -> Error {
    let named = Exception::from_message(ctx.clone(), message).and_then(|error| {
        Object::set(&error, "name", MISUSE)?;
        Ok(error.throw())
    });
    named.unwrap_or_else(|error| error)
}
