//! Making and committing the rows of tables, for the tests.

use croupier_proto::{
    ByShard, EncodedStep, Epoch, SHARDS, TableId,
    stored::{Event, Step},
    time,
    v1::{Slot, TableInfo, TableStatus},
};
use croupier_store::{Committer, Due, Fence, StepRow, Store, TableRow, Writes};

pub fn add_table(writes: &mut Writes, table_id: i64, status: TableStatus, players: &[i64]) {
    let slots = (0..).zip(players).map(|(slot_index, &id)| Slot {
        slot_index,
        player_id: Some(id),
        ..Slot::default()
    });
    let info = TableInfo {
        table_id,
        game: ["even", "odd"][table_id as usize % 2].into(),
        status: status.into(),
        slot_count: 2,
        slots: slots.collect(),
        create_time: Some(time::timestamp(table_id / 3)),
        ..TableInfo::default()
    };
    let row = TableRow {
        info,
        settings: vec![7],
        listed: true,
        due: Due::Active,
        time: 5,
    };
    writes.tables.insert(TableId(table_id), row);
}

pub fn add_step(writes: &mut Writes, table_id: i64, number: i64, events: std::ops::Range<u64>) {
    let event = |index| Event {
        event_type: format!("e{index}"),
        ..Event::default()
    };
    let mut step = Step {
        first_index: events.start,
        events: events.map(event).collect(),
        players_to_move: vec![1],
        state: number.to_string().into(),
        ..Step::default()
    };
    writes.steps.push(StepRow::new(
        TableId(table_id),
        number,
        &EncodedStep::new(&mut step),
    ));
}

pub async fn first_epochs(store: &Store) -> Fence {
    Fence {
        epochs: ByShard([Some(Epoch(1)); SHARDS]),
        server_started: store.pending().await.unwrap().server_started,
    }
}

pub async fn commit(store: &Store, writes: Writes) -> u64 {
    let fence = first_epochs(store).await;
    let mut committer = Committer::new(store.clone());
    committer.commit(&fence, writes).await.unwrap().0
}
