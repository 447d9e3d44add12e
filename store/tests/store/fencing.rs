//! Commits that a stale owner or a restarted server must not take.

use croupier_proto::{
    ByShard, EngineId, Epoch, PlayerId, ShardSet, TableId, stored::Outcome, v1::TableStatus,
};
use croupier_store::{AchievementRow, Committer, Fence, Staked, Transfer, Writes};

use crate::{
    Database,
    writes::{add_step, add_table, commit, first_epochs},
};

on_both!(
    nothing_is_written_to_a_server_that_has_started_since,
    a_lone_step_is_fenced_as_a_batch_is,
    a_stale_epoch_writes_nothing_and_spares_other_shards,
);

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
