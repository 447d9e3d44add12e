//! Opens a fixture with this release, compares it with its manifest, and plays it out.
//!
//! Its tickets and waiting tables last a century. Its turn clocks ran out long ago, but after an
//! outage each has 30 s, so all that a timeout would change is done first.

use futures_util::future::join_all;

use super::{
    manifest::{Account, Manifest, Table, assert_holds},
    seen,
};
use crate::harness::*;

pub async fn reopen(database: &Database, manifest: &Manifest) {
    let server = serve(database).start().await;
    let people: Vec<Player> = manifest.accounts.iter().map(|a| a.at(&server)).collect();
    let person = |player_id| people.iter().find(|p| p.id == player_id).unwrap();

    for (account, player) in manifest.accounts.iter().zip(&people) {
        assert_holds(&seen::account(player).await, &account.seen, &account.name);
    }
    let public = seen::public(&server.anonymous()).await;
    assert_holds(&public, &manifest.public, "public");
    if let Some(studio) = &manifest.studio {
        let backend = Backend::with_key(&server.url(), &studio.service_key);
        let records = seen::records(&backend, studio.player_id).await;
        assert_holds(&records, &studio.records, "studio");
    }
    for table in &manifest.tables {
        for viewer in &table.viewers {
            let present = seen::present(person(viewer.player_id), table).await;
            assert_holds(&present, &viewer.present, &table.name);
        }
    }

    let before = join_all(people.iter().map(Player::profile)).await;
    let games = manifest.tables.iter().map(|table| finish(&people, table));
    let games: Vec<_> = join_all(games).await.into_iter().flatten().collect();
    for (player, before) in people.iter().zip(&before) {
        assert_settled(player, before, &games).await;
    }

    for table in &manifest.tables {
        for viewer in &table.viewers {
            let count = viewer.past["events"].as_array().unwrap().len();
            let past = seen::past(person(viewer.player_id), table, count).await;
            assert_holds(&past, &viewer.past, &table.name);
        }
    }
    for account in &manifest.accounts {
        assert_signs_in(&server, account).await;
    }
    for ticket in &manifest.dead_tickets {
        let mut outcast = server.anonymous();
        outcast.ticket.clone_from(ticket);
        let answer = outcast.get_player(Default::default()).await;
        refused(answer, "ERROR_AUTHORIZATION");
    }
    let newcomer = server.guest("Newcomer").await;
    assert!(people.iter().all(|player| player.id != newcomer.id));
}

/// Fills the table, wakes its sleepers and plays it out. Gives its info from before and after,
/// unless it was over already.
async fn finish(people: &[Player], table: &Table) -> Option<(TableInfo, TableInfo)> {
    let (table_id, name) = (table.table_id, &table.name);
    let stored = seen::look(&people[0], table, None).await;
    let before = stored.game_info.filter(|info| !info.status().is_over())?;

    let outsiders = people.iter().filter(|p| before.slot_of(p.id).is_none());
    for player in outsiders.take(before.slot_count as usize - before.slots.len()) {
        let request = JoinTableRequest {
            table_id,
            invite_code: table.invite_code.clone(),
            ..Default::default()
        };
        player.join_table(request).await.unwrap();
    }
    let mut players = Vec::new();
    for slot in people[0].info(table_id).await.slots {
        let player = people.iter().find(|p| Some(p.id) == slot.player_id);
        if slot.sleep && !slot.resigned {
            player.unwrap().wake_up(table_id).await.unwrap();
        }
        players.extend(player.cloned());
    }

    for events in play_out(&players, table_id).await {
        assert!((0..).zip(&events).all(|(i, event)| event.event_index == i));
        let new = &events[stored.next_index as usize..];
        assert_eq!(of_type(new, "player_slept").len(), 0, "{name}");
        assert_eq!(new.last().unwrap().event_type, "table_finished", "{name}");
    }
    Some((before, people[0].info(table_id).await))
}

/// Stakes that were put up under the old release are paid out under this one, and ratings go on.
async fn assert_settled(
    player: &Player,
    before: &croupier_proto::v1::Player,
    games: &[(TableInfo, TableInfo)],
) {
    let rated = |ratings: &[Rating]| ratings.iter().map(|r| r.games_played).sum::<u32>();
    let (mut chips, mut games_played) = (before.chips, rated(&before.ratings));
    for (was, is) in games {
        if let Some(slot) = is.slot_of(player.id) {
            chips += is.slots[slot as usize].winnings;
            chips += was.slot_of(player.id).map_or(0, |_| was.stake);
            let has_no_bot = is.slots.iter().all(|slot| slot.player_id.is_some());
            games_played += u32::from(has_no_bot && is.slots.len() > 1);
        }
    }
    let profile = player.profile().await;
    assert_eq!(
        (profile.chips, rated(&profile.ratings)),
        (chips, games_played)
    );
}

async fn assert_signs_in(server: &Process, account: &Account) {
    if let Some(password) = account.password.clone() {
        let request = SignInRequest {
            player_name: account.name.to_uppercase(),
            password,
        };
        let answer = server.anonymous().lobby().sign_in(request).await.unwrap();
        let player = answer.into_inner().session.unwrap().player.unwrap();
        assert_eq!(player.player_id, account.player_id);
    }
}
