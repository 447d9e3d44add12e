//! The slots of a match. A party sits in one team, and all else is left to chance, since in many
//! games a slot has an edge.

use std::{cmp::Reverse, collections::BTreeMap};

use croupier_store::queue::Search;
use rand::{Rng, seq::SliceRandom};

/// Indexes into the queue: friends who have all come, or a player alone.
pub type Party = Vec<usize>;

/// The slots of each team. A table without teams is one.
fn teams(search: &Search) -> Vec<Vec<u32>> {
    let mut teams = BTreeMap::<_, Vec<u32>>::new();
    for slot in 0..search.slot_count {
        let team = search.wishes.teams.get(slot as usize);
        teams.entry(team).or_default().push(slot);
    }
    teams.into_values().collect()
}

/// The slots of each party and then those left over, if all fit. The largest party sits first, in
/// the team with the most room.
fn pack(mut teams: Vec<Vec<u32>>, sizes: &[usize]) -> Option<Vec<u32>> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&party| Reverse(sizes[party]));
    let mut seated = vec![Vec::new(); sizes.len()];
    for party in order {
        let free = teams.iter_mut().max_by_key(|free| free.len())?;
        seated[party] = free.split_off(free.len().checked_sub(sizes[party])?);
    }
    Some([seated, teams].concat().concat())
}

/// Whether parties of these sizes can share a table.
pub fn fit(search: &Search, sizes: &[usize]) -> bool {
    pack(teams(search), sizes).is_some()
}

/// Gives the players of these parties, which must fit, and then their slots followed by the bots'. A
/// game without teams gets no slots here, since its table gives them out.
pub fn draw(search: &Search, parties: &[Party], rng: &mut impl Rng) -> (Vec<usize>, Vec<u32>) {
    let mut players = parties.concat();
    if search.wishes.teams.is_empty() {
        players.shuffle(rng);
        return (players, Vec::new());
    }
    let mut teams = teams(search);
    teams.shuffle(rng);
    teams.iter_mut().for_each(|slots| slots.shuffle(rng));
    let sizes: Vec<usize> = parties.iter().map(Vec::len).collect();
    (players, pack(teams, &sizes).unwrap_or_default())
}
