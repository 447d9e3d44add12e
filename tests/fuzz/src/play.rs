//! Tables of every game, played from their start to their end.

use std::sync::LazyLock;

use croupier_proto::{PlayerId, Refusal, TableId, link, stored::Step};
use croupier_table::{Catalog, Effects, Input, Millis, Opening, Secrets, Table};

pub static CATALOG: LazyLock<Catalog> = LazyLock::new(croupier_games::catalog);
/// Every state that the games below passed through.
pub static MOMENTS: LazyLock<Vec<Moment>> = LazyLock::new(|| {
    let games = GAMES.iter().zip(0..);
    games.flat_map(|(game, seed)| record(game, seed)).collect()
});

pub const START: Millis = 1_800_000_000_000;
/// Each with its slots and options.
pub const GAMES: &[(&str, u32, &str)] = &[
    ("hearts", 4, r#"{"max_hands":2,"queen_breaks_hearts":true}"#),
    ("hearts", 4, r#"{"target_score":1,"tutorial":true}"#),
    ("backgammon", 2, r#"{"target_score":1}"#),
    ("backgammon", 2, r#"{"target_score":5}"#),
    ("dice", 2, r#"{"max_rounds":8}"#),
    ("dice", 8, r#"{"max_rounds":2}"#),
    ("spades", 4, r#"{"max_hands":2}"#),
    (
        "chess",
        2,
        r#"{"position":"r3k3/1P6/8/8/8/8/8/4K2R w Kq -"}"#,
    ),
];

pub struct Moment {
    pub settings: Vec<u8>,
    pub step: Step,
    pub now: Millis,
}

impl Moment {
    pub fn load(&self) -> Table {
        Table::load(&CATALOG, TableId(1), &self.settings, &self.step).unwrap()
    }
}

/// A table that begins at once. The player of slot `n` has the id `n + 1`.
pub fn create(
    game: &str,
    slots: u32,
    options: &str,
    seed: u8,
) -> Result<(Table, Effects), Refusal> {
    let player = |player_id| link::Player {
        player_id,
        player_name: format!("Player {player_id}"),
        registered: false,
        ..Default::default()
    };
    let new = link::NewTable {
        game: game.into(),
        slot_count: slots,
        options_json: options.into(),
        turn_time_ms: 60_000,
        pace_ms: 500,
        players: (1..=slots.into()).map(player).collect(),
        ..Default::default()
    };
    let secrets = Secrets {
        seed: [seed; 32],
        invite_code: "CODE".into(),
    };
    let opening = Opening {
        table_id: TableId(1),
        creator_id: Some(PlayerId(1)),
        secrets,
        expires_at: START + 60_000,
        may_start: true,
    };
    Table::create(&CATALOG, new, opening, START)
}

/// A player who has a decision, and one of their moves.
pub fn legal_move(table: &Table) -> Option<(i64, Vec<String>)> {
    (1..=table.slot_count().into()).find_map(|player_id| {
        let moves = table.list_moves(PlayerId(player_id), 8).ok()?.moves;
        let choice = (table.next_index() as usize / 3).checked_rem(moves.len())?;
        Some((player_id, moves[choice].keys.clone()))
    })
}

pub fn turn(player_id: i64, keys: Vec<String>) -> Input {
    Input::Move {
        player_id: PlayerId(player_id),
        keys,
        decision_id: 0,
    }
}

/// Makes a move, or else goes to the next timer. `None` once the table is over.
pub fn advance(table: &mut Table, now: &mut Millis) -> Option<Effects> {
    let input = match legal_move(table) {
        Some((player_id, keys)) => turn(player_id, keys),
        None => {
            *now = table.wake_at()?.max(*now);
            Input::Tick
        }
    };
    let effects = table
        .apply(input, None, *now)
        .expect("a listed move is legal");
    assert_eq!(effects.warning, None);
    Some(effects)
}

fn record(&(game, slots, options): &(&str, u32, &str), seed: u8) -> Vec<Moment> {
    let (mut table, first) = create(game, slots, options, seed).unwrap();
    let (mut next, mut now, mut moments) = (Some(first), START, Vec::new());
    while let Some(effects) = next {
        moments.extend(effects.step.map(|step| Moment {
            settings: table.settings(),
            step,
            now,
        }));
        next = advance(&mut table, &mut now);
    }
    moments
}
