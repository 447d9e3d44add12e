//! What each task does with its table, and what the engine is then told.

use std::mem;

use croupier_proto::{
    EncodedStep, PlayerId, Refusal, TableId,
    link::{self, Interest, SlotDecision, Update, call::Request, reply::Answer},
    stored::Step,
    v1::{BotLevel, Event, Move},
};
use croupier_rules::{Catalog, FINISHED};
use croupier_table::{Chain, Effects, Input, Opening, Secrets, Table};

use super::protocol::{
    Achievement, BotDecision, Done, Extras, Job, Phase, Row, Said, Task, Transfer,
};

pub struct Context<'a> {
    pub catalog: &'a Catalog,
    pub job: &'a Job,
    /// The chain of stored states of the job's table.
    pub chain: Chain,
    pub enter: &'a mut dyn FnMut(Phase),
}

/// Aborts a table that has been loaded without its game. The engine does this itself, since no
/// game's code runs.
pub fn abort(table: &mut Table, reason: String, job: &Job) -> Box<Done> {
    let mut context = Context {
        catalog: &Catalog::new(),
        job,
        chain: Chain::default(),
        enter: &mut |_| {},
    };
    context.change(table, Input::Abort { reason })
}

impl Context<'_> {
    pub fn run(&mut self, table: &mut Table, task: Task) -> Said {
        if self.job.is_degraded {
            table.forbid_start();
        }
        Said::Done(match task {
            Task::Call(call) | Task::Create(call) => {
                return self.call(table, call).map_or_else(refused, Said::Done);
            }
            Task::Tick(()) => self.change(table, Input::Tick),
            Task::Outages(outages) => {
                let times = outages.all.iter().map(|it| (it.began, it.ended));
                self.change(table, Input::Outages(times.collect()))
            }
            Task::Show(()) => {
                let mut done = self.done(table, Effects::default());
                let snapshot = self.snapshot(table, self.job.interest() == Interest::Views);
                done.update = Some(snapshot.into());
                done
            }
            Task::ShowInfo(()) => {
                let mut done = self.done(table, Effects::default());
                let update = self.update(table, true, 0, self.job.interest() == Interest::Views);
                done.update = Some(update.into());
                done
            }
            Task::Think(think) => {
                let job = table.think(think.slot, think.level());
                let keys = job.map(|job| job(think.seed, think.effort));
                return Said::Chosen(Move {
                    keys: keys.unwrap_or_default(),
                });
            }
            Task::BotMove(made) => {
                let input = Input::BotMove {
                    slot: made.slot,
                    decision_id: made.decision_id,
                    keys: made.keys,
                };
                self.change(table, input)
            }
        })
    }

    pub fn create(&mut self, call: link::Call) -> Result<(Table, Box<Done>), Refusal> {
        let Some(Request::Create(new)) = call.request else {
            unreachable!("only a call to create a table is given no table");
        };
        let (table, effects) =
            self.open(self.catalog, PlayerId::from_field(call.player_id), *new)?;
        let answer = Answer::Snapshot(Box::new(self.snapshot(&table, false)));
        let done = self.done(&table, Effects { answer, ..effects });
        Ok((table, done))
    }

    fn open(
        &self,
        catalog: &Catalog,
        creator_id: Option<PlayerId>,
        new: link::NewTable,
    ) -> Result<(Table, Effects), Refusal> {
        let creation = self.job.creation.as_ref().expect("the job may create");
        let now = self.job.now;
        let opening = Opening {
            table_id: TableId(creation.table_id),
            creator_id,
            secrets: Secrets {
                seed: creation.seed[..].try_into().expect("a seed has 32 bytes"),
                invite_code: creation.invite_code.clone(),
            },
            expires_at: now.saturating_add(creation.expiry),
            may_start: !self.job.is_degraded,
        };
        Table::create(catalog, new, opening, now)
    }

    /// Most refusals are ordinary answers. An `Err` means that the table is left changed, and must
    /// be dropped.
    fn call(&mut self, table: &mut Table, call: link::Call) -> Result<Box<Done>, Refusal> {
        let (player_id, now) = (PlayerId(call.player_id), self.job.now);
        let answered = |answer| Effects {
            answer,
            ..Effects::default()
        };
        let omits_event = matches!(&call.request, Some(Request::PlayerMove(it)) if it.omit_event);
        let outcome = match &call.request {
            Some(Request::Create(_)) => Ok(answered(self.look(table, false))),
            Some(Request::Look(look)) if look.all_slots && !self.job.is_degraded => {
                let mut snapshot = self.snapshot(table, true);
                snapshot.views = table.views_of_all_slots();
                Ok(answered(Answer::Snapshot(Box::new(snapshot))))
            }
            Some(Request::Look(look)) => Ok(answered(self.look(table, look.views))),
            Some(Request::BuildMove(prefix)) => (table.build_move(player_id, &prefix.keys))
                .map(|prompt| Answer::Prompt(prompt.into()))
                .map(answered),
            Some(Request::ListMoves(limit)) => (table.list_moves(player_id, *limit))
                .map(Answer::Moves)
                .map(answered),
            _ => {
                let new_table_id = self.job.creation.as_ref().map(|new| TableId(new.table_id));
                table.serve(call, new_table_id, now)
            }
        };
        let mut effects = outcome.unwrap_or_else(|why| answered(Answer::Refusal(why.into())));
        if let (Answer::Moved(event), true) = (&mut effects.answer, omits_event) {
            *event = Event::default();
        }
        let rematch = effects.rematch.take();
        let mut done = self.done(table, effects);
        if let Some(new) = rematch {
            let (table, effects) = self.open(&table.catalog(), Some(player_id), new)?;
            let own_chain = mem::take(&mut self.chain);
            done.extras.get_or_insert_default().rematch = Some(self.done(&table, effects));
            self.chain = own_chain;
        }
        Ok(done)
    }

    fn look(&mut self, table: &Table, views: bool) -> Answer {
        Answer::Snapshot(Box::new(self.snapshot(table, views)))
    }

    fn change(&mut self, table: &mut Table, input: Input) -> Box<Done> {
        let effects = table.apply(input, None, self.job.now);
        self.done(table, effects.unwrap_or_default())
    }

    fn done(&mut self, table: &Table, mut effects: Effects) -> Box<Done> {
        let interest = self.job.interest();
        let step = effects.step.as_mut().map(|step| self.encode(table, step));
        let Step { events, .. } = effects.step.unwrap_or_default();
        let has_row =
            effects.info_changed || self.job.wants_row || self.job.is_parked && step.is_some();
        let turns: Vec<_> = match self.job.wants_turns && step.is_some() {
            true => table
                .open_turns(effects.decisions_changed)
                .map(Into::into)
                .collect(),
            false => Vec::new(),
        };
        let has_extras = has_row
            || !turns.is_empty()
            || effects.transfer.is_some()
            || effects.outcome.is_some()
            || effects.warning.is_some()
            || !effects.achievements.is_empty();
        let extras = has_extras.then(|| Extras {
            row: has_row.then(|| Row {
                info: table.info(),
                settings: table.settings(),
                listed: table.is_listed(),
                joined: (events.iter())
                    .filter(|event| event.event_type == "player_joined")
                    .filter_map(|event| event.slot_index)
                    .collect(),
            }),
            transfer: effects.transfer.map(|(player_id, chips)| Transfer {
                player_id: player_id.0,
                chips,
            }),
            outcome: effects.outcome,
            achievements: (effects.achievements.into_iter())
                .map(|(player_id, name)| Achievement {
                    player_id: player_id.0,
                    name,
                })
                .collect(),
            rematch: None,
            warning: effects.warning,
            turns,
        });
        let update = (step.is_some() && interest != Interest::Unspecified).then(|| {
            let (info, views) = (effects.info_changed, interest == Interest::Views);
            let update = self.update(table, info, effects.decisions_changed, views);
            Update { events, ..update }.into()
        });
        let bot_decisions = table.bot_decisions().map(|open| BotDecision {
            slot: open.slot,
            decision_id: open.decision_id,
            level: BotLevel::into(open.level),
            move_at: open.move_at,
        });
        let awake_player = table.awake_player();
        Box::new(Done {
            reply: link::Reply {
                call_id: 0,
                answer: Some(effects.answer),
            },
            step,
            update,
            extras: extras.map(Box::new),
            wake_at: table.wake_at(),
            bot_decisions: bot_decisions.collect(),
            status: table.status().into(),
            owner_id: PlayerId::to_field(awake_player.or(table.responsible_player())),
            has_awake_player: awake_player.is_some(),
        })
    }

    fn encode(&mut self, table: &Table, step: &mut Step) -> EncodedStep {
        // An ended table stores only whole states. Its earlier steps may be packed at any time, and
        // a difference must never refer to a pack.
        if table.status().is_over() {
            self.chain.end();
        }
        self.chain.shorten(step);
        EncodedStep::new(step)
    }

    fn snapshot(&mut self, table: &Table, views: bool) -> Update {
        Update {
            snapshot: true,
            ..self.update(table, true, u64::MAX, views)
        }
    }

    /// `decisions` has a bit for each slot whose decision is to be told.
    fn update(&mut self, table: &Table, info: bool, decisions: u64, views: bool) -> Update {
        let slots = (0..table.slot_count()).filter(|slot| decisions >> slot & 1 == 1);
        let decisions = slots.map(|slot_index| SlotDecision {
            slot_index,
            decision: Some(table.decision(slot_index)),
        });
        let mut update = Update {
            next_index: table.next_index(),
            info: info.then(|| Box::new(table.info())),
            decisions: decisions.collect(),
            ..Update::default()
        };
        if views && self.job.is_degraded {
            update.state.get_or_insert_default().stage_id = FINISHED.into();
        } else if views {
            (self.enter)(Phase::Views);
            let (state, views) = table.views(self.job.now);
            (update.state, update.views) = (Some(state.into()), views);
        }
        update
    }
}

fn refused(refusal: Refusal) -> Said {
    Said::Refused(refusal.into())
}
