//! A table with what an engine would put around it. The player of slot `n` has the id `n + 1`.

use croupier_proto::link::reply::Answer;
use croupier_proto::v1::{BotLevel, TableStatus};
use croupier_proto::{IdempotencyKey, PlayerId, Reason, Refusal, TableId, link, stored, time, v1};
use croupier_table::{Catalog, Effects, Input, Millis, Opening, Secrets, Table};
use serde_json::Value;

use crate::auction::Auction;
use crate::samples::{Clues, Lever, Market};

pub const START: Millis = 1_800_000_000_000;
pub const TURN: Millis = 60_000;
pub const EXPIRY: Millis = 3_600_000;
pub const CREATOR: i64 = 1;
pub const CODE: &str = "AB12CD";

/// A player's id, place and payout.
pub type Share = (i64, u32, i64);
pub type Applied = Result<Effects, Refusal>;

pub fn catalog() -> Catalog {
    let catalog = croupier_games::catalog().with::<Auction>();
    catalog.with::<Clues>().with::<Lever>().with::<Market>()
}

pub fn new_table(game: &str, slot_count: u32, options: &str) -> link::NewTable {
    link::NewTable {
        game: game.into(),
        slot_count,
        options_json: options.into(),
        turn_time_ms: TURN,
        ..link::NewTable::default()
    }
}

pub fn hearts() -> link::NewTable {
    new_table("hearts", 4, r#"{"max_hands":1}"#)
}

pub fn auction(slots: u32) -> link::NewTable {
    new_table("auction", slots, "")
}

pub fn paced(pace_ms: Millis, new: link::NewTable) -> link::NewTable {
    link::NewTable { pace_ms, ..new }
}

pub fn staked(stake: i64, new: link::NewTable) -> link::NewTable {
    link::NewTable { stake, ..new }
}

/// With a bank and an increment, in seconds.
pub fn banked(bank: Millis, increment: Millis, new: link::NewTable) -> link::NewTable {
    let clock = Some(v1::Clock {
        bank: Some(time::duration(bank * 1000)),
        increment: Some(time::duration(increment * 1000)),
        per_turn: None,
    });
    link::NewTable { clock, ..new }
}

pub fn forfeiting(new: link::NewTable) -> link::NewTable {
    let on_timeout = v1::OnTimeout::Forfeit.into();
    link::NewTable { on_timeout, ..new }
}

pub fn player(player_id: i64) -> link::Player {
    link::Player {
        player_id,
        player_name: format!("Игрок \"{player_id}\"\n"),
        registered: player_id % 2 == 0,
        ..Default::default()
    }
}

pub fn join(player_id: i64, invite_code: &str) -> Input {
    let (player, invite_code) = (player(player_id), invite_code.into());
    Input::Join {
        player,
        invite_code,
        slot: None,
    }
}

pub fn turn(player_id: i64, text: &str, decision_id: u64) -> Input {
    Input::Move {
        player_id: PlayerId(player_id),
        keys: text.split_whitespace().map(String::from).collect(),
        decision_id,
    }
}

/// A bot's decision that is due.
pub struct Think {
    slot: u32,
    decision_id: u64,
    pub strong: bool,
    pub job: croupier_rules::Job,
}

pub fn answer(think: Think, seed: u64) -> Input {
    Input::BotMove {
        slot: think.slot,
        decision_id: think.decision_id,
        keys: (think.job)(seed, 0.01),
    }
}

#[track_caller]
pub fn reason<T: std::fmt::Debug>(result: Result<T, Refusal>) -> Reason {
    result.unwrap_err().reason
}

#[track_caller]
pub fn rule(applied: Applied) -> String {
    applied.unwrap_err().get("rule").unwrap().to_owned()
}

pub struct Room {
    pub table: Table,
    pub now: Millis,
    /// The effects of every change that had a step.
    pub history: Vec<Effects>,
}

impl Room {
    pub fn try_open(new: link::NewTable, seed: u8) -> Result<Self, Refusal> {
        let secrets = Secrets {
            seed: [seed; 32],
            invite_code: CODE.into(),
        };
        let opening = Opening {
            table_id: TableId(77),
            creator_id: Some(PlayerId(CREATOR)),
            secrets,
            expires_at: START + EXPIRY,
            may_start: true,
        };
        let (table, effects) = Table::create(&catalog(), new, opening, START)?;
        Ok(Self {
            table,
            now: START,
            history: vec![effects],
        })
    }

    pub fn open(new: link::NewTable) -> Self {
        Self::try_open(new, 0).unwrap()
    }

    /// A person in every slot.
    pub fn full(new: link::NewTable) -> Self {
        let people = new.slot_count;
        Self::open(new).seat(people)
    }

    /// The same with each in the slot of their id, in a game whose slots the table would draw.
    pub fn ordered(new: link::NewTable) -> Self {
        let stake = new.stake;
        if stake == 0 {
            return Self::open(link::NewTable {
                players: (1..=new.slot_count.into()).map(player).collect(),
                slots: (0..new.slot_count).collect(),
                ..new
            });
        }
        // Players with a stake must join, so their slots are kept for them as in a rematch.
        Self::full(link::NewTable {
            invited: (1..=new.slot_count.into()).collect(),
            slots: (0..new.slot_count).collect(),
            ..new
        })
    }

    /// Seats so many people, and simple bots in the slots that are left.
    pub fn seat(mut self, people: u32) -> Self {
        for player_id in 1..=people {
            self.apply(join(player_id.into(), CODE)).unwrap();
        }
        while self.table.status() == TableStatus::Waiting {
            self.add_bot(CREATOR, BotLevel::Simple).unwrap();
        }
        self
    }

    pub fn apply_once(&mut self, input: Input, once: u64) -> Applied {
        let effects = self
            .table
            .apply(input, IdempotencyKey::from_field(once), self.now)?;
        if effects.step.is_some() {
            self.history.push(effects.clone());
        }
        Ok(effects)
    }

    pub fn apply(&mut self, input: Input) -> Applied {
        self.apply_once(input, 0)
    }

    pub fn add_bot(&mut self, player_id: i64, level: BotLevel) -> Applied {
        self.apply(Input::AddBot {
            player_id: PlayerId(player_id),
            level,
            slot: None,
        })
    }

    pub fn leave(&mut self, player_id: i64) -> Applied {
        self.apply(Input::Leave {
            player_id: PlayerId(player_id),
        })
    }

    pub fn wake(&mut self, player_id: i64) -> Applied {
        self.apply(Input::WakeUp {
            player_id: PlayerId(player_id),
        })
    }

    pub fn resign(&mut self, player_id: i64) -> Applied {
        self.apply(Input::Resign {
            player_id: PlayerId(player_id),
        })
    }

    pub fn say(&mut self, player_id: i64, text: &str) -> Applied {
        let text = text.into();
        self.apply(Input::Say {
            player_id: PlayerId(player_id),
            text,
        })
    }

    pub fn play(&mut self, player_id: i64, text: &str) -> Applied {
        self.apply(turn(player_id, text, 0))
    }

    /// The moves that the player has, each as one text.
    pub fn moves(&self, player_id: i64) -> Vec<String> {
        let listed = self
            .table
            .list_moves(PlayerId(player_id), 0)
            .unwrap_or_default();
        listed.moves.iter().map(|m| m.keys.join(" ")).collect()
    }

    /// The first person who has a decision.
    pub fn mover(&self) -> Option<i64> {
        let mut slots = 0..self.table.slot_count();
        let slot = slots.find(|&slot| self.table.decision(slot).decision_id != 0)?;
        Some(i64::from(slot) + 1)
    }

    pub fn pass(&mut self, length: Millis) -> Effects {
        self.now += length;
        self.apply(Input::Tick).unwrap()
    }

    pub fn thinks(&self) -> Vec<Think> {
        let due = (self.table.bot_decisions()).filter(|open| open.move_at <= self.now);
        let thinks = due.map(|open| Think {
            slot: open.slot,
            decision_id: open.decision_id,
            strong: open.level == BotLevel::Strong,
            job: self.table.think(open.slot, open.level).unwrap(),
        });
        thinks.collect()
    }

    /// The next timer, or the next bot's move.
    pub fn next_due(&self) -> Option<Millis> {
        let moves = self.table.bot_decisions().map(|open| open.move_at);
        moves.chain(self.table.wake_at()).min()
    }

    /// Answers the AIs that are due, or else goes to the next timer. False once the table is over.
    pub fn idle(&mut self) -> bool {
        let thinks = self.thinks();
        if thinks.is_empty() {
            let Some(time) = self.next_due() else {
                assert!(self.table.status().is_over(), "nothing will wake it");
                return false;
            };
            self.pass((time - self.now).max(0));
        }
        for think in thinks {
            self.apply(answer(think, self.table.next_index())).unwrap();
        }
        true
    }

    /// Lets time pass with nobody there.
    pub fn play_out(&mut self) {
        assert!((0..100_000).any(|_| !self.idle()), "the table never ends");
    }

    /// Plays to the end, with `choose` picking among each person's moves.
    pub fn play_with(&mut self, mut choose: impl FnMut(&Self, &[String]) -> usize) {
        loop {
            if let Some(player_id) = self.mover() {
                let moves = self.moves(player_id);
                self.play(player_id, &moves[choose(self, &moves)]).unwrap();
            } else if !self.idle() {
                return;
            }
        }
    }

    pub fn steps(&self) -> impl DoubleEndedIterator<Item = &stored::Step> {
        self.history.iter().flat_map(|effects| &effects.step)
    }

    pub fn stored(&self) -> Table {
        let step = self.steps().next_back().unwrap();
        Table::load(&catalog(), TableId(77), &self.table.settings(), step).unwrap()
    }

    pub fn restart(&mut self) {
        self.table = self.stored();
    }

    pub fn events(&self) -> impl Iterator<Item = &stored::Event> {
        self.steps().flat_map(|step| &step.events)
    }

    /// The public data of each event of a type.
    pub fn data(&self, event_type: &str) -> Vec<Value> {
        let events = self.events().filter(|e| e.event_type == event_type);
        events.map(|e| e.public_json.parse().unwrap()).collect()
    }

    /// How long the slot has for its open decision.
    pub fn time_left(&self, slot: u32) -> Millis {
        time::instant(self.table.decision(slot).deadline.unwrap()) - self.now
    }

    pub fn banks(&self) -> Vec<Millis> {
        let banks = self.table.views(self.now).0.banks.into_iter();
        banks.map(|bank| time::millis(bank.left.unwrap())).collect()
    }

    pub fn places(&self) -> Vec<u32> {
        self.table
            .info()
            .slots
            .iter()
            .flat_map(|slot| slot.place)
            .collect()
    }

    pub fn stage(&self) -> String {
        self.table.views(self.now).0.stage_id
    }

    pub fn view(&self) -> Value {
        self.table.views(self.now).0.view_json.parse().unwrap()
    }

    /// The shares, and whether it is rated.
    pub fn outcome(&self) -> Option<(Vec<Share>, bool)> {
        let outcomes: Vec<_> = self.history.iter().flat_map(|e| &e.outcome).collect();
        assert!(outcomes.len() <= 1, "a table is settled once");
        let shares = outcomes.first()?.shares.iter();
        let shares = shares.map(|share| (share.player_id, share.place, share.payout));
        Some((shares.collect(), outcomes[0].rated))
    }

    pub fn achievements(&self) -> impl Iterator<Item = &(PlayerId, String)> {
        self.history.iter().flat_map(|e| &e.achievements)
    }
}

pub fn types(effects: &Effects) -> Vec<&str> {
    let events = effects.step.iter().flat_map(|step| &step.events);
    events.map(|event| &*event.event_type).collect()
}

pub fn slot_index(applied: Applied) -> u32 {
    match applied.unwrap().answer {
        Answer::SlotIndex(slot) => slot,
        other => panic!("not a slot: {other:?}"),
    }
}
