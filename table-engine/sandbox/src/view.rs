//! A view, which stays in JavaScript until somebody reads it.

use std::cell::Cell;
use std::sync::OnceLock;

use rquickjs::{Result, Value};
use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::Module;
use crate::json::{self, Form};
use crate::realm::Entry;
use crate::session::{Purpose, Session};
use crate::values::Viewpoint;

/// What a viewer sees of a state. Questions and bots use it inside JavaScript, so it is written out
/// only if somebody reads it.
pub struct View {
    pub(crate) module: Module,
    pub(crate) point: Viewpoint,
    pub(crate) written: OnceLock<Written>,
}

pub struct Written {
    pub sent: Box<RawValue>,
    /// The properties whose names begin with `_`, which are not sent to players.
    pub kept: String,
}

impl View {
    fn written(&self) -> &Written {
        self.written.get_or_init(|| self.module.write_view(self))
    }
}

impl Serialize for View {
    fn serialize<S: Serializer>(&self, to: S) -> std::result::Result<S::Ok, S::Error> {
        self.written().sent.serialize(to)
    }
}

impl PartialEq for View {
    fn eq(&self, other: &Self) -> bool {
        let (one, other) = (self.written(), other.written());
        is_same(one.sent.get(), other.sent.get()) && is_same(&one.kept, &other.kept)
    }
}

/// Compares two JSON texts whatever the order of their properties, which `sample` seldom keeps. The
/// sum of their bytes is a quick first test.
fn is_same(one: &str, other: &str) -> bool {
    let sum = |json: &str| json.bytes().map(u64::from).sum::<u64>();
    let read = |json| serde_json::from_str::<serde_json::Value>(json).ok();
    one == other || sum(one) == sum(other) && read(one).is_some_and(|one| Some(one) == read(other))
}

impl Module {
    pub(crate) fn look<T>(
        &self,
        view: &View,
        work: impl for<'js> FnOnce(&mut Session<'_, 'js>) -> Result<T>,
    ) -> T {
        self.run(Purpose::Read(&view.point.state), |session| {
            session.hold_view(&view.point)?;
            work(session)
        })
    }

    fn write_view(&self, view: &View) -> Written {
        self.look(view, |session| {
            let value: Value = session.js.call(Entry::View, ())?;
            let has_kept = Cell::new(false);
            let part = |is_kept: bool| {
                json::write_some(&value, "view", Form::Shown, &|name| {
                    has_kept.update(|has| has || name.starts_with(b"_"));
                    name.starts_with(b"_") == is_kept
                })
            };
            let sent = part(false)?;
            let kept = has_kept.get().then(|| part(true)).transpose()?;
            let kept = kept
                .map(|kept| Box::<str>::from(kept).into())
                .unwrap_or_default();
            Ok(Written { sent, kept })
        })
    }
}
