//! How a table's states are stored: now and then whole, and otherwise as differences. Every later
//! release reads these forms.
//!
//! A whole state, with the differences that follow it appended, is a *chain*. It is all that is needed
//! to load the table, and nothing but this module looks inside it. Its first byte gives its form.

use std::borrow::Cow;

use croupier_proto::stored::Step;
use lz4_flex::block;

use crate::LoadError;
use crate::difference::{self, put_bytes, take_bytes};

/// Format 1. After this byte come the plain length, as 4 bytes with the lowest first, and an LZ4
/// block. Its dictionary is the *base*, which follows the first line of the settings.
const AGAINST_BASE: u8 = 0;
/// After this byte come the whole state and then the differences, each with its length before it.
/// Anything that begins with neither byte is a plain state.
const CHAIN: u8 = 1;

/// Well above the limit on a step. It keeps a corrupt record from asking for all memory.
const LONGEST_STATE: usize = 2 << 20;
/// A chain has one difference for so many bytes of state, which is what each move pays for the whole one.
const BYTES_A_DIFFERENCE: usize = 512;
const FEWEST_DIFFERENCES: usize = 16;
const MOST_DIFFERENCES: usize = 256;

/// The end of a table's chain, from which the next difference is taken.
#[derive(Default)]
pub struct Chain {
    plain: Vec<u8>,
    /// `None` if the next state must be whole.
    tail: Option<Tail>,
}

/// The differences since the whole state.
#[derive(Clone, Copy, Default)]
struct Tail {
    count: usize,
    bytes: usize,
}

impl Chain {
    pub fn read(settings: &[u8], state: &[u8]) -> Result<Self, LoadError> {
        let plain = match state.split_first() {
            Some((&CHAIN, rest)) => return Self::follow(rest).ok_or(LoadError::Corrupt),
            Some((&AGAINST_BASE, rest)) => {
                against_base(settings, rest).ok_or(LoadError::Corrupt)?
            }
            _ => state.to_vec(),
        };
        Ok(Self { plain, tail: None })
    }

    fn follow(mut stored: &[u8]) -> Option<Self> {
        let mut chain = Self {
            plain: take_bytes(&mut stored)?.to_vec(),
            tail: Some(Tail::default()),
        };
        while !stored.is_empty() {
            chain.take_difference(&mut stored)?;
        }
        Some(chain)
    }

    fn take_difference(&mut self, stored: &mut &[u8]) -> Option<()> {
        let tail = self
            .tail
            .as_mut()
            .filter(|tail| tail.count < MOST_DIFFERENCES)?;
        let edits = take_bytes(stored)?;
        self.plain = difference::apply(&self.plain, edits, LONGEST_STATE)?;
        (tail.count, tail.bytes) = (tail.count + 1, tail.bytes + edits.len());
        Some(())
    }

    /// Moves on to a table's next stored step.
    pub fn advance(&mut self, settings: &[u8], step: &Step) -> Result<(), LoadError> {
        let mut chain = std::mem::take(self);
        match &step.difference[..] {
            [] => chain = Self::read(settings, &step.state)?,
            mut stored => (chain.take_difference(&mut stored)).ok_or(LoadError::Corrupt)?,
        }
        *self = chain;
        Ok(())
    }

    /// The last state as JSON: the table's own line, then its game's.
    pub fn plain(&self) -> &[u8] {
        &self.plain
    }

    /// Has the next state stored whole.
    pub fn end(&mut self) {
        self.tail = None;
    }

    /// Turns the plain state of a table's next step into what is stored.
    pub fn shorten(&mut self, step: &mut Step) {
        let most =
            (step.state.len() / BYTES_A_DIFFERENCE).clamp(FEWEST_DIFFERENCES, MOST_DIFFERENCES);
        // The second limit keeps a chain, which an engine holds in memory, near the size of its state.
        (self.tail).take_if(|tail| tail.count >= most || tail.bytes >= step.state.len());
        self.append(step);
    }

    /// The same, but the state is whole only if the chain has been ended.
    pub fn append(&mut self, step: &mut Step) {
        let plain = std::mem::take(&mut step.state);
        step.difference.clear();
        if let Some(tail) = &mut self.tail {
            let edits = difference::write(&self.plain, &plain);
            (tail.count, tail.bytes) = (tail.count + 1, tail.bytes + edits.len());
            step.difference.reserve(edits.len() + size_of::<u32>());
            put_bytes(&edits, &mut step.difference);
        } else {
            step.state.push(CHAIN);
            put_bytes(&plain, &mut step.state);
            self.tail = Some(Tail::default());
        }
        // A copy, since `plain` was given room to grow while it was written.
        self.plain.clear();
        self.plain.reserve_exact(plain.len());
        self.plain.extend_from_slice(&plain);
    }
}

fn against_base(settings: &[u8], stored: &[u8]) -> Option<Vec<u8>> {
    let (length, rest) = block::uncompressed_size(stored).ok()?;
    block::decompress_with_dict(rest, length.min(LONGEST_STATE), first_line(settings).1?).ok()
}

/// A stored state as JSON: the table's own line, then its game's.
pub fn plain_state<'a>(settings: &[u8], state: &'a [u8]) -> Result<Cow<'a, [u8]>, LoadError> {
    match state.first() {
        Some(&(CHAIN | AGAINST_BASE)) => Ok(Chain::read(settings, state)?.plain.into()),
        _ => Ok(state.into()),
    }
}

/// The first line, and what follows it if there is a line break.
pub(crate) fn first_line(bytes: &[u8]) -> (&[u8], Option<&[u8]>) {
    let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
    (parts.next().unwrap_or_default(), parts.next())
}
