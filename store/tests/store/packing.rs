//! Packing the steps of ended tables.

use croupier_proto::{
    EncodedStep, ShardSet, TableId,
    stored::{Event, Step},
    v1::TableStatus,
};
use croupier_store::{StepRow, Writes};

use crate::{
    Database,
    writes::{add_step, add_table, commit},
};

on_both!(
    packing_keeps_the_history,
    a_state_is_read_with_the_differences_that_lead_to_it,
    packers_that_race_pack_large_tables_in_parts_and_pass_over_damage,
    a_table_in_play_is_never_packed,
);

async fn packing_keeps_the_history(Database { store, _folder, .. }: Database) {
    let mut writes = Writes::default();
    add_table(&mut writes, 70, TableStatus::Finished, &[]);
    let mut index = 0;
    for number in 1..=600 {
        let end = index + number as u64 % 3;
        add_step(&mut writes, 70, number, index..end);
        index = end;
    }
    commit(&store, writes).await;
    let history = store.events(TableId(70), 0, 1000).await.unwrap();
    let replayed = store.step_at(TableId(70), 300).await.unwrap().unwrap();
    assert_eq!((history.len(), &history[599].event_type[..]), (600, "e599"));

    for _ in 0..2 {
        store.pack(ShardSet::ALL).await.unwrap();
        assert_eq!(store.events(TableId(70), 0, 1000).await.unwrap(), history);
        assert_eq!(
            store.events(TableId(70), 254, 7).await.unwrap(),
            history[254..261]
        );
        assert_eq!(
            store.step_at(TableId(70), 300).await.unwrap().as_ref(),
            Some(&replayed)
        );
        assert_eq!(store.step_at(TableId(70), 600).await.unwrap(), None);
        let table = store
            .load_tables(&[TableId(70)])
            .await
            .unwrap()
            .remove(0)
            .1
            .unwrap();
        assert_eq!(
            (table.number, table.due, &table.step.state[..]),
            (600, None, &b"600"[..])
        );
    }
}

async fn a_state_is_read_with_the_differences_that_lead_to_it(database: Database) {
    let (store, mut writes) = (&database.store, Writes::default());
    let (mut states, mut state, mut index) = (Vec::new(), Vec::new(), 0);
    for number in 1..=1_200 {
        let mut step = Step {
            first_index: index,
            events: vec![Event::default(); number as usize % 3],
            ..Step::default()
        };
        let part = format!("{number},").into_bytes();
        if number % 7 == 1 {
            (step.state, state) = (part.clone(), part);
        } else {
            state.extend(&part);
            step.difference = part;
        }
        states.resize(step.next_index() as usize, state.clone());
        index = step.next_index();
        let step = EncodedStep::new(&mut step);
        writes
            .steps
            .extend([70, 71].map(|id| StepRow::new(TableId(id), number, &step)));
    }
    add_table(&mut writes, 70, TableStatus::Finished, &[]);
    add_table(&mut writes, 71, TableStatus::Playing, &[]);
    commit(store, writes).await;
    let last = async |id| store.load_tables(&[TableId(id)]).await.unwrap().remove(0).1;

    for packs in [0, 3] {
        assert_eq!(database.number("SELECT count(*) FROM packs").await, packs);
        for index in (0..30).chain(490..520).chain(1_190..1_200) {
            let step = store.step_at(TableId(70), index).await.unwrap().unwrap();
            assert_eq!(step.state, states[index as usize], "{index}");
        }
        assert_eq!(last(70).await.unwrap().step.state, state);
        while store.pack(ShardSet::ALL).await.unwrap() {}
    }
    database
        .execute("DELETE FROM steps WHERE number = 1199")
        .await;
    assert!(last(71).await.is_err(), "a difference is missing");
}

async fn packers_that_race_pack_large_tables_in_parts_and_pass_over_damage(database: Database) {
    let (store, mut writes) = (&database.store, Writes::default());
    for table_id in 100..140 {
        add_table(&mut writes, table_id, TableStatus::Finished, &[]);
        for index in 0..30 {
            // The first table alone is larger than a batch.
            let state = vec![index as u8; if table_id == 100 { 300_000 } else { 10 }];
            let mut step = Step {
                first_index: index,
                events: vec![Event::default()],
                state,
                ..Step::default()
            };
            writes.steps.push(StepRow::new(
                TableId(table_id),
                index as i64 + 1,
                &EncodedStep::new(&mut step),
            ));
        }
    }
    commit(store, writes).await;
    database
        .execute(
            "UPDATE steps SET events = substr(events, 1, 4) WHERE table_id = 101 AND number = 9",
        )
        .await;
    let pack_all = async || while store.pack(ShardSet::ALL).await.unwrap() {};
    tokio::join!(pack_all(), pack_all());
    pack_all().await;

    assert_eq!(database.number("SELECT count(due_at) FROM tables").await, 0);
    for (table_id, packs, steps) in [(100, 2, 0), (101, 0, 30), (102, 1, 0), (139, 1, 0)] {
        for (source, rows) in [("packs", packs), ("steps", steps)] {
            let count = format!("SELECT count(*) FROM {source} WHERE table_id = {table_id}");
            assert_eq!(database.number(&count).await, rows, "{table_id} {source}");
        }
        for index in [0, 13, 14, 29] {
            let step = store
                .step_at(TableId(table_id), index)
                .await
                .unwrap()
                .unwrap();
            assert_eq!((step.first_index, step.state[0]), (index, index as u8));
        }
    }
}

async fn a_table_in_play_is_never_packed(Database { store, _folder, .. }: Database) {
    let mut writes = Writes::default();
    add_table(&mut writes, 70, TableStatus::Playing, &[]);
    add_table(&mut writes, 71, TableStatus::Aborted, &[]);
    commit(&store, writes).await;
    assert!(store.pack(ShardSet::ALL).await.unwrap());
    assert!(!store.pack(ShardSet::ALL).await.unwrap());
    assert_eq!(
        store.active_tables(ShardSet::ALL).await.unwrap(),
        [TableId(70)]
    );
}
