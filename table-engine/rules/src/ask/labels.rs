//! Options that show as something other than their keys.

use std::fmt::Display;
use std::ops::RangeInclusive;

use super::Ask;
use crate::{Asked, Slot};

/// What a player is shown for an option.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Label {
    /// These words.
    Text(String),
    /// The name of whoever sits in this slot, which the table fills in.
    Player(Slot),
}

impl From<String> for Label {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<&str> for Label {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

/// Asks one question whose options have labels. Made by [`Ask::labelled`].
pub struct Labelled<'q, 'a, F> {
    ask: &'q mut Ask<'a>,
    label: F,
}

impl<'a> Ask<'a> {
    /// Labels the options of one question: `ask.labelled(|card: &Card| card.title()).pick("card", hand)`.
    /// `label` runs only for a prompt.
    pub fn labelled<F>(&mut self, label: F) -> Labelled<'_, 'a, F> {
        Labelled { ask: self, label }
    }

    /// One of these slots, each labelled with its player's name.
    pub fn player(
        &mut self,
        name: &'static str,
        slots: impl IntoIterator<Item = Slot>,
    ) -> Asked<Slot> {
        self.pick_with(name, slots, Some(&|&slot| Label::Player(slot)))
    }
}

impl<F> Labelled<'_, '_, F> {
    /// As [`Ask::pick`].
    pub fn pick<T: Display, L: Into<Label>>(
        self,
        name: &'static str,
        options: impl IntoIterator<Item = T>,
    ) -> Asked<T>
    where
        F: Fn(&T) -> L,
    {
        let label = |option: &T| (self.label)(option).into();
        self.ask.pick_with(name, options, Some(&label))
    }

    /// As [`Ask::several`].
    pub fn several<T: Display, C: FromIterator<T>, L: Into<Label>>(
        self,
        name: &'static str,
        count: usize,
        options: impl IntoIterator<Item = T>,
    ) -> Asked<C>
    where
        F: Fn(&T) -> L,
    {
        let label = |option: &T| (self.label)(option).into();
        self.ask.several_with(name, count, options, Some(&label))
    }

    /// As [`Ask::amounts`].
    pub fn amounts<T: Display, L: Into<Label>>(
        self,
        name: &'static str,
        total: RangeInclusive<u32>,
        options: impl IntoIterator<Item = (T, u32)>,
    ) -> Asked<Vec<(T, u32)>>
    where
        F: Fn(&T) -> L,
    {
        let label = |option: &T| (self.label)(option).into();
        self.ask.amounts_with(name, total, options, Some(&label))
    }
}
