use crate::{Table, load, solo};

#[test]
fn nothing_that_a_move_leaves_in_the_module_reaches_a_later_one() {
    // Each pair declares something, and counts the moves that have touched it.
    for (top, count) in [
        ("let n = 0;", "++n"),
        (
            "const next = (() => { let n = 0; return () => ++n })();",
            "next()",
        ),
        ("const seen = new Map();", "seen.set(seen.size, 1).size"),
        ("const list = [];", "list.push('x'.repeat(100000))"),
        ("const bytes = new Uint8Array(1);", "++bytes[0]"),
        (
            "class A { static #n = 0; static next() { return ++A.#n } }",
            "A.next()",
        ),
        (
            "const ids = (function* () { for (let n = 1; ; n++) yield n })();",
            "ids.next().value",
        ),
        (
            "const letter = /./g;",
            "(letter.exec('abcdef'), letter.lastIndex)",
        ),
        ("", "(globalThis.n = (globalThis.n ?? 0) + 1)"),
        ("", "(Array.prototype.n = ([].n ?? 0) + 1)"),
        ("", "(cx.n = (cx.n ?? 0) + 1)"),
        ("", "(cx.endTurn(), Number(delete cx.endTurn))"),
    ] {
        let rules = load(&solo(top, &format!("state.count = {count};")));
        let mut tables = [0, 1].map(|seed| Table::open(&*rules, seed));
        for at in [0, 1, 1, 0, 0] {
            assert_eq!(tables[at].go(), r#"{"count":1}"#, "{top} {count}");
        }
    }
}

#[test]
fn a_view_sees_nothing_of_another_table() {
    let code = solo("let last = 'none';", "state.secret = Math.random();").replace(
        "(state) => state",
        "(state) => { const seen = last; last = state.secret ?? last; return { seen } }",
    );
    let rules = load(&code);
    let [mut one, other] = [0, 1].map(|seed| Table::open(&*rules, seed));
    one.go();
    assert_ne!(one.game.view_json(None), r#"{"seen":"none"}"#);
    assert_eq!(other.game.view_json(None), r#"{"seen":"none"}"#);
}

#[test]
fn a_table_plays_alike_whether_or_not_it_is_saved_between_moves() {
    let shared = "if (state.a) state.a.push(1); else state.a = state.b = [];";
    let rules = load(&solo("", shared));
    let mut table = Table::open(&*rules, 0);
    table.go();
    assert_eq!(table.go(), r#"{"b":[],"a":[1]}"#);
}

#[test]
fn chance_comes_from_the_tables_seed() {
    let draw =
        "state.draws = [Math.random(), cx.random.int(1, 1e9), cx.random.shuffle([1, 2, 3, 4])];";
    let rules = load(&solo("", draw));
    let [first, again, other] = [7, 7, 8].map(|seed| Table::open(&*rules, seed).go());
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn there_are_no_files_network_or_clock() {
    let names =
        "['performance', 'WeakRef', 'fetch', 'require', 'process', 'std', 'os', 'setTimeout']";
    let apply = format!("state.found = {names}.filter((name) => name in globalThis);");
    assert_eq!(
        Table::open(&*load(&solo("", &apply)), 0).go(),
        r#"{"found":[]}"#
    );
}

#[test]
fn a_table_moves_between_threads() {
    let mut table = Table::open(&*load(&solo("", "state.n = (state.n ?? 0) + 1;")), 0);
    table.go();
    assert_eq!(
        std::thread::spawn(move || table.go()).join().unwrap(),
        r#"{"n":2}"#
    );
}

#[test]
fn garbage_does_not_fill_the_heap() {
    let churn = "for (let n = 0; n < 300; n++) { const loop = { bytes: new Uint8Array(1 << 20) }; loop.self = loop }";
    assert_eq!(Table::open(&*load(&solo("", churn)), 0).go(), "{}");
}
