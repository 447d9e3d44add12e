//! Keeps the game going: opens the decisions that it awaits, and acts on timers.

use croupier_proto::time::Millis;
use croupier_proto::{Reason, Refusal};
use croupier_rules::{Awaits, Event, Match, Rng, Slot, Slots};
use croupier_scenario::Context;
use rand::SeedableRng;

use crate::change::{Change, GAME_FAILED};
use crate::drivers::{Alarms, DriverState, Holder, context};
use crate::{Table, events};

/// How often a rematch may be started anew, for each of its slots. A fair draw then misses its opener
/// less than once in a million tables.
const DRAWS_PER_SLOT: usize = 16;

impl Table {
    /// The earliest timer. A tick at or after it moves it on. A table has none only if it is over,
    /// or if it waits for [bots](Table::bot_decisions) alone.
    pub fn wake_at(&self) -> Option<Millis> {
        let timers = [
            self.state.drivers.wake_at(),
            self.state.scripts.wake_at(),
            self.host_changes_at(),
            self.state.bot_side_move_at,
            self.out_of_step.then_some(self.settings.created),
        ];
        let earliest = timers.into_iter().flatten().min();
        earliest.filter(|_| self.state.end.is_none())
    }

    pub(crate) fn require_not_over(&self) -> Result<(), Refusal> {
        match self.state.end {
            Some(_) => Err(Refusal::new(Reason::GameState, "the game is over")),
            None => Ok(()),
        }
    }

    pub(crate) fn game_in_play(&self) -> Result<&dyn Match, Refusal> {
        self.require_not_over()?;
        let game = self.game.as_deref();
        game.ok_or_else(|| Refusal::new(Reason::GameState, "the game has not begun"))
    }

    /// `None` unless the game is in play.
    pub(crate) fn awaits(&self) -> Option<Awaits> {
        let game = self.game.as_ref().filter(|_| self.state.end.is_none());
        game?.awaits()
    }

    pub(crate) fn may_ignore(&self) -> bool {
        matches!(self.awaits(), Some(Awaits::Reaction(_)))
    }

    pub(crate) fn drivers_fit_game(&self) -> bool {
        let Some(awaits) = self.awaits() else {
            return self.game_in_play().is_err();
        };
        let paused = self.state.clock(Context::GLOBAL).is_some();
        self.deciding() == awaits.slots() && paused == (awaits == Awaits::Pause)
    }

    pub(crate) fn deciding(&self) -> Slots {
        self.state.clocks().map(|(slot, _)| slot).collect()
    }

    /// Each wait has its own stream of random numbers. So no generator's state need be stored, and
    /// neither an undo nor a side move without chance can change a roll.
    pub(crate) fn game_and_rng(&mut self) -> (&mut dyn Match, Rng) {
        let game = self.game.as_deref_mut().expect("the game has begun");
        let mut rng = Rng::from_seed(self.settings.seed);
        rng.set_stream(u64::from(game.chance_id()) + 1);
        (game, rng)
    }
}

impl Change<'_> {
    pub fn start(&mut self) {
        if !self.table.may_start {
            return self.abort(GAME_FAILED.to_owned());
        }
        let (settings, mut events) = (&self.table.settings, Vec::new());
        let tutorial = self.table.tutorial().cloned();
        let rng = &mut match &tutorial {
            Some((seed, _)) => Rng::seed_from_u64(*seed),
            None => Rng::from_seed(settings.seed),
        };
        let rules = self
            .table
            .rules
            .clone()
            .expect("a waiting table has its rules");
        let slots = self.table.slots();
        // A rematch names its opener. The game draws its own, so it starts anew until the two agree.
        let wanted = settings
            .opener
            .filter(|&slot| slot < slots && tutorial.is_none());
        for _ in 0..DRAWS_PER_SLOT * slots {
            events.clear();
            match rules.start_with(&settings.options, slots, &settings.setups, rng, &mut events) {
                Ok(game) => self.table.game = Some(game),
                Err(refused) => {
                    return self.abort(format!("the game no longer takes its {refused}"));
                }
            }
            self.table.state.opener = self.table.awaits().and_then(Awaits::turn);
            if wanted.is_none() || self.table.state.opener == wanted {
                break;
            }
        }
        self.table.state.stop_clock(Context::GLOBAL);
        if let Some((_, script)) = &tutorial {
            self.start_tutorial(script);
        }
        self.publish(events, None);
        self.await_next();
    }

    /// Records the game's events, and then tells the scripts of them and of the move behind them.
    pub fn publish(&mut self, events: Vec<Event>, cause: Option<(Slot, &[String])>) {
        (self.game_changed, self.table.state.takeback) = (true, None);
        let (first, now) = (self.events.len(), self.now);
        let stored = events.into_iter().map(|e| events::from_game(e, now));
        self.events.extend(stored);
        let published = first..self.events.len();
        if let Some((slot, keys)) = cause {
            self.cue_command(slot, keys);
        }
        published.for_each(|index| self.cue_event(index));
    }

    pub fn close_decisions(&mut self, except: Slots) {
        for slot in self.table.deciding().iter().filter(|&s| !except.has(s)) {
            self.close_decision(slot);
        }
    }

    pub fn close_decision(&mut self, slot: Slot) {
        if let Some(DriverState::Turn(clock)) = self.table.state.clock(context(slot)) {
            self.table.charge(slot, clock, self.now);
            if self.table.state.holder(slot) == Some(Holder::Player) {
                self.touch_decision(slot);
            }
        }
        self.table.state.stop_clock(context(slot));
    }

    /// After the game's wait has ended.
    pub fn close_wait(&mut self) {
        self.close_decisions(Slots::default());
        self.table.end_turns();
    }

    /// Runs the game on until it waits for a move or a timer, or is over.
    pub fn await_next(&mut self) {
        let pace = self.table.settings.pace;
        loop {
            match self.table.awaits() {
                None => return self.finish(),
                Some(_) if self.table.is_won_by_resignation() => return self.finish(),
                Some(Awaits::Pause) if pace == 0 => self.proceed(),
                Some(Awaits::Pause) => {
                    let pause = DriverState::Pause(self.now + pace);
                    self.table.state.request_clock(Context::GLOBAL, pause);
                    return;
                }
                Some(Awaits::Reaction(slots)) if self.all_declined(slots) => self.proceed(),
                Some(awaits) => {
                    let may_ignore = matches!(awaits, Awaits::Reaction(_));
                    return (awaits.slots().iter()).for_each(|s| self.open_decision(s, may_ignore));
                }
            }
        }
    }

    pub fn cut_pauses_short(&mut self) {
        while self.table.state.end.is_none() && matches!(self.table.awaits(), Some(Awaits::Pause)) {
            self.dirty = true;
            self.table.state.stop_clock(Context::GLOBAL);
            self.proceed();
            self.await_next();
        }
    }

    fn all_declined(&self, slots: Slots) -> bool {
        let mut clocks = slots.iter().map(|s| self.table.state.clock(context(s)));
        clocks.all(|clock| clock == Some(DriverState::Declined))
    }

    /// A slot that has a decision keeps it: its clock denies the request.
    fn open_decision(&mut self, slot: Slot, may_ignore: bool) {
        let holder = self.table.state.holder(slot);
        let driver = match holder {
            Some(Holder::Player | Holder::StandIn) => {
                DriverState::Turn(self.table.new_clock(slot, may_ignore, self.now))
            }
            _ => DriverState::Think(self.now + self.table.settings.pace),
        };
        let state = &mut self.table.state;
        if state.request_clock(context(slot), driver) {
            let seat = &mut state.seats[slot];
            seat.decisions += 1;
            seat.moves_less_decisions -= i64::from(may_ignore);
            seat.refused = None;
            if holder == Some(Holder::Player) {
                self.touch_decision(slot);
            }
            self.cue_turn(slot);
        }
    }

    fn proceed(&mut self) {
        let ((game, mut rng), mut events) = (self.table.game_and_rng(), Vec::new());
        game.proceed(&mut rng, &mut events);
        self.close_wait();
        self.publish(events, None);
    }

    pub fn tick(&mut self) {
        if std::mem::take(&mut self.table.out_of_step) && self.table.state.end.is_none() {
            (self.dirty, self.game_changed) = (true, true);
            self.table.state.stop_clock(Context::GLOBAL);
            self.close_decisions(self.table.awaits().map(Awaits::slots).unwrap_or_default());
            self.await_next();
        }
        self.tick_scripts();
        if self
            .table
            .host_changes_at()
            .is_some_and(|time| time <= self.now)
        {
            self.pass_on_hosting();
        }
        self.tick_drivers();
        self.tick_side_moves();
    }

    fn tick_drivers(&mut self) {
        let drivers_due = self.table.state.drivers.wake_at();
        if drivers_due.is_none_or(|time| time > self.now) {
            return;
        }
        self.dirty = true;
        let mut alarms = Alarms {
            may_ignore: self.table.may_ignore(),
            narrated_until: self.table.narrated_until(),
            ..Alarms::default()
        };
        self.table.state.drivers.at(self.now, &mut alarms).tick();
        if alarms.expired {
            return self.expire();
        }
        for &(slot, clock) in &alarms.timed_out {
            self.table.charge(slot, clock, self.now);
        }
        if !alarms.timed_out.is_empty() {
            self.time_out(alarms.timed_out.iter().map(|&(slot, _)| slot).collect());
        }
        for slot in alarms.lapsed {
            self.touch_decision(slot);
        }
        if alarms.pause_over {
            self.proceed();
        }
        self.await_next();
    }
}
