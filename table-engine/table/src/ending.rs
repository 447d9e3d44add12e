//! How a table ends, and what it then owes.

use croupier_proto::stored;
use croupier_proto::time::Millis;
use croupier_rules::{FINISHED, Slots};
use croupier_scenario::{Context, Scenarios};

use crate::change::Change;
use crate::events::ServerEvent;
use crate::state::End;

const CHAT_AFTER_END: Millis = 5 * 60_000;

impl Change<'_> {
    /// Ranks the game as it stands.
    pub fn finish(&mut self) {
        self.rank(false);
    }

    /// Those who are still in the game share first place.
    pub fn finish_drawn(&mut self) {
        self.rank(true);
    }

    fn rank(&mut self, is_drawn: bool) {
        let table = &*self.table;
        let Ok(game) = table.game_in_play() else {
            return;
        };
        let mut fixed = table.state.resigned.clone();
        let mut void = false;
        if game.is_cut_off() && table.has_rivals_left() {
            let stallers = table.stallers();
            let place = table
                .contenders()
                .iter()
                .filter(|&s| !stallers.has(s))
                .count()
                + 1;
            fixed.extend(stallers.iter().map(|slot| (slot, place as u32)));
            void = stallers.is_empty() && fixed.is_empty();
        }
        let quitters = fixed.iter().map(|&(slot, _)| slot).collect();
        if is_drawn {
            fixed.extend(table.contenders().iter().map(|slot| (slot, 1)));
        }
        let places = game.places(&fixed);
        let payouts = match table.settings.stake {
            stake if stake == 0 || void => vec![stake; places.len()],
            stake => game.payouts_after(quitters, &places, stake),
        };
        let is_whole = [places.len(), payouts.len()] == [table.slots(); 2];
        assert!(is_whole, "each slot must have a place and a payout");
        self.cue_finish(&places);
        self.end(End::Finished {
            places,
            payouts,
            void,
        });
    }

    /// Drops the game, whose state may be broken.
    pub fn abort(&mut self, reason: String) {
        self.table.game = None;
        self.end(End::Aborted { reason });
    }

    fn end(&mut self, end: End) {
        self.close_decisions(Slots::default());
        // Erasure cannot find a rematch that a player never joined, once it has been withdrawn.
        self.table.settings.invited_setups.clear();
        let state = &mut self.table.state;
        state.stop_clock(Context::GLOBAL);
        (state.takeback, state.bot_side_move_at) = (None, None);
        state.chat_ends = Some(self.now + CHAT_AFTER_END);
        (state.scripts, state.end) = (Scenarios::default(), Some(end));
        self.touch_every_decision();
        (self.dirty, self.table.out_of_step) = (true, false);
    }

    /// Gives the last events and the outcome, if the table is over.
    pub fn announce_end(&mut self) {
        let last = match &self.table.state.end {
            None => return,
            Some(End::Finished { places, .. }) => ServerEvent::TableFinished { places },
            Some(End::Aborted { reason }) => ServerEvent::TableAborted { reason },
        };
        let last = last.stored(None, self.now);
        self.announce(None, ServerEvent::StageChanged { stage: FINISHED });
        self.events.push(last);
        self.effects.outcome = self.outcome();
    }

    fn outcome(&self) -> Option<stored::Outcome> {
        let (settings, state) = (&self.table.settings, &self.table.state);
        let end = state.end.as_ref()?;
        let shares = state.seats.iter().enumerate().filter_map(|(slot, seat)| {
            let (place, payout) = match end {
                End::Finished {
                    places, payouts, ..
                } => (places[slot], payouts[slot]),
                End::Aborted { .. } => (0, settings.stake),
            };
            Some(stored::Share {
                player_id: seat.player_id()?.0,
                place,
                payout,
                team: self.table.shown_team(slot),
                ..self.table.conduct(slot)
            })
        });
        let shares: Vec<_> = shares.collect();
        let rated = self.table.is_rated();
        let staked = settings.stake != 0 && !shares.is_empty();
        (rated || staked).then(|| stored::Outcome {
            game: settings.game.clone(),
            rated,
            shares,
        })
    }
}
