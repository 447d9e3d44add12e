use std::fmt::Display;
use std::str::FromStr;

use crate::{Reason, key};

/// An answer, or the reason to stop building: pass it on with `?`.
pub type Asked<T> = Result<T, Halt>;

/// Building stopped, at a question with no answer yet or at a key that is not on offer.
#[derive(Debug)]
pub struct Halt(Option<Box<Refused>>);

#[derive(Debug)]
struct Refused {
    /// The refused key, if the game may replace the reason with a better one: see [`Because`].
    key: Option<String>,
    reason: Reason,
}

impl Halt {
    pub(crate) const UNANSWERED: Self = Self(None);

    pub(crate) fn refuse(key: &str, rule: &'static str, problem: impl Display) -> Self {
        let reason = Reason::new(rule, format!("{} {problem}", key::quoted(key)));
        let key = Some(key.trim().to_lowercase());
        Self(Some(Box::new(Refused { key, reason })))
    }

    pub(crate) fn not_on_offer(key: &str, question: &str) -> Self {
        let problem = format_args!("is not on offer as \"{question}\"");
        Self::refuse(key, "not_on_offer", problem)
    }

    pub(crate) fn chosen_twice(key: &str) -> Self {
        let message = format!("{} is chosen twice", key::quoted(key));
        Reason::new("chosen_twice", message).into()
    }

    pub(crate) fn reason(self) -> Option<Reason> {
        self.0.map(|refused| refused.reason)
    }
}

impl From<Reason> for Halt {
    fn from(reason: Reason) -> Self {
        Self(Some(Box::new(Refused { key: None, reason })))
    }
}

/// Says why a key is not on offer: `ask.pick("card", playable).because(|card| why_not(card))?`.
pub trait Because: Sized {
    /// `why` gets the refused key, parsed from lower case. If the key does not parse, or `why`
    /// gives `None`, a general reason stands.
    fn because<K: FromStr>(self, why: impl FnOnce(K) -> Option<Reason>) -> Self;
}

impl<T> Because for Asked<T> {
    fn because<K: FromStr>(mut self, why: impl FnOnce(K) -> Option<Reason>) -> Self {
        if let Err(Halt(Some(refused))) = &mut self
            && let Some(key) = &refused.key
            && let Some(reason) = key.parse().ok().and_then(why)
        {
            refused.reason = reason;
        }
        self
    }
}
