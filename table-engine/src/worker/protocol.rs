//! What an engine and its workers say to each other. Both ends are one binary, so the messages may
//! change freely.
//!
//! The engine writes [`Job`]s. A worker runs them in order, and ends each with one [`Report`].

use bytes::{BufMut, Bytes, BytesMut};
use croupier_proto::{EncodedStep, EncodedUpdate, link, stored, time::Millis, v1};
use prost::{Enumeration, Message, Oneof};
use tokio_util::codec::{Decoder, LengthDelimitedCodec};

/// A worker's first line. A studio's `main` may have printed others before it.
pub const GREETING: &str = "croupier worker";
/// The most that a job or a report may take.
pub const MAX_FRAME_BYTES: usize = 32 << 20;

/// A record grows by this much at a time, so that most moves need not copy it.
const ROOM_FOR_DIFFERENCES: usize = 256;

pub fn write_frame(message: &impl Message, out: &mut Vec<u8>) {
    let start = out.len();
    out.put_u32(0);
    message.encode_raw(out);
    let length = (out.len() - start - size_of::<u32>()) as u32;
    out[start..][..size_of::<u32>()].copy_from_slice(&length.to_be_bytes());
}

/// Takes the messages out of a stream of bytes, however it is cut up.
pub struct Frames {
    codec: LengthDelimitedCodec,
    unread: BytesMut,
}

impl Default for Frames {
    fn default() -> Self {
        let mut codec = LengthDelimitedCodec::new();
        codec.set_max_frame_length(MAX_FRAME_BYTES);
        let unread = BytesMut::new();
        Self { codec, unread }
    }
}

impl Frames {
    pub fn push(&mut self, bytes: Vec<u8>) {
        self.unread.unsplit(Bytes::from(bytes).into());
    }

    /// Gives `None` until the next message is whole. Its `Bytes` keep all that was pushed with it in memory.
    pub fn pop<M: Message + Default>(&mut self) -> anyhow::Result<Option<M>> {
        let frame = self.codec.decode(&mut self.unread)?;
        Ok(frame.map(|frame| M::decode(frame.freeze())).transpose()?)
    }
}

#[derive(Message)]
pub struct Job {
    #[prost(sfixed64, tag = "1")]
    pub table_id: i64,
    #[prost(sfixed64, tag = "2")]
    pub now: Millis,
    /// The table as it is stored. The engine leaves it out if the worker still has the table from
    /// its last job.
    #[prost(message, optional, tag = "3")]
    pub record: Option<Record>,
    #[prost(oneof = "Task", tags = "4, 5, 6, 7, 8, 9, 10, 17")]
    pub task: Option<Task>,
    /// The id and the secrets of the new table, for a call that may create one.
    #[prost(message, optional, boxed, tag = "11")]
    pub creation: Option<Box<Creation>>,
    /// What the table's watchers need to be told of a change.
    #[prost(enumeration = "link::Interest", tag = "12")]
    pub interest: i32,
    /// The table's row is wanted even if its info stays the same.
    #[prost(bool, tag = "13")]
    pub wants_row: bool,
    /// The table's row says that it is parked, so a step must bring a new one.
    #[prost(bool, tag = "16")]
    pub is_parked: bool,
    /// The game has failed here before. Views are left empty, and a table that fills is aborted in
    /// place of being started.
    #[prost(bool, tag = "14")]
    pub is_degraded: bool,
    /// There may be a receiver of webhooks, so the report lists the turns that open.
    #[prost(bool, tag = "40")]
    pub wants_turns: bool,
    #[prost(message, required, tag = "15")]
    pub terms: Terms,
    /// Of a published game: the module that the table should move to. `None` if it is to stay.
    #[prost(string, optional, tag = "50")]
    pub current_module: Option<String>,
    /// What the worker has asked for with [`Said::Needs`].
    #[prost(message, repeated, tag = "51")]
    pub bundles: Vec<Bundle>,
}

/// The rules of one version of a published game.
#[derive(Clone, Message)]
pub struct Bundle {
    #[prost(string, tag = "1")]
    pub module: String,
    #[prost(bytes = "bytes", tag = "2")]
    pub rules: Bytes,
    #[prost(bytes = "bytes", tag = "3")]
    pub source_map: Bytes,
}

/// How a job is run.
#[derive(Clone, Copy, Message)]
pub struct Terms {
    /// The worker ends itself once the job has used this much CPU time.
    #[prost(uint32, tag = "1")]
    pub cpu_ms: u32,
    /// The worker keeps the table for its next job.
    #[prost(bool, tag = "2")]
    pub keep: bool,
    /// The worker sends all that it has to say before it runs more of the game's code. If it then
    /// dies, the engine knows where.
    #[prost(bool, tag = "3")]
    pub traced: bool,
    /// No job waits behind this one, so a script that overruns is given time to report where it was.
    #[prost(bool, tag = "50")]
    pub alone: bool,
}

/// A table as it is stored.
#[derive(Clone, Message)]
pub struct Record {
    #[prost(bytes = "bytes", tag = "1")]
    pub settings: Bytes,
    #[prost(bytes = "bytes", tag = "2")]
    pub state: Bytes,
    #[prost(uint64, tag = "3")]
    pub next_index: u64,
}

impl Record {
    pub fn new(settings: Bytes, step: stored::Step) -> Self {
        Self {
            settings,
            next_index: step.next_index(),
            state: step.state.into(),
        }
    }

    /// Moves the record on by one step. The state is copied, so that the record keeps no worker's
    /// output in memory.
    pub fn advance(&mut self, step: &EncodedStep) {
        let before = std::mem::take(&mut self.state);
        let mut state = Vec::from(if step.is_difference {
            before
        } else {
            Bytes::new()
        });
        if state.capacity() - state.len() < step.state.len() {
            state.reserve_exact(step.state.len() + ROOM_FOR_DIFFERENCES);
        }
        state.extend_from_slice(&step.state);
        self.state = state.into();
        self.next_index = step.next_index;
    }

    /// The last step, without its events.
    pub fn step(&self) -> stored::Step {
        stored::Step {
            first_index: self.next_index,
            state: self.state.to_vec(),
            ..stored::Step::default()
        }
    }
}

#[derive(Oneof)]
pub enum Task {
    #[prost(message, tag = "4")]
    Call(link::Call),
    /// A call that creates its table, which has no record yet.
    #[prost(message, tag = "5")]
    Create(link::Call),
    #[prost(message, tag = "6")]
    Tick(()),
    #[prost(message, tag = "7")]
    Outages(Outages),
    /// Gives a snapshot as the update.
    #[prost(message, tag = "8")]
    Show(()),
    /// Gives an update with the table's info but no decisions, for a change in who is present.
    #[prost(message, tag = "17")]
    ShowInfo(()),
    #[prost(message, tag = "9")]
    Think(Think),
    #[prost(message, tag = "10")]
    BotMove(BotMove),
}

/// Oldest first.
#[derive(Clone, Message)]
pub struct Outages {
    #[prost(message, repeated, tag = "1")]
    pub all: Vec<Outage>,
}

impl Outages {
    pub fn new(earlier: &[std::ops::Range<Millis>], latest: Outage) -> Self {
        let earlier = earlier.iter().map(|time| Outage {
            began: Some(time.start),
            ended: time.end,
        });
        let all = earlier.chain([latest]).collect();
        Self { all }
    }
}

/// A time in which a table's players could not play.
#[derive(Clone, Copy, Message)]
pub struct Outage {
    #[prost(int64, optional, tag = "1")]
    pub began: Option<Millis>,
    #[prost(int64, tag = "2")]
    pub ended: Millis,
}

#[derive(Message)]
pub struct Creation {
    #[prost(int64, tag = "1")]
    pub table_id: i64,
    #[prost(bytes = "vec", tag = "2")]
    pub seed: Vec<u8>,
    #[prost(string, tag = "3")]
    pub invite_code: String,
    /// How long the table waits for players, unless its turn time is longer.
    #[prost(int64, tag = "4")]
    pub expiry: Millis,
}

/// Asks a bot for its move, and changes nothing.
#[derive(Clone, Copy, Message)]
pub struct Think {
    #[prost(uint32, tag = "1")]
    pub slot: u32,
    #[prost(enumeration = "v1::BotLevel", tag = "2")]
    pub level: i32,
    #[prost(fixed64, tag = "3")]
    pub seed: u64,
    /// The share of a search's budget to spend.
    #[prost(float, tag = "4")]
    pub effort: f32,
}

#[derive(Message)]
pub struct BotMove {
    #[prost(uint32, tag = "1")]
    pub slot: u32,
    #[prost(uint64, tag = "2")]
    pub decision_id: u64,
    #[prost(string, repeated, tag = "3")]
    pub keys: Vec<String>,
}

#[derive(Message)]
pub struct Report {
    #[prost(oneof = "Said", tags = "1, 2, 3, 4, 5, 6, 7, 50")]
    pub said: Option<Said>,
}

#[derive(Oneof)]
pub enum Said {
    #[prost(message, tag = "1")]
    Done(Box<Done>),
    /// The move that a bot has chosen.
    #[prost(message, tag = "2")]
    Chosen(v1::Move),
    /// The call is refused, and there is no table to tell of.
    #[prost(message, tag = "3")]
    Refused(v1::TableError),
    /// Why this release cannot read the record.
    #[prost(string, tag = "4")]
    Unreadable(String),
    #[prost(message, tag = "5")]
    Fault(Fault),
    /// The job came without a record, and the worker no longer has the table.
    #[prost(message, tag = "6")]
    Evicted(()),
    /// A traced job has begun this phase. Its report is still to come.
    #[prost(enumeration = "Phase", tag = "7")]
    Entered(i32),
    /// The job must come again, with the bundle of this module.
    #[prost(string, tag = "50")]
    Needs(String),
}

/// Which part of a game's code runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub enum Phase {
    Rules = 0,
    Load = 1,
    Views = 2,
}

/// A failure of a game's code. The job has changed nothing.
#[derive(Message)]
pub struct Fault {
    #[prost(enumeration = "Cause", tag = "1")]
    pub cause: i32,
    #[prost(enumeration = "Phase", tag = "2")]
    pub phase: i32,
    /// For the log. It holds nothing of the game's state.
    #[prost(string, tag = "3")]
    pub detail: String,
    /// A panic's formatted message, which may show a hand.
    #[prost(string, tag = "4")]
    pub secret_detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Enumeration)]
pub enum Cause {
    Panic = 0,
    Cpu = 1,
    /// It waits for something that does not come.
    Blocked = 2,
    Memory = 3,
    StackOverflow = 4,
    /// The worker ended in some other way of its own making.
    Crash = 5,
    /// Something outside ended the worker.
    Killed = 6,
    TooLarge = 7,
}

impl Cause {
    pub const ALL: [Self; 8] = [
        Self::Panic,
        Self::Cpu,
        Self::Blocked,
        Self::Memory,
        Self::StackOverflow,
        Self::Crash,
        Self::Killed,
        Self::TooLarge,
    ];

    /// As logs and metrics have it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Panic => "panic",
            Self::Cpu => "cpu",
            Self::Blocked => "blocked",
            Self::Memory => "memory",
            Self::StackOverflow => "stack_overflow",
            Self::Crash => "crash",
            Self::Killed => "killed",
            Self::TooLarge => "too_large",
        }
    }
}

/// The table after a job.
#[derive(Message)]
pub struct Done {
    /// Its `call_id` is not set.
    #[prost(message, required, tag = "1")]
    pub reply: link::Reply,
    #[prost(message, optional, tag = "2")]
    pub step: Option<EncodedStep>,
    /// What the lobbies that watch the table are to be told.
    #[prost(message, optional, tag = "3")]
    pub update: Option<EncodedUpdate>,
    #[prost(message, optional, boxed, tag = "4")]
    pub extras: Option<Box<Extras>>,
    /// The table's next timer. Its bots have their own.
    #[prost(sfixed64, optional, tag = "5")]
    pub wake_at: Option<Millis>,
    #[prost(message, repeated, tag = "6")]
    pub bot_decisions: Vec<BotDecision>,
    #[prost(enumeration = "v1::TableStatus", tag = "7")]
    pub status: i32,
    /// The player against whom the table's work counts, or 0.
    #[prost(int64, tag = "8")]
    pub owner_id: i64,
    /// A person sits there and plays for themselves.
    #[prost(bool, tag = "9")]
    pub has_awake_player: bool,
}

impl Done {
    pub fn row(&self) -> Option<&Row> {
        self.extras.as_ref()?.row.as_ref()
    }
}

/// What an ordinary move does not have.
#[derive(Message)]
pub struct Extras {
    #[prost(message, optional, tag = "1")]
    pub row: Option<Row>,
    #[prost(message, optional, tag = "2")]
    pub transfer: Option<Transfer>,
    #[prost(message, optional, tag = "3")]
    pub outcome: Option<stored::Outcome>,
    #[prost(message, repeated, tag = "4")]
    pub achievements: Vec<Achievement>,
    /// The table that the job has created beside its own, by its [`Creation`].
    #[prost(message, optional, boxed, tag = "5")]
    pub rematch: Option<Box<Done>>,
    /// A mistake in the game's code that did not stop play.
    #[prost(string, optional, tag = "6")]
    pub warning: Option<String>,
    #[prost(message, repeated, tag = "40")]
    pub turns: Vec<Turn>,
}

/// A decision that waits for a player. It may have been reported before.
#[derive(Clone, Copy, Message)]
pub struct Turn {
    #[prost(uint32, tag = "1")]
    pub slot: u32,
    #[prost(int64, tag = "2")]
    pub player_id: i64,
    #[prost(uint64, tag = "3")]
    pub decision_id: u64,
    #[prost(int64, tag = "4")]
    pub opened: Millis,
    #[prost(int64, tag = "5")]
    pub deadline: Millis,
}

impl From<croupier_table::OpenTurn> for Turn {
    fn from(turn: croupier_table::OpenTurn) -> Self {
        Self {
            slot: turn.slot,
            player_id: turn.player_id.0,
            decision_id: turn.decision_id,
            opened: turn.opened,
            deadline: turn.deadline,
        }
    }
}

#[derive(Message)]
pub struct Row {
    #[prost(message, required, tag = "1")]
    pub info: v1::TableInfo,
    #[prost(bytes = "vec", tag = "2")]
    pub settings: Vec<u8>,
    #[prost(bool, tag = "3")]
    pub listed: bool,
    /// The slots that players have taken in this step.
    #[prost(uint32, repeated, tag = "15")]
    pub joined: Vec<u32>,
}

#[derive(Clone, Copy, Message)]
pub struct Transfer {
    #[prost(int64, tag = "1")]
    pub player_id: i64,
    #[prost(sint64, tag = "2")]
    pub chips: i64,
}

#[derive(Message)]
pub struct Achievement {
    #[prost(int64, tag = "1")]
    pub player_id: i64,
    #[prost(string, tag = "2")]
    pub name: String,
}

/// An open decision that a bot or a stand-in has to make.
#[derive(Clone, Copy, Message)]
pub struct BotDecision {
    #[prost(uint32, tag = "1")]
    pub slot: u32,
    #[prost(uint64, tag = "2")]
    pub decision_id: u64,
    #[prost(enumeration = "v1::BotLevel", tag = "3")]
    pub level: i32,
    /// The move is made no sooner than this.
    #[prost(int64, tag = "4")]
    pub move_at: Millis,
}
