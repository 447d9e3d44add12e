//! How a Rust game tells its players what has happened.

use crate::{Context, Event, Game, Slot};

impl<G: Game> Context<'_, G> {
    /// Tells everybody of an event that concerns a slot, or with `None` the table.
    pub fn emit(&mut self, slot: impl Into<Option<Slot>>, event: G::Event) {
        self.record(|| Event::public(slot.into(), &event));
    }

    /// Gives the event's data to `slot` alone. Others see its type and slot.
    pub fn emit_secret(&mut self, slot: Slot, event: G::Event) {
        self.record(|| Event::secret(slot, &event));
    }

    /// Gives `viewer` this data in place of that of the event just emitted.
    pub fn reveal_to(&mut self, viewer: Slot, event: G::Event) {
        if self.is_heard() {
            self.tell(viewer, Event::public(None, &event).public_json);
        }
    }
}
