//! Engines' heartbeats, and the leases of shards.

use croupier_proto::{EngineId, Epoch, SHARDS, stored::Catalog};

use crate::Database;

on_both!(
    a_lease_changes_hands_once,
    a_shard_remembers_when_it_was_last_served,
    an_engine_that_beats_is_not_removed,
);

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
