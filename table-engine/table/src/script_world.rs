//! What a script's deeds and lines do to its table.

use croupier_proto::time::Millis;
use croupier_proto::{PlayerId, stored};
use croupier_rules::Slot;
use croupier_rules::scripts::{Book, Deed, Script};
use croupier_scenario::{Context, Flow, Overrun, Wake, World};

use crate::Effects;
use crate::drivers::Holder;
use crate::events::ServerEvent;
use crate::state::State;

/// The table as scripts can affect it.
pub(crate) struct ScriptWorld<'a> {
    pub book: Option<&'a Book>,
    pub state: &'a State,
    pub now: Millis,
    pub events: &'a mut Vec<stored::Event>,
    pub effects: &'a mut Effects,
}

impl ScriptWorld<'_> {
    fn touch_decision(&mut self, owner: Context) {
        self.effects.decisions_changed |= owner.as_slot().map_or(0, |slot| 1 << slot);
    }

    fn awake_player(&self, owner: Context) -> Option<PlayerId> {
        let slot = owner.as_slot()? as Slot;
        let awake = self.state.holder(slot) == Some(Holder::Player);
        self.state.seats[slot].player_id().filter(|_| awake)
    }
}

impl World<Deed> for ScriptWorld<'_> {
    fn run(&mut self, deed: &mut Deed, wake: &Wake) -> Flow<Deed> {
        match deed {
            Deed::Hint(_) if wake.first => self.touch_decision(wake.owner),
            Deed::Hint(_) => {}
            Deed::Award(name) => {
                let earned = self
                    .awake_player(wake.owner)
                    .map(|id| (id, name.to_string()));
                self.effects.achievements.extend(earned);
                return Flow::Done;
            }
        }
        Flow::Pending
    }

    fn clean_up(&mut self, deed: Deed, owner: Context) {
        if let Deed::Hint(_) = deed {
            self.touch_decision(owner);
        }
    }

    fn say(&mut self, speaker: Context, text: &str, show_ms: Millis) {
        let slot = speaker.as_slot().map(|slot| slot as Slot);
        let said = ServerEvent::Said {
            text,
            show_ms,
            audience: None,
        };
        self.events.push(said.stored(slot, self.now));
    }

    fn define(&self, name: &str) -> Option<&Script> {
        let mut definitions = self.book?.definitions.iter();
        definitions.find(|rule| rule.0 == name).map(|rule| &rule.1)
    }

    fn overrun(&mut self, owner: Context, overrun: Overrun) {
        let slot = owner.as_slot().unwrap_or_default();
        self.effects.warning = Some(format!("a script of slot {slot} was stopped: {overrun}"));
    }
}
