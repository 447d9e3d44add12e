//! Who should own each shard. Every engine works it out alike, from the same rows.

use croupier_proto::stored::Catalog;

/// An engine that is neither leaving nor out of the lobbies' reach.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub engine_id: i64,
    /// Lobbies have had time to link to it.
    pub known: bool,
    pub catalog: &'a Catalog,
}

/// Evens out the shards with the fewest moves. `None` where nobody can take one.
pub fn plan(owners: &[i64], members: &[Member]) -> Vec<Option<i64>> {
    // An engine that is behind could not read what the others have stored.
    let current = prefer(members.iter().collect(), |member| {
        !members
            .iter()
            .any(|other| is_behind(member.catalog, other.catalog))
    });
    let takers = prefer(current, |member| member.known);

    let stays = |owner: &i64| members.iter().any(|member| member.engine_id == *owner);
    let mut plan: Vec<_> = owners
        .iter()
        .map(|&owner| Some(owner).filter(stays))
        .collect();
    loop {
        let load = |member: &Member| {
            let id = member.engine_id;
            (plan.iter().filter(|&&owner| owner == Some(id)).count(), id)
        };
        let Some((least, taker)) = takers.iter().copied().map(load).min() else {
            return plan;
        };
        let giver = members
            .iter()
            .map(load)
            .max()
            .filter(|&(most, _)| most > least + 1);
        let position = |owner| plan.iter().position(|&planned| planned == owner);
        match position(None).or_else(|| position(Some(giver?.1))) {
            Some(shard) => plan[shard] = Some(taker),
            None => return plan,
        }
    }
}

/// Those that pass the test, or all if none does.
fn prefer<T>(mut all: Vec<T>, test: impl Fn(&T) -> bool) -> Vec<T> {
    if all.iter().any(&test) {
        all.retain(test);
    }
    all
}

fn is_behind(catalog: &Catalog, other: &Catalog) -> bool {
    catalog.games.iter().any(|game| {
        let mut same = other.games.iter().filter(|theirs| theirs.game == game.game);
        same.any(|theirs| theirs.state_version > game.state_version)
    })
}

#[cfg(test)]
mod tests {
    use croupier_proto::{SHARDS, stored::CatalogGame};

    use super::*;

    fn catalog(state_version: u32) -> Catalog {
        Catalog {
            games: vec![CatalogGame {
                state_version,
                ..CatalogGame::default()
            }],
        }
    }

    fn member(engine_id: i64, catalog: &Catalog) -> Member<'_> {
        Member {
            engine_id,
            known: true,
            catalog,
        }
    }

    /// Applies the plan, and gives how many shards moved and how many each member has.
    fn settle(owners: &mut Vec<i64>, members: &[Member]) -> (usize, Vec<usize>) {
        let next: Vec<i64> = plan(owners, members)
            .into_iter()
            .map(Option::unwrap)
            .collect();
        let moved = next
            .iter()
            .zip(&*owners)
            .filter(|(new, old)| new != old)
            .count();
        *owners = next;
        let load = |member: &Member| owners.iter().filter(|&&id| id == member.engine_id).count();
        (moved, members.iter().map(load).collect())
    }

    #[test]
    fn only_the_shards_of_an_engine_that_comes_or_goes_move() {
        let catalog = catalog(1);
        let members = [1, 2, 3, 4].map(|id| member(id, &catalog));
        let mut owners = vec![0; SHARDS];
        assert_eq!(settle(&mut owners, &members[..3]), (64, vec![22, 21, 21]));
        assert_eq!(settle(&mut owners, &members[..3]), (0, vec![22, 21, 21]));
        assert_eq!(settle(&mut owners, &members), (16, vec![16; 4]));
        assert_eq!(settle(&mut owners, &members[2..]), (32, vec![32; 2]));
        assert_eq!(plan(&owners, &[]), [None; SHARDS]);
    }

    #[test]
    fn an_engine_that_lobbies_do_not_know_takes_shards_only_if_alone() {
        let catalog = catalog(1);
        let members = [
            member(1, &catalog),
            Member {
                known: false,
                ..member(2, &catalog)
            },
        ];
        let mut owners = vec![1; SHARDS];
        assert_eq!(settle(&mut owners, &members), (0, vec![64, 0]));
        assert_eq!(settle(&mut owners, &members[1..]), (64, vec![64]));
    }

    #[test]
    fn no_shard_goes_to_an_engine_with_an_older_state_version() {
        let (old, new) = (catalog(1), catalog(2));
        let mut owners: Vec<i64> = (0..SHARDS as i64).map(|shard| shard % 4 + 1).collect();
        let members = [member(1, &old), member(3, &new)];
        assert_eq!(settle(&mut owners, &members), (32, vec![16, 48]));
    }
}
