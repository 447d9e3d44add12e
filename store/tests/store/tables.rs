use croupier_proto::{
    ByShard, EncodedStep, EngineId, Epoch, PlayerId, SHARDS, ShardSet, TableId,
    stored::{Catalog, Event, Outcome, Step},
    time,
    v1::{Slot, TableInfo, TableStatus},
};
use croupier_store::{
    AchievementRow, Committer, Due, Fence, Span, Staked, StepRow, Store, TableFilter, TableRow,
    Transfer, Writes,
};

use crate::Database;

on_both!(
    a_stale_epoch_writes_nothing_and_spares_other_shards,
    nothing_is_written_to_a_server_that_has_started_since,
    a_lone_step_is_fenced_as_a_batch_is,
    one_query_reads_each_span_exactly,
    a_lease_changes_hands_once,
    an_engine_that_beats_is_not_removed,
    a_shard_remembers_when_it_was_last_served,
    packing_keeps_the_history,
    a_state_is_read_with_the_differences_that_lead_to_it,
    a_corrupt_step_fails_only_its_own_table,
    a_table_in_play_is_never_packed,
    packers_that_race_pack_large_tables_in_parts_and_pass_over_damage,
    tables_are_listed_newest_first_in_pages,
    a_newer_database_opens_unless_it_says_otherwise,
);

fn add_table(writes: &mut Writes, table_id: i64, status: TableStatus, players: &[i64]) {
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

fn add_step(writes: &mut Writes, table_id: i64, number: i64, events: std::ops::Range<u64>) {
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

async fn first_epochs(store: &Store) -> Fence {
    Fence {
        epochs: ByShard([Some(Epoch(1)); SHARDS]),
        server_started: store.pending().await.unwrap().server_started,
    }
}

async fn commit(store: &Store, writes: Writes) -> u64 {
    let fence = first_epochs(store).await;
    let mut committer = Committer::new(store.clone());
    committer.commit(&fence, writes).await.unwrap().0
}

async fn nothing_is_written_to_a_server_that_has_started_since(
    Database { store, _folder, .. }: Database,
) {
    let mut fence = first_epochs(&store).await;
    fence.server_started -= 1;
    let writes = || {
        let mut writes = Writes::default();
        add_step(&mut writes, 66, 1, 0..1);
        writes
    };
    let mut committer = Committer::new(store.clone());
    assert_eq!(committer.commit(&fence, writes()).await.unwrap().0, 0);
    let transfer = Transfer {
        table_id: TableId(66),
        player_id: PlayerId(1),
        chips: 0,
        time: 0,
    };
    let staked = store.commit_staked(&fence, writes(), transfer).await;
    assert_eq!(staked.unwrap(), Staked::Fenced);
    assert_eq!(store.events(TableId(66), 0, 10).await.unwrap(), []);
}

/// PostgreSQL has a statement of its own for a commit of one step in one shard.
async fn a_lone_step_is_fenced_as_a_batch_is(Database { store, _folder, .. }: Database) {
    let started = first_epochs(&store).await.server_started;
    let mut committer = Committer::new(store.clone());
    for (epoch, server_started, held) in
        [(2, started, 0), (1, started - 1, 0), (1, started, 1 << 2)]
    {
        let mut epochs = ByShard::default();
        epochs[TableId(66).shard()] = Some(Epoch(epoch));
        let fence = Fence {
            epochs,
            server_started,
        };
        let mut writes = Writes::default();
        add_step(&mut writes, 66, 2, 0..1);
        assert_eq!(committer.commit(&fence, writes).await.unwrap().0, held);
        let stored = store.events(TableId(66), 0, 10).await.unwrap();
        assert_eq!(stored.len(), usize::from(held != 0));
    }
}

async fn one_query_reads_each_span_exactly(Database { store, _folder, .. }: Database) {
    let mut writes = Writes::default();
    for (number, events) in (1..).zip([0..3, 3..3, 3..4, 4..9, 9..9]) {
        add_step(&mut writes, 66, number, events);
    }
    add_step(&mut writes, 67, 1, 0..2);
    commit(&store, writes).await;

    let cases = [
        (66, 0, 100, 0..9),
        (66, 1, 1, 1..2),
        (66, 2, 3, 2..5),
        (66, 3, 1, 3..4),
        (66, 9, 5, 0..0),
        (66, u64::MAX, u64::MAX, 0..0),
        (67, 1, 5, 1..2),
        (68, 0, 5, 0..0),
    ];
    let spans = cases.clone().map(|(table_id, from_index, count, _)| Span {
        table_id: TableId(table_id),
        from_index,
        count,
    });
    let found = store.events_of(&spans).await.unwrap();
    assert_eq!(found.len(), cases.len());
    for (events, (.., indexes)) in found.into_iter().zip(cases) {
        let types: Vec<_> = events.unwrap().into_iter().map(|e| e.event_type).collect();
        assert_eq!(types, indexes.map(|i| format!("e{i}")).collect::<Vec<_>>());
    }
}

async fn a_stale_epoch_writes_nothing_and_spares_other_shards(
    Database { store, _folder, .. }: Database,
) {
    store
        .reassign(&store.leases().await.unwrap()[2..3], Some(EngineId(9)))
        .await
        .unwrap();
    let mut writes = Writes::default();
    for table_id in [66, 127] {
        add_table(&mut writes, table_id, TableStatus::Playing, &[5]);
        add_step(&mut writes, table_id, 1, 0..1);
        writes
            .outcomes
            .push((TableId(table_id), Outcome::default()));
        let (game, achievement) = ("odd".into(), "first".into());
        writes.achievements.push(AchievementRow {
            table_id: TableId(table_id),
            player_id: PlayerId(5),
            game,
            achievement,
            time: 1,
        });
    }
    assert_eq!(commit(&store, writes).await, !(1 << 2));

    let loaded = store
        .load_tables(&[TableId(66), TableId(127)])
        .await
        .unwrap();
    assert_eq!(
        loaded.iter().map(|table| table.0.0).collect::<Vec<_>>(),
        [127]
    );
    assert_eq!(store.events(TableId(66), 0, 10).await.unwrap(), []);
    assert_eq!(
        store.seats(&[PlayerId(5)]).await.unwrap(),
        [(PlayerId(5), TableId(127))]
    );
    assert_eq!(
        store.active_tables(ShardSet(1 << 63)).await.unwrap(),
        [TableId(127)]
    );
    assert_eq!(store.active_tables(ShardSet(!(1 << 63))).await.unwrap(), []);
}

async fn a_lease_changes_hands_once(Database { store, _folder, .. }: Database) {
    let seen = store.leases().await.unwrap();
    store.reassign(&seen, Some(EngineId(1))).await.unwrap();
    store.reassign(&seen, Some(EngineId(2))).await.unwrap();
    let leases = store.leases().await.unwrap();
    assert_eq!(leases.len(), SHARDS);
    assert!(
        leases
            .iter()
            .all(|lease| (lease.epoch, lease.owner) == (Epoch(2), Some(EngineId(1))))
    );
}

async fn a_shard_remembers_when_it_was_last_served(database: Database) {
    let store = &database.store;
    let first = async || store.leases().await.unwrap()[0];
    let take_over = async |served_at| {
        let engine_id = store
            .register_engine("", &Catalog::default())
            .await
            .unwrap();
        store
            .reassign(&[first().await], Some(engine_id))
            .await
            .unwrap();
        let beat = croupier_store::Beat {
            served_at,
            ..Default::default()
        };
        store.beat(engine_id, beat).await.unwrap();
        first().await.served_at
    };
    assert_eq!(take_over(Some(10)).await, None);
    assert_eq!(take_over(None).await, Some(10));
    assert_eq!(
        take_over(Some(30)).await,
        Some(10),
        "the second never served it"
    );
    let last = store.engines().await.unwrap().pop().unwrap();
    assert!(store.remove_engine(&last).await.unwrap());
    assert_eq!(take_over(None).await, Some(30));
}

async fn an_engine_that_beats_is_not_removed(Database { store, _folder, .. }: Database) {
    let id = store
        .register_engine("here:1", &Catalog::default())
        .await
        .unwrap();
    let before = store.engines().await.unwrap().remove(0);
    let beat = croupier_store::Beat {
        tables_in_memory: 3,
        ..Default::default()
    };
    let pulse = store.beat(id, beat).await.unwrap().unwrap();
    assert_eq!(store.beat(id, beat).await.unwrap(), Some(pulse));
    store
        .reassign(&store.leases().await.unwrap()[..1], Some(id))
        .await
        .unwrap();
    assert_ne!(store.beat(id, beat).await.unwrap().unwrap(), pulse);
    assert!(!store.remove_engine(&before).await.unwrap());

    let after = store.engines().await.unwrap().remove(0);
    assert!(store.remove_engine(&after).await.unwrap());
    assert_eq!(store.beat(id, beat).await.unwrap(), None);
    assert_eq!(store.catalog(id).await.unwrap(), None);
    assert!(
        store
            .register_engine("here:1", &Catalog::default())
            .await
            .unwrap()
            > id
    );
}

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

async fn a_corrupt_step_fails_only_its_own_table(database: Database) {
    let (store, mut writes) = (&database.store, Writes::default());
    for table_id in [70, 71] {
        add_table(&mut writes, table_id, TableStatus::Playing, &[5]);
        add_step(&mut writes, table_id, 1, 0..1);
    }
    commit(store, writes).await;
    let cut_short = "UPDATE steps SET events = substr(events, 1, 4) WHERE table_id = 70";
    database.execute(cut_short).await;

    let spans = [70, 71].map(|table_id| Span {
        table_id: TableId(table_id),
        from_index: 0,
        count: 1,
    });
    let found = store.events_of(&spans).await.unwrap();
    assert!(found[0].is_err() && found[1].is_ok());
    let filter = TableFilter {
        status: TableStatus::Playing,
        game: None,
        player_id: Some(PlayerId(5)),
        before: (i64::MAX, TableId(0)),
        limit: 9,
    };
    let listed = store.list_tables(filter).await.unwrap().into_iter();
    let listed: Vec<_> = listed
        .map(|t| (t.info.table_id, t.players_to_move))
        .collect();
    assert_eq!(listed, [(71, vec![1]), (70, vec![])]);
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

async fn tables_are_listed_newest_first_in_pages(Database { store, _folder, .. }: Database) {
    let mut writes = Writes::default();
    for table_id in 100..110 {
        add_table(&mut writes, table_id, TableStatus::Playing, &[table_id % 3]);
        add_step(&mut writes, table_id, 1, 0..1);
    }
    writes.tables.get_mut(&TableId(108)).unwrap().listed = false;
    commit(&store, writes).await;
    let ids = async |filter| -> Vec<i64> {
        let listed = store.list_tables(filter).await.unwrap();
        listed.iter().map(|table| table.info.table_id).collect()
    };

    let all = TableFilter {
        status: TableStatus::Playing,
        game: None,
        player_id: None,
        before: (i64::MAX, TableId(0)),
        limit: 3,
    };
    assert_eq!(ids(all).await, [109, 107, 106]);
    assert_eq!(
        ids(TableFilter {
            before: (35, TableId(106)),
            ..all
        })
        .await,
        [105, 104, 103]
    );
    assert_eq!(
        ids(TableFilter {
            game: Some("even"),
            ..all
        })
        .await,
        [106, 104, 102]
    );
    assert_eq!(
        ids(TableFilter {
            status: TableStatus::Waiting,
            ..all
        })
        .await,
        [0; 0]
    );
    let mine = TableFilter {
        player_id: Some(PlayerId(0)),
        ..all
    };
    assert_eq!(ids(mine).await, [108, 105, 102]);
    assert_eq!(
        store.list_tables(mine).await.unwrap()[0].players_to_move,
        [1]
    );
}

async fn a_newer_database_opens_unless_it_says_otherwise(database: Database) {
    database
        .execute("INSERT INTO migrations VALUES (98, 1)")
        .await;
    assert!(Store::open(&database.url).await.is_ok());
    database
        .execute("INSERT INTO migrations VALUES (99, 99)")
        .await;
    let error = Store::open(&database.url).await.err().unwrap();
    assert!(
        error.to_string().contains("run a newer Croupier"),
        "{error}"
    );
}
