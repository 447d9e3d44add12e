//! Writes JavaScript values as JSON, and refuses those that would not come back as they were.

use std::io::Write;

use rquickjs::{Array, Atom, Filter, Object, Result, Type, Value};
use serde_json::value::RawValue;

/// A deeper value is most likely one that contains itself.
const MAX_DEPTH: usize = 64;
/// The text needs its own limit, since a small value whose parts are shared can make a text of any length.
const MAX_BYTES: usize = 2 << 20;
/// Below this, each whole number is exact.
pub const WHOLE_NUMBERS: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// It is read back, so nothing may be lost.
    Stored,
    /// It is only shown, so what is `undefined` can be left out.
    Shown,
}

enum Stop {
    Thrown(rquickjs::Error),
    /// The way to the value, from the inside out, and what is wrong with it.
    Unfit(Vec<String>, String),
}

impl From<rquickjs::Error> for Stop {
    fn from(error: rquickjs::Error) -> Self {
        Self::Thrown(error)
    }
}

impl Stop {
    fn within(mut self, step: impl FnOnce() -> String) -> Self {
        if let Self::Unfit(way, _) = &mut self {
            way.push(step());
        }
        self
    }
}

type Written = std::result::Result<(), Stop>;

fn unfit(what: impl std::fmt::Display) -> Written {
    let problem = format!("is {what}, which JSON cannot hold");
    Err(Stop::Unfit(Vec::new(), problem))
}

struct Writer<'js> {
    form: Form,
    /// `Object.prototype`, once an object has been met.
    plain: Option<Object<'js>>,
    out: Vec<u8>,
}

/// The value as JSON. `name` is what an error's message calls the value.
pub fn write(value: &Value, name: &str, form: Form) -> Result<String> {
    Ok(Box::<str>::from(write_raw(value, name, form)?).into())
}

pub fn write_raw(value: &Value, name: &str, form: Form) -> Result<Box<RawValue>> {
    write_some(value, name, form, &|_| true)
}

/// As [`write_raw`], but it leaves out the top-level properties whose names are not wanted.
pub fn write_some(
    value: &Value,
    name: &str,
    form: Form,
    is_wanted: &dyn Fn(&[u8]) -> bool,
) -> Result<Box<RawValue>> {
    let (plain, out) = (None, Vec::with_capacity(1024));
    let mut writer = Writer { form, plain, out };
    match writer.value(value, 0, is_wanted) {
        Ok(()) => {
            let json = String::from_utf8(writer.out).expect("halves of characters are escaped");
            // SAFETY: the writer has made one whole value, with no spaces around it.
            #[allow(
                unsafe_code,
                reason = "reading it again would take a third as long as writing"
            )]
            Ok(unsafe { RawValue::from_string_unchecked(json) })
        }
        Err(Stop::Thrown(error)) => Err(error),
        Err(Stop::Unfit(way, problem)) => {
            let way: String = way.into_iter().rev().take(12).collect();
            let message = format!("{name}{way} {problem}");
            Err(crate::fault::misuse(value.ctx(), &message))
        }
    }
}

impl<'js> Writer<'js> {
    fn value(
        &mut self,
        value: &Value<'js>,
        depth: usize,
        is_wanted: &dyn Fn(&[u8]) -> bool,
    ) -> Written {
        if self.out.len() > MAX_BYTES {
            let problem = format!("makes the JSON longer than {} MiB", MAX_BYTES >> 20);
            return Err(Stop::Unfit(Vec::new(), problem));
        }
        match value.type_of() {
            Type::String => {
                let text = value.as_string().expect("its type says so");
                self.text(text.clone().to_cstring()?.as_bytes());
            }
            Type::Int => self.number(value.as_int().unwrap_or_default()),
            Type::Float => return self.float(value.as_float().unwrap_or_default()),
            Type::Bool if value.as_bool() == Some(true) => self.out.extend(b"true"),
            Type::Bool => self.out.extend(b"false"),
            Type::Null => self.out.extend(b"null"),
            Type::Undefined if self.form == Form::Shown => self.out.extend(b"null"),
            Type::Undefined => return unfit("undefined"),
            Type::Array | Type::Object if depth == MAX_DEPTH => {
                return unfit(format_args!("a part of itself, or {MAX_DEPTH} levels deep"));
            }
            Type::Array => return self.array(value.as_array().expect("its type says so"), depth),
            Type::Object | Type::Exception | Type::Promise => {
                let object = value.as_object().expect("its type says so");
                return self.object(object, depth, is_wanted);
            }
            Type::Function | Type::Constructor => return unfit("a function"),
            Type::BigInt => return unfit("a BigInt"),
            other => return unfit(format_args!("a {}", other.as_str())),
        }
        Ok(())
    }

    fn number(&mut self, number: impl serde::Serialize) {
        serde_json::to_writer(&mut self.out, &number).expect("a number is JSON");
    }

    fn float(&mut self, number: f64) -> Written {
        match number {
            _ if number.is_nan() => return unfit("NaN"),
            _ if number.is_infinite() => return unfit("Infinity"),
            0.0 if number.is_sign_negative() && self.form == Form::Stored => self.out.extend(b"-0"),
            _ if number.fract() == 0.0 && number.abs() < WHOLE_NUMBERS => {
                self.number(number as i64);
            }
            _ => self.number(number),
        }
        Ok(())
    }

    /// Writes a string. `text` is UTF-8, except that it may hold a lone surrogate, as `"😀"[0]` does.
    fn text(&mut self, mut text: &[u8]) {
        self.out.push(b'"');
        loop {
            let is_plain = |&byte: &u8| !matches!(byte, ..0x20 | b'"' | b'\\' | 0xED);
            let (plain, rest) = text.split_at(text.iter().take_while(|b| is_plain(b)).count());
            self.out.extend_from_slice(plain);
            let (unit, length) = match *rest {
                [] => return self.out.push(b'"'),
                [0xED, high, low, ..] => {
                    (0xD000 | u16::from(high & 63) << 6 | u16::from(low & 63), 3)
                }
                [byte, ..] => (u16::from(byte), 1),
            };
            let _ = write!(self.out, "\\u{unit:04x}");
            text = &rest[length..];
        }
    }

    fn array(&mut self, array: &Array<'js>, depth: usize) -> Written {
        let length = array.len();
        self.out.push(b'[');
        for index in 0..length {
            self.out.extend((index > 0).then_some(b','));
            let written = self.value(&array.get(index)?, depth + 1, &|_| true);
            written.map_err(|stop| stop.within(|| format!("[{index}]")))?;
        }
        self.out.push(b']');
        if self.form == Form::Stored {
            let mut keys = array.as_object().keys::<Atom>();
            if keys.len() > length
                && let Some(key) = keys.next_back()
            {
                let key = key?.to_string_lossy()?;
                return unfit(format_args!("an array with the property {key:?}"));
            }
        }
        Ok(())
    }

    fn object(
        &mut self,
        object: &Object<'js>,
        depth: usize,
        is_wanted: &dyn Fn(&[u8]) -> bool,
    ) -> Written {
        if self.plain.is_none() {
            self.plain = Object::new(object.ctx().clone())?.get_prototype();
        }
        let prototype = object.get_prototype();
        if prototype.is_some() && prototype != self.plain {
            let class = object.get::<_, Option<Object>>("constructor")?;
            let name = class.map(|class| class.get::<_, String>("name"));
            let name = name.transpose()?.unwrap_or_default();
            return unfit(format_args!("an instance of {name}"));
        }
        let start = self.out.len();
        for key in object.own_keys::<Atom>(Filter::default().symbol()) {
            let key = key?;
            let Some(name) = key.to_value()?.into_string() else {
                return unfit("an object with a symbol for a key");
            };
            let name = name.to_cstring()?;
            if !is_wanted(name.as_bytes()) {
                continue;
            }
            let value: Value = object.get(key)?;
            if self.form == Form::Shown && value.is_undefined() {
                continue;
            }
            let separator = if self.out.len() == start { b'{' } else { b',' };
            self.out.push(separator);
            self.text(name.as_bytes());
            self.out.push(b':');
            let step = || format!(".{}", String::from_utf8_lossy(name.as_bytes()));
            (self.value(&value, depth + 1, &|_| true)).map_err(|stop| stop.within(step))?;
        }
        self.out.extend((self.out.len() == start).then_some(b'{'));
        self.out.push(b'}');
        Ok(())
    }
}
