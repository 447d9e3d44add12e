//! What a game's code can ask of Rust: questions, chance and events.

use croupier_rules::{Context, Event, Rng, Slot, Slots};
use rand::{RngExt, seq::SliceRandom};
use rquickjs::{IntoJs, Result, Value};

use crate::fault::misuse;
use crate::json::{self, Form};
use crate::values::State;

#[derive(Clone, Copy)]
pub enum Service {
    Ask(Question),
    Chance(Draw),
    Tell(News),
    Print,
    Clone,
}

#[derive(Clone, Copy)]
pub enum Question {
    Pick,
    Several,
    Number,
    Text,
    Amounts,
    Player,
}

#[derive(Clone, Copy)]
pub enum Draw {
    Fraction,
    Int,
    Order,
}

#[derive(Clone, Copy)]
pub enum News {
    AnnounceMove,
    Emit,
    EmitSecret,
    RevealTo,
    EndTurn,
    AllowUndo,
    ForbidUndo,
}

/// By the names that `glue/globals.js` knows.
pub const SERVICES: [(&str, Service); 18] = [
    ("pick", Service::Ask(Question::Pick)),
    ("several", Service::Ask(Question::Several)),
    ("number", Service::Ask(Question::Number)),
    ("text", Service::Ask(Question::Text)),
    ("amounts", Service::Ask(Question::Amounts)),
    ("player", Service::Ask(Question::Player)),
    ("fraction", Service::Chance(Draw::Fraction)),
    ("int", Service::Chance(Draw::Int)),
    ("order", Service::Chance(Draw::Order)),
    ("announceMove", Service::Tell(News::AnnounceMove)),
    ("emit", Service::Tell(News::Emit)),
    ("emitSecret", Service::Tell(News::EmitSecret)),
    ("revealTo", Service::Tell(News::RevealTo)),
    ("endTurn", Service::Tell(News::EndTurn)),
    ("allowUndo", Service::Tell(News::AllowUndo)),
    ("forbidUndo", Service::Tell(News::ForbidUndo)),
    ("print", Service::Print),
    ("clone", Service::Clone),
];

/// Rust's memory is outside the game's heap, so a list that Rust copies needs a limit of its own.
const LONGEST_LIST: usize = 1 << 20;
const MOST_EVENTS: usize = 10_000;
const MOST_EVENT_BYTES: usize = 2 << 20;

pub type Arguments<'js> = [Value<'js>; 4];

/// Serves one call of a game's function. What it does not offer, it leaves to [`Bare`].
pub trait Host {
    fn serve<'js>(&mut self, service: Service, arguments: Arguments<'js>) -> Result<Value<'js>>;
}

/// The host for code that may only compute, such as a view. It can print and clone, and refuses all else.
pub struct Bare;

impl Host for Bare {
    fn serve<'js>(&mut self, service: Service, [value, ..]: Arguments<'js>) -> Result<Value<'js>> {
        let ctx = value.ctx();
        let problem = match service {
            Service::Print => {
                eprintln!("{}", value.get::<rquickjs::String>()?.to_string_lossy()?);
                return ().into_js(ctx);
            }
            Service::Clone if !value.is_object() => return Ok(value.clone()),
            Service::Clone => {
                return ctx.json_parse(json::write(&value, "the value", Form::Stored)?);
            }
            Service::Ask(_) => "only `build` can ask a question, and only one at a time",
            Service::Tell(_) => "`cx` works only in the function that it was given to",
            Service::Chance(_) => "chance works only in a function that is given `random` or `cx`",
        };
        Err(misuse(ctx, problem))
    }
}

impl Host for Rng {
    fn serve<'js>(&mut self, service: Service, arguments: Arguments<'js>) -> Result<Value<'js>> {
        let (Service::Chance(draw), [first, second, ..]) = (service, &arguments) else {
            return Bare.serve(service, arguments);
        };
        let ctx = first.ctx();
        match draw {
            Draw::Fraction => self.random::<f64>().into_js(ctx),
            Draw::Int => {
                let (min, max) = (whole(first)?, whole(second)?);
                let span = usize::try_from(max - min);
                let span = span.map_err(|_| misuse(ctx, "`random.int` needs `min` up to `max`"))?;
                ((min + self.random_range(0..=span) as i64) as f64).into_js(ctx)
            }
            Draw::Order => {
                let mut order: Vec<u32> = (0..count(first)? as u32).collect();
                order.shuffle(self);
                order.into_js(ctx)
            }
        }
    }
}

/// The host for `enter`, `apply` and `proceed`, which may use chance and emit events.
pub struct Stepping<'a, 'b> {
    cx: &'a mut Context<'b, State>,
    /// The types of the server's own events.
    reserved: &'a [&'static str],
    events: usize,
    bytes: usize,
}

impl<'a, 'b> Stepping<'a, 'b> {
    pub fn new(cx: &'a mut Context<'b, State>, reserved: &'a [&'static str]) -> Self {
        let (events, bytes) = (0, 0);
        Self {
            cx,
            reserved,
            events,
            bytes,
        }
    }

    fn spend(&mut self, json: &str, at: &Value) -> Result<()> {
        (self.events, self.bytes) = (self.events + 1, self.bytes + json.len());
        match self.events > MOST_EVENTS || self.bytes > MOST_EVENT_BYTES {
            true => Err(misuse(at.ctx(), "one step has too many events")),
            false => Ok(()),
        }
    }
}

impl Host for Stepping<'_, '_> {
    fn serve<'js>(&mut self, service: Service, arguments: Arguments<'js>) -> Result<Value<'js>> {
        let (Service::Tell(news), [whom, second, third, _]) = (service, &arguments) else {
            return self.cx.rng.serve(service, arguments);
        };
        match news {
            News::AnnounceMove => self.cx.announce_move(),
            News::EndTurn => self.cx.end_turn(),
            News::AllowUndo => self.cx.allow_undo(),
            News::ForbidUndo => self.cx.forbid_undo(),
            _ if !self.cx.is_heard() => {}
            News::Emit | News::EmitSecret => {
                let mut event = event(second, third, self.reserved)?;
                self.spend(&event.public_json, whom)?;
                match news {
                    News::EmitSecret => event = event.hidden(slot(whom)?),
                    _ => event.slot = (!whom.is_null()).then(|| slot(whom)).transpose()?,
                }
                self.cx.record(|| event);
            }
            News::RevealTo if self.events == 0 => {
                return Err(misuse(whom.ctx(), "`revealTo` must follow `emit`"));
            }
            News::RevealTo => {
                let json = data(second)?;
                self.spend(&json, whom)?;
                self.cx.tell(slot(whom)?, json);
            }
        }
        ().into_js(whom.ctx())
    }
}

/// A public event of no slot.
pub fn event(event_type: &Value, fields: &Value, reserved: &[&str]) -> Result<Event> {
    if !event_type.is_string() {
        let problem = "an event's type must be a string, as in `cx.emit(slot, type, data)`";
        return Err(misuse(event_type.ctx(), problem));
    }
    let name: String = event_type.get()?;
    let problem = if !crate::description::is_name(&name) {
        "an event's type has up to 64 letters, digits and `_`".to_owned()
    } else if reserved.contains(&&*name) {
        format!("the server gives an event {name:?} of its own, so rename the game's")
    } else {
        return Ok(Event::new(name, None, data(fields)?));
    };
    Err(misuse(event_type.ctx(), &problem))
}

fn data(fields: &Value) -> Result<String> {
    if fields.is_undefined() {
        return Ok("{}".into());
    }
    let json = json::write(fields, "the event's data", Form::Shown)?;
    let not_object = || misuse(fields.ctx(), "an event's data must be an object");
    json.starts_with('{').then_some(json).ok_or_else(not_object)
}

pub fn whole(value: &Value) -> Result<i64> {
    let is_whole = |number: &f64| number.fract() == 0.0 && number.abs() < json::WHOLE_NUMBERS;
    let number = value.as_number().filter(is_whole);
    let number = number.ok_or_else(|| misuse(value.ctx(), "a whole number is wanted"))?;
    Ok(number as i64)
}

fn below(value: &Value, end: usize, what: &str) -> Result<usize> {
    let number = usize::try_from(whole(value)?).ok().filter(|&n| n < end);
    number.ok_or_else(|| {
        misuse(
            value.ctx(),
            &format!("{what} must be from 0 to {}", end - 1),
        )
    })
}

pub fn count(value: &Value) -> Result<usize> {
    below(value, LONGEST_LIST, "a count or a list's length")
}

pub fn slot(value: &Value) -> Result<Slot> {
    below(value, Slots::MAX, "a slot")
}
