use super::*;

/// Two engines, of which each serves the shard with its own index.
fn two_engines() -> (Router, [LinkId; 2]) {
    let mut router = Router::default();
    let links = [vec![1, 0], vec![0, 1]].map(|epochs| {
        let link = router.add_link();
        router.set_epochs(link, Some(epochs), 0);
        link
    });
    (router, links)
}

fn refusal(router: &mut Router, engine: i64, now: Millis) -> Option<Refusal> {
    let call = Call {
        table_id: engine,
        ..Call::default()
    };
    router.submit(call, now).err()
}

fn answer_newest(router: &mut Router, link: LinkId, now: Millis) {
    let (&call_id, _) = router
        .calls
        .iter()
        .rfind(|(_, call)| call.call.table_id == 0)
        .unwrap();
    let answer = Some(Answer::TableId(1));
    router.answer(link, vec![Reply { call_id, answer }], now);
}

#[test]
fn an_engine_that_answers_nothing_cannot_fill_the_lobby() {
    let (mut router, late) = (two_engines().0, 2 * SLOW_ANSWER);
    for _ in 0..SHORT_QUEUE {
        assert_eq!(refusal(&mut router, 0, 0), None);
    }
    router.tend(true, late);
    assert!(refusal(&mut router, 0, late).unwrap().is_overloaded());

    let look = || Call {
        request: Some(Request::Look(Default::default())),
        ..Call::default()
    };
    let taken = (0..MAX_PENDING_CALLS).filter(|_| router.submit(look(), late).is_ok());
    assert_eq!(taken.count(), SHORT_QUEUE);
}

#[test]
fn only_an_engine_that_is_both_slow_and_far_behind_gets_no_more_calls() {
    let ((mut router, [slow, _]), late) = (two_engines(), 2 * SLOW_ANSWER);
    for _ in 0..SHORT_QUEUE + 1 {
        assert_eq!(refusal(&mut router, 0, 0), None);
    }
    answer_newest(&mut router, slow, late);
    assert!(refusal(&mut router, 0, late).unwrap().is_overloaded());
    assert_eq!(refusal(&mut router, 1, late), None);

    answer_newest(&mut router, slow, late);
    assert_eq!(refusal(&mut router, 0, late), None, "there is room for one");
    assert!(refusal(&mut router, 0, late).is_some());
    assert_eq!(
        refusal(&mut router, 0, late + SHED_FOR),
        None,
        "the crowd has gone"
    );
}

#[test]
fn calls_that_wait_for_a_killed_engine_hold_up_no_other() {
    let (mut router, [killed, _]) = two_engines();
    router.set_epochs(killed, None, 0);
    let held = (0..2 * MAX_PENDING_CALLS).filter(|_| refusal(&mut router, 0, 0).is_none());
    assert_eq!(held.count(), MAX_PENDING_CALLS);
    assert_eq!(refusal(&mut router, 1, 0), None);

    router.tend(true, CALL_DEADLINE);
    assert_eq!(router.waiting, ByShard::default());
}

#[test]
fn a_route_goes_back_to_a_lower_epoch_only_when_no_stale_engine_can_be_left() {
    let (mut router, [stale, successor]) = two_engines();
    assert_eq!(
        router.set_epochs(successor, Some(vec![2, 1]), 0),
        ShardSet(1)
    );
    assert!(router.set_epochs(successor, Some(vec![0, 1]), 0).is_empty());
    assert!(router.set_epochs(stale, Some(vec![1]), 0).is_empty());
    assert!(
        router
            .tend(true, REFUSE_LOWER_EPOCHS_FOR - 1)
            .rerouted
            .is_empty()
    );
    assert_eq!(
        router.tend(true, REFUSE_LOWER_EPOCHS_FOR).rerouted,
        ShardSet(1)
    );
}
