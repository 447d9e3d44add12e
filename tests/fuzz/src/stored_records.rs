//! Corrupt records, read and run as an engine would. The first byte says what follows: a cell of
//! `steps` or `packs` and its new bytes; the same, to be compressed as a pack is; a line of settings
//! and a state; or edits to a stored pair.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::LazyLock,
};

use croupier_proto::{
    TableId,
    stored::{Step, Steps},
    v1::TableInfo,
};
use croupier_table::{Chain, Input, Table, plain_state, stored_game, stored_stage};
use prost::Message;
use sqlx::AssertSqlSafe;

use crate::{
    database::{DATABASE, Database, block_on},
    edits::edit,
    pick, picking,
    play::{CATALOG, START, legal_move, turn},
};

const CELL: u8 = b'C';
const PACK: u8 = b'P';
const STATE: u8 = b'S';
const EDITS: u8 = b'E';
const ROUNDS: usize = 3;

/// One column of one row of a table's history.
struct Cell {
    source: &'static str,
    column: &'static str,
    rowid: i64,
    table_id: i64,
    next_index: i64,
    bytes: Vec<u8>,
}

fn cells(source: &'static str, column: &'static str) -> impl Iterator<Item = Cell> {
    let query = sqlx::query_as(AssertSqlSafe(format!(
        "SELECT rowid, table_id, next_index, {column} FROM {source} WHERE {column} IS NOT NULL"
    )));
    let rows = DATABASE.with(|database| block_on(query.fetch_all(&database.raw)).unwrap());
    assert!(!rows.is_empty(), "the fixture has no {source}");
    let cell = move |(rowid, table_id, next_index, bytes)| Cell {
        source,
        column,
        rowid,
        table_id,
        next_index,
        bytes,
    };
    rows.into_iter().map(cell)
}

static CELLS: LazyLock<Vec<Cell>> = LazyLock::new(|| {
    let both = |source| cells(source, "events").chain(cells(source, "state"));
    both("packs").chain(both("steps")).collect()
});

/// For each row of `steps`, its table's settings and its state, a line each.
static STATES: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let state = |Cell {
                     table_id,
                     next_index,
                     ..
                 }| {
        DATABASE.with(|Database { store, .. }| {
            let stored = block_on(store.load_tables(&[TableId(table_id)]))
                .unwrap()
                .remove(0);
            let stored = stored.1.unwrap();
            let step =
                block_on(store.step_at(TableId(table_id), (next_index as u64).saturating_sub(1)));
            let step = step.unwrap().unwrap_or(stored.step);
            let state = plain_state(&stored.settings, &step.state).unwrap();
            let settings = stored.settings.split(|&byte| byte == b'\n').next();
            [settings.unwrap(), &state].join(&b'\n')
        })
    };
    cells("steps", "events").map(state).collect()
});

pub fn check(input: &[u8]) {
    match input.split_first() {
        Some((&kind @ (CELL | PACK), mut data)) => {
            if let Some(cell) = pick(&CELLS, &mut data) {
                let data = if kind == PACK {
                    pack(data)
                } else {
                    data.to_vec()
                };
                DATABASE.with(|database| block_on(read_with(database, cell, &data)));
            }
        }
        Some((&STATE, lines)) => run_lines(lines),
        Some((&EDITS, mut edits)) => {
            if let Some(lines) = pick(&STATES, &mut edits) {
                run_lines(&edit(lines, edits));
            }
        }
        _ => {}
    }
}

/// A pack's checksum would otherwise keep the fuzzer from what lies inside.
fn pack(plain: &[u8]) -> Vec<u8> {
    let row = Steps {
        packed: zstd::encode_all(plain, 1).unwrap(),
        ..Steps::default()
    };
    row.encode_to_vec()
}

fn run_lines(lines: &[u8]) {
    let (settings, step) = split(lines);
    run(settings, &step);
}

fn split(lines: &[u8]) -> (&[u8], Step) {
    let mut lines = lines.splitn(2, |&byte| byte == b'\n');
    let settings = lines.next().unwrap_or_default();
    let step = Step {
        state: lines.next().unwrap_or_default().to_vec(),
        ..Step::default()
    };
    (settings, step)
}

async fn read_with(database: &Database, cell: &Cell, data: &[u8]) {
    let (table_id, store) = (cell.table_id, &database.store);
    let write = async |data: &[u8]| {
        let Cell { source, column, .. } = cell;
        let update = format!("UPDATE {source} SET {column} = $1 WHERE rowid = $2");
        let update = sqlx::query(AssertSqlSafe(update));
        let update = update.bind(data.to_vec()).bind(cell.rowid);
        update.execute(&database.raw).await.unwrap();
    };
    let (_, sound) = store
        .load_tables(&[TableId(table_id)])
        .await
        .unwrap()
        .remove(0);
    let settings = sound.unwrap().settings;

    write(data).await;
    let index = (cell.next_index as u64).saturating_sub(1);
    let _ = store.events(TableId(table_id), index, 2).await;
    let replayed = store.step_at(TableId(table_id), index).await.ok().flatten();
    let loaded = store.load_tables(&[TableId(table_id)]).await;
    let (_, loaded) = loaded.expect("a corrupt table fails no other").remove(0);
    write(&cell.bytes).await;

    for step in replayed
        .iter()
        .chain(loaded.iter().map(|stored| &stored.step))
    {
        run(&settings, step);
    }
}

fn run(settings: &[u8], step: &Step) {
    abort(settings, step);
    // A panic in a worker costs one table, so only a hang or a runaway allocation fails here.
    let _ = catch_unwind(AssertUnwindSafe(|| play(settings, step)));
}

/// Does what the engine does in its own process, where a panic would stop all of its tables.
fn abort(settings: &[u8], step: &Step) {
    let _ = (stored_game(settings), stored_stage(settings, &step.state));
    let info = TableInfo {
        game: "dice".into(),
        slot_count: 2,
        ..TableInfo::default()
    };
    let loaded = Table::load_without_game(TableId(1), settings, step);
    let mut table = loaded.unwrap_or_else(|_| Table::from_info(info, settings, 0).unwrap());
    let reason = String::new();
    let effects = table.apply(Input::Abort { reason }, None, START).unwrap();
    assert!(table.status().is_over(), "an abort ends any table");
    assert_eq!(table.wake_at(), None, "an ended table has no timer");
    assert_eq!(table.bot_decisions().count(), 0);
    let _ = (table.info(), table.views(START), table.decision(0));
    let _ = (table.awake_player(), table.responsible_player());
    if let Some(step) = effects.step {
        let reloaded = Table::load_without_game(TableId(1), &table.settings(), &step);
        assert!(reloaded.unwrap().status().is_over());
    }
}

fn play(settings: &[u8], step: &Step) -> Option<()> {
    let mut table = Table::load(&CATALOG, TableId(1), settings, step).ok()?;
    let mut now = table.info().created_at().clamp(0, 10 * START);
    let _ = table.apply(Input::Outages(vec![(None, now)]), None, now);
    for _ in 0..ROUNDS {
        table.views(now);
        if let Some((player_id, keys)) = legal_move(&table) {
            let _ = table.apply(turn(player_id, keys), None, now);
        }
        now = table.wake_at().unwrap_or(now).clamp(now, 10 * START);
        let _ = table.apply(Input::Tick, None, now);
        for open in table.bot_decisions().collect::<Vec<_>>() {
            let made = Input::BotMove {
                slot: open.slot,
                decision_id: open.decision_id,
                keys: table.think(open.slot, open.level)?(0, 0.0),
            };
            let _ = table.apply(made, None, now);
        }
    }
    Some(())
}

/// The same lines, with the state stored after those that came before it.
fn chained((chain, stored): &mut (Chain, Vec<u8>), lines: &[u8]) -> Vec<u8> {
    let (settings, mut step) = split(lines);
    chain.shorten(&mut step);
    match step.take_state() {
        (difference, true) => stored.extend(difference),
        (whole, false) => *stored = whole,
    }
    [settings, stored].join(&b'\n')
}

pub fn seeds() -> Vec<Vec<u8>> {
    let of_cells = CELLS.iter().enumerate().map(|(index, cell)| {
        let (kind, bytes) = match cell.source {
            "packs" => {
                let packed = Steps::decode(&cell.bytes[..]).unwrap().packed;
                (PACK, zstd::decode_all(&packed[..]).unwrap())
            }
            _ => (CELL, cell.bytes.clone()),
        };
        [vec![kind], picking(index, &bytes)].concat()
    });
    let mut chain = (Chain::default(), Vec::new());
    let of_states = STATES.iter().enumerate().flat_map(move |(index, state)| {
        [
            [&[STATE], &state[..]].concat(),
            [vec![STATE], chained(&mut chain, state)].concat(),
            [vec![EDITS], picking(index, &[index as u8, 0, 4, 1, 0])].concat(),
        ]
    });
    of_cells.chain(of_states).collect()
}
