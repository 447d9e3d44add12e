//! Who should own each shard. Every engine works it out alike, from the same rows.

use croupier_proto::{
    ByShard, EngineId, Shard, ShardSet,
    stored::{Catalog, CatalogGame},
};

/// An engine that is neither leaving nor out of the lobbies' reach.
#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub engine_id: EngineId,
    /// Lobbies have had time to link to it.
    pub is_known: bool,
    pub catalog: &'a Catalog,
}

pub type Owners = ByShard<Option<EngineId>>;

/// Evens out the shards with the fewest moves. A shard that nobody can take gets no owner.
///
/// The `stranded` shards have tables that their owner cannot run. They go to an abler engine.
pub fn plan(owners: Owners, members: &[Member], stranded: ShardSet) -> Owners {
    let able = not_behind(not_behind(members.to_vec(), has_older), lacks);
    let is_among = |all: &[Member], owner| all.iter().any(|member| member.engine_id == owner);
    let takers = prefer(able.clone(), |member| member.is_known);
    // Nothing is taken from a working owner for an engine that the lobbies may not have found.
    let may_move = takers.iter().all(|member| member.is_known);

    let mut plan = ByShard::from_fn(|shard| match may_move && stranded.contains(shard) {
        true => owners[shard].filter(|&owner| is_among(&able, owner)),
        false => owners[shard].filter(|&owner| is_among(members, owner)),
    });
    loop {
        let load = |member: &Member| {
            let id = member.engine_id;
            (plan.select(|&owner| owner == Some(id)).len(), id)
        };
        let Some((least, taker)) = takers.iter().map(load).min() else {
            return plan;
        };
        let giver = members.iter().map(load).max();
        let giver = giver.filter(|&(most, _)| may_move && most > least + 1);
        let first_of = |owner| Shard::all().find(|&shard| plan[shard] == owner);
        match first_of(None).or_else(|| first_of(Some(giver?.1))) {
            Some(shard) => plan[shard] = Some(taker),
            None => return plan,
        }
    }
}

/// The members that are not behind any other, or all if each is. One that is behind could not run
/// every table that the others have stored.
fn not_behind(members: Vec<Member>, is_behind: fn(&Catalog, &CatalogGame) -> bool) -> Vec<Member> {
    let games: Vec<_> = members.iter().flat_map(|one| &one.catalog.games).collect();
    prefer(members, |one| {
        !games.iter().any(|game| is_behind(one.catalog, game))
    })
}

/// Those that pass the test, or all if none does.
fn prefer<T>(mut all: Vec<T>, test: impl Fn(&T) -> bool) -> Vec<T> {
    if all.iter().any(&test) {
        all.retain(test);
    }
    all
}

fn lacks(catalog: &Catalog, game: &CatalogGame) -> bool {
    catalog.games.iter().all(|own| own.game != game.game)
}

fn has_older(catalog: &Catalog, game: &CatalogGame) -> bool {
    let mut same = catalog.games.iter().filter(|own| own.game == game.game);
    same.any(|own| own.state_version < game.state_version)
}

#[cfg(test)]
mod tests {
    use super::*;

    const NONE: ShardSet = ShardSet(0);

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
            engine_id: EngineId(engine_id),
            is_known: true,
            catalog,
        }
    }

    fn dealt_among(engines: usize) -> Owners {
        ByShard::from_fn(|shard| Some(EngineId((shard.index() % engines + 1) as i64)))
    }

    /// Applies the plan, and gives how many shards moved and how many each member has.
    fn settle(owners: &mut Owners, members: &[Member], stranded: ShardSet) -> (usize, Vec<usize>) {
        let next = plan(*owners, members, stranded);
        let moved = Shard::all().filter(|&s| next[s] != owners[s]).count();
        *owners = next;
        let load = |member: &Member| next.select(|&id| id == Some(member.engine_id)).len();
        (moved, members.iter().map(load).collect())
    }

    #[test]
    fn only_the_shards_of_an_engine_that_comes_or_goes_move() {
        let catalog = catalog(1);
        let members = [1, 2, 3, 4].map(|id| member(id, &catalog));
        let owners = &mut Owners::default();
        assert_eq!(settle(owners, &members[..3], NONE), (64, vec![22, 21, 21]));
        assert_eq!(settle(owners, &members[..3], NONE), (0, vec![22, 21, 21]));
        assert_eq!(settle(owners, &members, NONE), (16, vec![16; 4]));
        assert_eq!(settle(owners, &members[2..], NONE), (32, vec![32; 2]));
        assert_eq!(plan(*owners, &[], NONE), Owners::default());
    }

    #[test]
    fn an_engine_that_lobbies_do_not_know_takes_shards_only_if_alone() {
        let (old, new) = (catalog(1), catalog(2));
        for catalog in [&old, &new] {
            let newcomer = Member {
                is_known: false,
                ..member(2, catalog)
            };
            let (members, owners) = ([member(1, &old), newcomer], &mut dealt_among(1));
            assert_eq!(settle(owners, &members, NONE), (0, vec![64, 0]));
            assert_eq!(settle(owners, &members[1..], NONE), (64, vec![64]));
        }
    }

    #[test]
    fn no_shard_goes_to_an_engine_that_lacks_a_game_or_has_an_older_state_version() {
        let new = catalog(2);
        for old in [catalog(1), Catalog::default()] {
            let members = [member(1, &old), member(3, &new)];
            assert_eq!(
                settle(&mut dealt_among(4), &members, NONE),
                (32, vec![16, 48])
            );
        }
    }

    #[test]
    fn a_shard_whose_owner_cannot_run_a_table_moves_only_to_an_abler_engine() {
        let (old, new, stranded) = (Catalog::default(), catalog(1), ShardSet(0b101));
        for (other, shares) in [(&old, vec![32, 32]), (&new, vec![30, 34])] {
            let members = [member(1, &old), member(2, other)];
            assert_eq!(settle(&mut dealt_among(2), &members, stranded).1, shares);
        }
    }
}
