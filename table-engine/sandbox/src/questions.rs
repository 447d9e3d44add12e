//! A game's `ask`, which puts each question to the automaton's own [`Ask`].

use std::cell::RefCell;
use std::fmt;

use croupier_rules::{Ask, Asked, Because, Halt, Label, Names, Reason};
use rquickjs::{Array, Error, FromJs, Function, IntoJs, Object, Result, Value};

use crate::fault::misuse;
use crate::host::{Arguments, Bare, Host, Question, Service, count, slot, whole};

/// The host for `build`, which may ask questions.
pub struct Asking<'a, 'b> {
    pub ask: &'a mut Ask<'b>,
    pub names: &'a Names,
    /// Why building has stopped. The question throws to leave the game's function, and if the game
    /// catches that, every later question throws too.
    pub halt: Option<Halt>,
}

/// Keeps the first error of the game's callbacks, which [`Ask`] takes to be infallible.
#[derive(Default)]
struct Errors(RefCell<Option<Error>>);

impl Errors {
    fn note<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        let is_clear = self.0.borrow().is_none();
        let outcome = is_clear.then(work)?;
        outcome.map_err(|error| self.0.replace(Some(error))).ok()
    }
}

/// An option by its index. Its text is read only if it is needed, and bots need none.
#[derive(Clone, Copy)]
struct Key<'a, 'js> {
    options: &'a Array<'js>,
    index: usize,
    errors: &'a Errors,
}

impl<'js> Key<'_, 'js> {
    fn value(&self) -> Result<Value<'js>> {
        self.options.get(self.index)
    }
}

impl fmt::Display for Key<'_, '_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let written = self.errors.note(|| {
            let value = self.value()?;
            if let Some(text) = value.as_string() {
                let text = text.clone().to_cstring()?;
                return Ok(f.write_str(&String::from_utf8_lossy(text.as_bytes())));
            }
            let unfit = || misuse(value.ctx(), "an option must be a string or a number");
            Ok(write!(f, "{}", value.as_number().ok_or_else(unfit)? + 0.0))
        });
        written.unwrap_or(Ok(()))
    }
}

fn keys<'a, 'js>(
    options: &'a Value<'js>,
    errors: &'a Errors,
) -> Result<impl Iterator<Item = Key<'a, 'js>>> {
    let not_array = || misuse(options.ctx(), "a question's options must be an array");
    let options = options.as_array().ok_or_else(not_array)?;
    let length = count(&options.len().into_js(options.ctx())?)?;
    Ok((0..length).map(move |index| Key {
        options,
        index,
        errors,
    }))
}

/// A member of a question's last argument, which may be left out.
fn member<'js, T: FromJs<'js>>(more: &Value<'js>, name: &str) -> Result<Option<T>> {
    more.as_object().map_or(Ok(None), |more| more.get(name))
}

fn label<'js>(more: &Value<'js>, key: &Key<'_, 'js>) -> Result<Label> {
    let label: Value = more
        .get::<Object>()?
        .get::<_, Function>("label")?
        .call((key.value()?,))?;
    match label.as_object() {
        Some(label) => Ok(Label::Player(slot(&label.get("player")?)?)),
        None => Ok(Label::Text(
            label.get::<rquickjs::String>()?.to_string_lossy()?,
        )),
    }
}

impl Asking<'_, '_> {
    /// Runs `because` or `check`, if the question has it.
    fn reason(names: &Names, more: &Value, name: &str, key: &str) -> Result<Option<Reason>> {
        let function: Option<Function> = member(more, name)?;
        let given = function.map(|function| function.call::<_, Option<Object>>((key,)));
        let Some(given) = given.transpose()?.flatten() else {
            return Ok(None);
        };
        let rule = names.keep(&given.get::<_, String>("rule")?);
        let message = given
            .get::<_, rquickjs::String>("message")?
            .to_string_lossy()?;
        Ok(Some(Reason::new(rule, message)))
    }

    fn answer<'js>(
        &mut self,
        question: Question,
        [name, first, second, third]: &Arguments<'js>,
    ) -> Result<Asked<Value<'js>>> {
        let (ctx, names, errors) = (name.ctx(), self.names, &Errors::default());
        let name = names.keep(&name.get::<rquickjs::String>()?.to_cstring()?.validate()?);
        let more = match question {
            Question::Text => first,
            Question::Pick | Question::Player => second,
            Question::Several | Question::Number | Question::Amounts => third,
        };
        let has_labels = member::<Value>(more, "label")?.is_some();
        let labels = |key: &Key<'_, 'js>| errors.note(|| label(more, key)).unwrap_or("".into());
        let ask = &mut *self.ask;
        let asked = match question {
            Question::Pick => {
                let picked = match has_labels {
                    true => ask.labelled(labels).pick(name, keys(first, errors)?),
                    false => ask.pick(name, keys(first, errors)?),
                };
                picked.map(|key| key.value())
            }
            Question::Several => {
                let (count, options) = (count(first)?, keys(second, errors)?);
                let picked: Asked<Vec<Key>> = match has_labels {
                    true => ask.labelled(labels).several(name, count, options),
                    false => ask.several(name, count, options),
                };
                let values = |keys: Vec<Key<'_, 'js>>| -> Result<Vec<Value>> {
                    keys.iter().map(Key::value).collect()
                };
                picked.map(|keys| values(keys)?.into_js(ctx))
            }
            Question::Number => {
                let number = ask.number(name, whole(first)?..=whole(second)?);
                number.map(|number| Ok(Value::new_number(ctx.clone(), number as f64)))
            }
            Question::Player => {
                let slots = keys(first, errors)?.map(|key| slot(&key.value()?));
                let slots: Vec<usize> = slots.collect::<Result<_>>()?;
                ask.player(name, slots).map(|slot| slot.into_js(ctx))
            }
            Question::Text => {
                let question: Object = more.get()?;
                let length = count(&question.get("min")?)?..=count(&question.get("max")?)?;
                let samples: Value = question.get("samples")?;
                let samples = keys(&samples, errors)?.map(|sample| sample.to_string());
                let check = |text: &str| {
                    let reason = errors.note(|| Self::reason(names, more, "check", text));
                    reason.flatten().map_or(Ok(()), Err)
                };
                (ask.text(name, length, samples, check)).map(|text| text.into_js(ctx))
            }
            Question::Amounts => {
                let (total, available): (Object, Object) = (first.get()?, second.get()?);
                let amount = |of: &Object<'js>, key| Ok::<_, Error>(count(&of.get(key)?)? as u32);
                let total =
                    amount(&total, "min".into_js(ctx)?)?..=amount(&total, "max".into_js(ctx)?)?;
                let kinds = available
                    .keys::<Value>()
                    .collect::<Result<Vec<_>>>()?
                    .into_js(ctx)?;
                let options =
                    keys(&kinds, errors)?.map(|it| Ok((it, amount(&available, it.value()?)?)));
                let options: Vec<_> = options.collect::<Result<_>>()?;
                let picked = match has_labels {
                    true => ask.labelled(labels).amounts(name, total, options),
                    false => ask.amounts(name, total, options),
                };
                picked.map(|amounts| {
                    let chosen = Object::new(ctx.clone())?;
                    (amounts.iter()).try_for_each(|(kind, n)| chosen.set(kind.value()?, *n))?;
                    Ok(chosen.into_value())
                })
            }
        };
        let why = |key: String| errors.note(|| Self::reason(names, more, "because", &key))?;
        match (asked.because(why), errors.0.take()) {
            (_, Some(error)) | (Ok(Err(error)), _) => Err(error),
            (Ok(Ok(answer)), _) => Ok(Ok(answer)),
            (Err(halt), _) => Ok(Err(halt)),
        }
    }
}

impl Host for Asking<'_, '_> {
    fn serve<'js>(&mut self, service: Service, arguments: Arguments<'js>) -> Result<Value<'js>> {
        let Service::Ask(question) = service else {
            return Bare.serve(service, arguments);
        };
        if self.halt.is_none() {
            match self.answer(question, &arguments)? {
                Ok(answer) => return Ok(answer),
                Err(halt) => self.halt = Some(halt),
            }
        }
        let ctx = arguments[0].ctx();
        Err(ctx.throw(Value::new_null(ctx.clone())))
    }
}
