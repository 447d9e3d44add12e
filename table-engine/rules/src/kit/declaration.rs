use super::{Check, Failure, ensure};
use crate::logic::{Logic, find_stage, stages};
use crate::{FINISHED, UNDO_VERBS, WAITING, key, reserved};

pub(super) fn check(logic: &impl Logic) -> Result<(), Failure> {
    let require = |holds, id: &str, problem: &str| {
        ensure(holds, Check::Declaration, || {
            format!("stage {id} {problem}")
        })
    };
    if let Some(message) = reserved::clash(logic) {
        let check = Check::Declaration;
        return Err(Failure { check, message });
    }
    let mut taken = vec![WAITING, FINISHED];
    for stage in stages(logic) {
        require(!taken.contains(&stage.id), stage.id, "has an id in use")?;
        taken.push(stage.id);
        let mut verbs = Vec::from_iter(UNDO_VERBS.iter().filter(|_| logic.outline().undo));
        for own in [stage.verbs, stage.side_verbs] {
            if let Some(verb) = own
                .iter()
                .find(|own| verbs.iter().any(|v| key::same(v, own)))
            {
                let problem =
                    format!("has the verb {verb} in two of: its moves, side moves and undo");
                return require(false, stage.id, &problem);
            }
            verbs.extend(own);
        }
    }
    for stage in stages(logic) {
        if let Some(id) = stage.next.iter().find(|id| !taken[1..].contains(id)) {
            let problem = format!("may go to {id:?}, but the game has no such stage");
            return require(false, stage.id, &problem);
        }
    }
    let from_start = reachable(logic, logic.stage(0).id);
    for &id in &taken[2..] {
        require(from_start.contains(&id), id, "cannot be reached")?;
        let ends = reachable(logic, id).contains(&FINISHED);
        require(ends, id, "has no way to finish")?;
    }
    for slots in logic.outline().slots {
        let teams: Vec<_> = (0..slots).map(|slot| logic.team(slot, slots)).collect();
        let is_numbered = |team: &Option<usize>| team.is_some_and(|team| team < slots);
        let is_whole = teams.iter().all(is_numbered) || teams.iter().all(Option::is_none);
        ensure(is_whole, Check::Teams, || {
            format!("give each of {slots} slots a team below {slots}, or none of them: {teams:?}")
        })?;
    }
    Ok(())
}

fn reachable(logic: &impl Logic, from: &'static str) -> Vec<&'static str> {
    let (mut found, mut unvisited) = (Vec::new(), vec![from]);
    while let Some(id) = unvisited.pop() {
        if !found.contains(&id) {
            found.push(id);
            let stage = find_stage(logic, id).map(|stage| logic.stage(stage));
            unvisited.extend(stage.iter().flat_map(|stage| stage.next));
        }
    }
    found
}
