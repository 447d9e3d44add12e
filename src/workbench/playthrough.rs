//! One table, played through a list of steps with no server and no clock. The workbench and a
//! game's own tests show and check its outcome.

use std::sync::Arc;

use croupier_proto::{
    PlayerId, Refusal, TableId,
    link::{Call, Join, NewTable, Player, PlayerMove, call::Request},
    stored::{self, Secret},
    time::Millis,
    v1::{self, BotLevel},
};
use croupier_rules::{Catalog, Rules};
use croupier_table::{Effects, Input, Opening, Secrets, Table, plain_state};
use prost::Message;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json, value::RawValue};

const TABLE: TableId = TableId(1);
/// Only pauses take any time here, so a clock of this length never runs out.
const TURN_TIME: Millis = 24 * 3_600_000;
const MOVES_LISTED: u32 = 1_000;

/// How the table begins.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Start {
    /// Empty for the first game.
    pub game: String,
    seed: u64,
    /// 0 for the least that the game takes.
    slots: u32,
    /// JSON, as a client would send it. An empty setup is the standard one.
    options: String,
    setups: Vec<String>,
    /// In milliseconds. With 0, pauses pass by themselves.
    pace: Millis,
    /// This and `stage` replace those that the game starts with.
    state: Option<String>,
    stage: Option<String>,
}

/// A move, which with no keys lets a chance to react go; or with no slot, the end of a pause.
#[derive(Clone, PartialEq, Deserialize)]
pub struct Step {
    slot: Option<u32>,
    #[serde(default)]
    keys: Vec<String>,
}

/// Something to ask at the end, for a slot.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Query {
    Prompt { slot: u32, keys: Vec<String> },
    Moves { slot: u32 },
    Bot { slot: u32, level: i32 },
}

pub struct Playthrough {
    pub start: Start,
    pub steps: Vec<Step>,
    table: Table,
    now: Millis,
    events: Vec<stored::Event>,
    /// The table's latest step, as it would be stored.
    latest: stored::Step,
}

fn player_at(slot: u32) -> PlayerId {
    PlayerId(i64::from(slot) + 1)
}

fn to_json(name: &str, message: &impl Message) -> Value {
    let json = croupier_lobby::operator::to_json(name, message).expect("the table has made it");
    serde_json::from_str(&json).expect("it is JSON")
}

impl Playthrough {
    pub fn begin(rules: Arc<dyn Rules>, start: Start) -> Result<Self, Refusal> {
        let mut seed = [0; 32];
        seed[..8].copy_from_slice(&start.seed.to_le_bytes());
        let new = NewTable {
            game: rules.name().to_owned(),
            slot_count: start.slots,
            options_json: start.options.clone(),
            turn_time_ms: TURN_TIME,
            pace_ms: start.pace,
            ..NewTable::default()
        };
        let invite_code = String::new();
        let opening = Opening {
            table_id: TABLE,
            creator_id: None,
            secrets: Secrets { seed, invite_code },
            expires_at: TURN_TIME,
            may_start: true,
        };
        let catalog = Catalog::new().with_rules(rules);
        let (table, effects) = Table::create(&catalog, new, opening, 0)?;
        let mut game = Self {
            start,
            steps: Vec::new(),
            table,
            now: 0,
            events: Vec::new(),
            latest: stored::Step::default(),
        };
        game.keep(effects);
        for slot in 0..game.table.slot_count() {
            let setup = game.start.setups.get(slot as usize);
            let player = Player {
                player_id: player_at(slot).0,
                player_name: format!("Slot {slot}"),
                setup_json: setup.cloned().unwrap_or_default(),
                ..Player::default()
            };
            let (player, slot_index) = (Some(player), Some(slot));
            let join = Join {
                player,
                slot_index,
                ..Join::default()
            };
            game.call(slot, Request::Join(join))?;
        }
        if game.start.state.is_some() || game.start.stage.is_some() {
            game.jump(&catalog)?;
        }
        Ok(game)
    }

    /// The table's own line of JSON, and its game's.
    fn lines(&self) -> (Vec<u8>, Vec<u8>) {
        let plain = plain_state(&self.table.settings(), &self.latest.state);
        let plain = plain.expect("the table has just written it");
        let mut lines = plain.splitn(2, |&byte| byte == b'\n').map(<[u8]>::to_vec);
        (
            lines.next().unwrap_or_default(),
            lines.next().unwrap_or_default(),
        )
    }

    /// Loads the table with another state, as if the rules had changed under it.
    fn jump(&mut self, catalog: &Catalog) -> Result<(), Refusal> {
        let refused = |error: &dyn std::error::Error| {
            Refusal::invalid("state", format_args!("is refused: {error}"))
        };
        let (mut state, game) = self.lines();
        let mut saved: Saved = serde_json::from_slice(&game).map_err(|error| refused(&error))?;
        let stage = self.start.stage.as_ref().map(|id| json!(id).to_string());
        for (key, json) in [("state", self.start.state.clone()), ("stage", stage)] {
            if let Some(json) = json {
                saved.insert(
                    key.into(),
                    RawValue::from_string(json).map_err(|error| refused(&error))?,
                );
            }
        }
        state.push(b'\n');
        serde_json::to_writer(&mut state, &saved).expect("it is JSON");
        self.latest.state = state;
        let table = Table::load(catalog, TABLE, &self.table.settings(), &self.latest);
        self.table = table.map_err(|error| refused(&error))?;
        self.events.clear();
        self.tick()
    }

    fn keep(&mut self, effects: Effects) {
        if let Some(step) = effects.step {
            self.events.extend_from_slice(&step.events);
            self.latest = step;
        }
    }

    fn call(&mut self, slot: u32, request: Request) -> Result<(), Refusal> {
        let call = Call {
            player_id: player_at(slot).0,
            request: Some(request),
            ..Call::default()
        };
        let effects = self.table.serve(call, None, self.now)?;
        self.keep(effects);
        Ok(())
    }

    fn tick(&mut self) -> Result<(), Refusal> {
        let effects = self.table.apply(Input::Tick, None, self.now)?;
        self.keep(effects);
        Ok(())
    }

    /// A refusal changes nothing.
    pub fn take(&mut self, step: &Step) -> Result<(), Refusal> {
        match step.slot {
            Some(slot) => {
                // Letting a chance go has to name its decision.
                let declines = step.keys.is_empty() && slot < self.table.slot_count();
                let declined = declines.then(|| self.table.decision(slot).decision_id);
                let made = PlayerMove {
                    keys: step.keys.clone(),
                    decision_id: declined.unwrap_or(0),
                    omit_event: false,
                };
                self.call(slot, Request::PlayerMove(made))?;
            }
            None if self.latest.players_to_move.is_empty() => {
                self.now = self.table.wake_at().unwrap_or_default().max(self.now);
                self.tick()?;
            }
            // Under new rules, there may be no pause here any more.
            None => {}
        }
        self.steps.push(step.clone());
        Ok(())
    }

    pub fn answer(&self, query: &Query) -> Result<Value, Refusal> {
        Ok(match *query {
            Query::Prompt { slot, ref keys } => {
                to_json("Prompt", &self.table.build_move(player_at(slot), keys)?)
            }
            Query::Moves { slot } => {
                let listed = self.table.list_moves(player_at(slot), MOVES_LISTED)?;
                listed.moves.into_iter().map(|it| json!(it.keys)).collect()
            }
            Query::Bot { slot, level } => {
                let job = self
                    .table
                    .think(slot, BotLevel::try_from(level).unwrap_or_default());
                json!(job.map(|job| job(self.start.seed ^ (self.steps.len() as u64) << 32, 1.0)))
            }
        })
    }

    pub fn show(&self) -> Shown {
        let (public, own) = self.table.views(self.now);
        let mut info = self.table.info();
        info.slots.iter_mut().for_each(|slot| slot.present = true);
        let seen_by = |viewer: Option<u32>| {
            let events = (0..).zip(&self.events);
            let update = v1::NotifyUpdateResponse {
                game_info: Some(info.clone()),
                game_state: Some(v1::GameState {
                    view_json: Secret::pick(&own, &public.view_json, viewer).to_owned(),
                    ..public.clone()
                }),
                game_decision: viewer.map(|slot| self.table.decision(slot)),
                game_events: events.map(|(at, it)| it.seen_by(viewer, at)).collect(),
                ..v1::NotifyUpdateResponse::default()
            };
            to_json("NotifyUpdateResponse", &update)
        };
        let viewers = (0..self.table.slot_count()).map(Some).chain([None]);
        let saved = serde_json::from_slice::<Saved>(&self.lines().1);
        Shown {
            state: saved.ok().and_then(|mut saved| saved.remove("state")),
            seats: viewers.map(seen_by).collect(),
        }
    }
}

/// A stored game, with the order of its state's properties kept.
type Saved = std::collections::BTreeMap<String, Box<RawValue>>;

#[derive(Serialize)]
pub struct Shown {
    /// The whole state, secrets included.
    state: Option<Box<RawValue>>,
    /// What each slot would get from a lobby, and then what a spectator would.
    seats: Vec<Value>,
}
