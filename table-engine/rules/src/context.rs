use std::marker::PhantomData;

use serde::Serialize;

use crate::{Rng, Slot};

const NO_DATA: &str = "{}";

/// Something that happened, with each viewer's part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// The name of the variant, as serde writes it.
    pub event_type: String,
    /// The slot that it concerns, if any.
    pub slot: Option<Slot>,
    /// The data for each viewer that has no entry in `secrets`.
    pub public_json: String,
    /// The data for each slot that is told something else.
    pub secrets: Vec<(Slot, String)>,
    /// In the event that records a move: the player's own words in that move, in lower case.
    #[doc(hidden)]
    pub own_words: Vec<String>,
}

impl Event {
    /// The data for a slot, or with `None` for a spectator.
    pub fn data_for(&self, viewer: Option<Slot>) -> &str {
        let own = self.secrets.iter().find(|(slot, _)| Some(*slot) == viewer);
        own.map_or(&self.public_json, |(_, json)| json)
    }

    /// An event whose data, a JSON object, everybody sees.
    #[doc(hidden)]
    pub fn new(event_type: String, slot: Option<Slot>, public_json: String) -> Self {
        Self {
            event_type,
            slot,
            public_json,
            secrets: Vec::new(),
            own_words: Vec::new(),
        }
    }

    /// The same event about `slot`, with its data for that slot alone.
    #[doc(hidden)]
    pub fn hidden(mut self, slot: Slot) -> Self {
        let json = std::mem::replace(&mut self.public_json, NO_DATA.to_owned());
        self.slot = Some(slot);
        self.secrets.push((slot, json));
        self
    }

    /// Splits serde's form of an enum, `{"type":data}` or `"type"`.
    pub(crate) fn public(slot: Option<Slot>, event: &impl Serialize) -> Self {
        let mut json = to_json(event);
        let event_type = json.split('"').nth(1).unwrap_or_default().to_owned();
        let data = json.get(event_type.len() + r#"{"":"#.len()..);
        assert!(
            json.starts_with('"') || data.is_some_and(|data| data.starts_with('{')),
            "events must be an enum with no serde `tag`, whose variants have named fields or none"
        );
        if json.starts_with('{') {
            json.pop();
            json.drain(..event_type.len() + r#"{"":"#.len());
        } else {
            json.replace_range(.., NO_DATA);
        }
        Self::new(event_type, slot, json)
    }

    pub(crate) fn secret(slot: Slot, event: &impl Serialize) -> Self {
        Self::public(None, event).hidden(slot)
    }
}

/// The events that the automaton itself gives.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Common<'a> {
    StageChanged { stage: &'a str },
    Moved { r#move: &'a [String] },
}

pub(crate) fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("a game's types must serialise as JSON")
}

/// What the game has said about undoing a step. Of two verdicts, the greater counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Verdict {
    None,
    Allowed,
    Forbidden,
}

/// What a stage has besides the state: chance, and a way to tell the players.
pub struct Context<'a, G> {
    /// The table's source of chance.
    pub rng: &'a mut Rng,
    /// Where events go. `None` in a bot's search, which needs no events.
    events: Option<&'a mut Vec<Event>>,
    pub(crate) announced: bool,
    pub(crate) ends_turn: bool,
    pub(crate) undo: Verdict,
    game: PhantomData<G>,
}

impl<'a, G> Context<'a, G> {
    pub(crate) fn new(rng: &'a mut Rng, events: Option<&'a mut Vec<Event>>) -> Self {
        Self {
            rng,
            events,
            announced: false,
            ends_turn: false,
            undo: Verdict::None,
            game: PhantomData,
        }
    }

    /// Records the move that is being applied as a `moved` event whose keys everybody sees. A
    /// sealed move has been recorded already, so to reveal one, emit an event of your own.
    pub fn announce_move(&mut self) {
        self.announced = true;
    }

    /// Ends the turn, though the same slot may be the next to move, as the winner of a trick is.
    /// That slot's clock then starts afresh. A turn ends by itself when another slot's begins.
    pub fn end_turn(&mut self) {
        self.ends_turn = true;
    }

    /// Says that this step looks at nothing hidden, so that it can be taken back. In a game that
    /// hides anything from a slot, a step without this call is final.
    pub fn allow_undo(&mut self) {
        self.undo = self.undo.max(Verdict::Allowed);
    }

    /// Keeps this step, and all before it, from being taken back. It outranks [`Self::allow_undo`].
    /// A step that uses chance needs no call.
    pub fn forbid_undo(&mut self) {
        self.undo = Verdict::Forbidden;
    }

    /// Whether events are recorded. They are not in a bot's search.
    #[doc(hidden)]
    pub fn is_heard(&self) -> bool {
        self.events.is_some()
    }

    #[doc(hidden)]
    pub fn record(&mut self, event: impl FnOnce() -> Event) {
        if let Some(events) = &mut self.events {
            events.push(event());
        }
    }

    /// Gives `viewer` this JSON in place of the data of the event just recorded.
    #[doc(hidden)]
    pub fn tell(&mut self, viewer: Slot, json: String) {
        if let Some(events) = &mut self.events {
            let last = events.last_mut().expect("`reveal_to` follows `emit`");
            last.secrets.retain(|(slot, _)| *slot != viewer);
            last.secrets.push((viewer, json));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "no serde `tag`")]
    fn an_event_that_would_not_split_into_type_and_data_is_a_fault() {
        #[derive(Serialize)]
        #[serde(tag = "type")]
        enum Tagged {
            Bid { amount: u8 },
        }
        Event::public(None, &Tagged::Bid { amount: 1 });
    }
}
