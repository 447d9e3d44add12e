//! Reading and listing tables.

use croupier_proto::{PlayerId, TableId, v1::TableStatus};
use croupier_store::{Span, Store, TableFilter, Writes};

use crate::{
    Database,
    writes::{add_step, add_table, commit},
};

on_both!(
    one_query_reads_each_span_exactly,
    a_corrupt_step_fails_only_its_own_table,
    tables_are_listed_newest_first_in_pages,
    a_waiting_table_is_listed_once_while_its_player_comes_and_goes,
    a_newer_database_opens_unless_it_says_otherwise,
);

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

async fn a_waiting_table_is_listed_once_while_its_player_comes_and_goes(database: Database) {
    let (store, mut writes) = (&database.store, Writes::default());
    for (table_id, players) in [(30, &[1][..]), (60, &[2]), (90, &[])] {
        add_table(&mut writes, table_id, TableStatus::Waiting, players);
    }
    commit(store, writes).await;
    let listed = async || -> Vec<(i64, i64)> {
        let rows = store.list_waiting(None, [(i64::MAX, TableId(0)); 3], 9, 0);
        let rows = rows.await.unwrap().into_iter();
        rows.map(|(part, info)| (part, info.table_id)).collect()
    };
    let attend = async |tables: &[TableId]| store.set_attended(1, tables, 100, 0).await.unwrap();
    let (away, there) = ([(1, 60), (1, 30), (2, 90)], [(0, 30), (1, 60), (2, 90)]);
    assert_eq!(listed().await, away);
    attend(&[TableId(30)]).await;
    assert_eq!(listed().await, there);

    let come_and_go = async {
        for _ in 0..50 {
            attend(&[]).await;
            attend(&[TableId(30)]).await;
        }
    };
    let read = async {
        for _ in 0..200 {
            let page = listed().await;
            assert!(page == away || page == there, "{page:?}");
        }
    };
    tokio::join!(come_and_go, read);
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
