//! Undo and takebacks. The game knows which moves can go; the table gathers the consent.

use croupier_proto::{Reason, Refusal, v1};
use croupier_rules::{Slot, UNDO_VERBS, UndoReach};

use crate::Table;
use crate::change::Change;
use crate::drivers::Holder;
use crate::events::ServerEvent;
use crate::state::Takeback;

const UNDO: &str = UNDO_VERBS[0];
const ASK: &str = UNDO_VERBS[1];
const ACCEPT: &str = UNDO_VERBS[2];
const DECLINE: &str = UNDO_VERBS[3];

impl Table {
    pub(crate) fn has_undo(&self) -> bool {
        self.rules
            .as_ref()
            .is_some_and(|rules| rules.outline().undo)
    }

    /// The verb, if these keys are one of the table's own moves.
    pub(crate) fn undo_verb(&self, keys: &[String]) -> Option<&'static str> {
        let [key] = keys else { return None };
        let verb = (UNDO_VERBS.into_iter()).find(|verb| verb.eq_ignore_ascii_case(key.trim()));
        verb.filter(|_| self.has_undo())
    }

    /// Those of the table's own moves that the slot's player has now.
    pub(crate) fn undo_moves(&self, slot: Slot) -> Vec<&'static str> {
        let game = self.game.as_deref().filter(|_| self.has_undo());
        let is_playing =
            self.state.end.is_none() && self.state.holder(slot) == Some(Holder::Player);
        // A tutor's script could not follow a game that goes back.
        let Some(game) = game.filter(|_| is_playing && !self.settings.tutorial) else {
            return Vec::new();
        };
        let mut verbs = match &self.state.takeback {
            Some(asked) if asked.slot == slot => vec![DECLINE],
            Some(asked) if asked.waiting.contains(&slot) => vec![ACCEPT, DECLINE],
            _ => Vec::new(),
        };
        let has_asked = self.state.seats[slot].asked_takeback == Some(game.wait_id());
        match game.undo_reach(slot) {
            Some(UndoReach::OwnTurn) => verbs.push(UNDO),
            Some(UndoReach::Takeback) if self.state.takeback.is_none() && !has_asked => {
                verbs.push(ASK);
            }
            _ => {}
        }
        verbs
    }

    pub(crate) fn wire_takeback(&self) -> Option<v1::Takeback> {
        self.state.takeback.as_ref().map(|asked| v1::Takeback {
            slot_index: asked.slot as u32,
            waiting_slots: asked.waiting.iter().map(|&slot| slot as u32).collect(),
        })
    }
}

impl Change<'_> {
    /// The first event that it gives is about `slot`.
    pub fn make_undo_move(&mut self, slot: Slot, verb: &str) -> Result<(), Refusal> {
        let open = self.table.undo_moves(slot);
        if !open.contains(&verb) {
            return Err(cannot_undo(match verb {
                UNDO if open.contains(&ASK) => {
                    "the others must agree to that: send \"ask_takeback\""
                }
                ASK if open.contains(&UNDO) => "your turn is not over, so just send \"undo\"",
                UNDO | ASK => "you have no move that can be taken back, or you have asked already",
                _ => "nobody is waiting for your answer to a takeback",
            }));
        }
        self.touch_every_decision();
        let (game, state) = (self.table.game_in_play()?, &self.table.state);
        let (asker, waiting) = match (verb, &state.takeback) {
            (UNDO, _) => return self.take_back(slot),
            (ACCEPT, Some(asked)) => (asked.slot, asked.waiting.clone()),
            (ASK, _) => {
                let has_a_say = |&other: &Slot| {
                    let holder = state.holder(other);
                    matches!(holder, Some(Holder::Player | Holder::StandIn)) && !game.is_out(other)
                };
                (slot, (0..self.table.slots()).filter(has_a_say).collect())
            }
            _ => {
                self.table.state.takeback = None;
                self.tell(slot, ServerEvent::TakebackDeclined {});
                return Ok(());
            }
        };
        if verb == ASK {
            self.table.state.seats[slot].asked_takeback = Some(game.wait_id());
            self.tell(slot, ServerEvent::TakebackAsked {});
        } else {
            self.tell(slot, ServerEvent::TakebackAccepted {});
        }
        let waiting: Vec<Slot> = waiting.into_iter().filter(|&other| other != slot).collect();
        if !waiting.is_empty() {
            let slot = asker;
            self.table.state.takeback = Some(Takeback { slot, waiting });
        } else if self.take_back(asker).is_err() {
            self.table.state.takeback = None;
            self.tell(asker, ServerEvent::TakebackDeclined {});
        }
        Ok(())
    }

    fn take_back(&mut self, slot: Slot) -> Result<(), Refusal> {
        let left = self.table.game_in_play()?.stage();
        let count = self.rewind(slot);
        let count = count.ok_or_else(|| cannot_undo("the rules have changed since that move"))?;
        self.tell(slot, ServerEvent::MovesUndone { count });
        let stage = self.table.game_in_play()?.stage();
        if stage != left {
            let changed = ServerEvent::StageChanged { stage };
            self.events.push(changed.stored(None, self.now));
        }
        self.table
            .state
            .stop_clock(croupier_scenario::Context::GLOBAL);
        self.publish(Vec::new(), None);
        self.await_next();
        Ok(())
    }
}

fn cannot_undo(message: &str) -> Refusal {
    Refusal::new(Reason::IllegalMove, message).with("rule", "cannot_undo")
}
