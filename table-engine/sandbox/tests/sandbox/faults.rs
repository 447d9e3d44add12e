use croupier_sandbox::{Cause, Fault, Mode, Module, Source};

use crate::{Table, load, load_in, solo};

fn fault_of(code: &str) -> Fault {
    let rules = load_in(code, Mode::Strict).unwrap().rules();
    Fault::catch(|| Table::open(&*rules, 0).go()).unwrap_err()
}

#[test]
fn a_state_that_json_would_change_is_refused_by_its_place() {
    for (value, problem) in [
        ("new Map()", " is an instance of Map"),
        ("new (class Deck {})()", " is an instance of Deck"),
        ("undefined", " is undefined"),
        ("[1, , 3]", "[1] is undefined"),
        ("{ cost: 0 / 0 }", ".cost is NaN"),
        ("[-Infinity]", "[0] is Infinity"),
        ("1n", " is a BigInt"),
        ("() => 1", " is a function"),
        ("Symbol()", " is a symbol"),
        ("{ [Symbol()]: 1 }", " is an object with a symbol for a key"),
        (
            "Object.assign([1], { '-1': 2 })",
            " is an array with the property \"-1\"",
        ),
        ("new Proxy({}, {})", " is a proxy"),
        ("Promise.resolve()", " is an instance of Promise"),
    ] {
        let fault = fault_of(&solo(
            "",
            &format!("state.piles = [0, {{ top: {value} }}];"),
        ));
        let wanted = format!("state.piles[1].top{problem}, which JSON cannot hold");
        assert_eq!(
            (fault.summary, fault.places),
            (wanted, vec!["bundle.js:4".into()])
        );
    }
    let summary = |apply| fault_of(&solo("", apply)).summary;
    assert!(summary("state.me = state;").contains("a part of itself"));
    assert!(
        summary("state.a = 1; for (let n = 0; n < 40; n++) state.a = [state.a, state.a];")
            .contains("2 MiB")
    );
}

#[test]
fn any_text_and_number_comes_back_as_it_was() {
    let values =
        r#"['"\\\n\0', 'ü한😀', '😀'[0], -0, 0.1, 1e300, 2 ** 53, { ['__proto__']: 1 }.__proto__]"#;
    let apply = format!(
        "state.same = state.values?.every((it, at) => Object.is(it, {values}[at])) ?? null; state.values = {values};"
    );
    let mut table = Table::open(&*load(&solo("", &apply)), 0);
    table.go();
    assert!(table.go().starts_with(r#"{"same":true,"#));
}

#[test]
fn each_runaway_ends_as_a_fault_with_its_line() {
    for (apply, cause) in [
        ("for (;;) {}", Cause::Cpu),
        ("for (;;) try { for (;;) {} } catch {}", Cause::Cpu),
        (
            "const down = () => down() + 1; down();",
            Cause::StackOverflow,
        ),
        (
            "const all = []; for (;;) all.push(new Uint8Array(1 << 16));",
            Cause::Memory,
        ),
        ("new Uint8Array(1 << 30);", Cause::Memory),
        ("null.card;", Cause::Exception),
        ("throw 'up';", Cause::Exception),
        ("Date.now();", Cause::Exception),
        ("new Date();", Cause::Exception),
        ("return 'elsewhere';", Cause::Exception),
        ("cx.emit(0, 'said', {});", Cause::Exception),
        ("cx.emit(64, 'far', {});", Cause::Exception),
        ("for (;;) cx.emit(0, 'again');", Cause::Exception),
    ] {
        let fault = fault_of(&solo("", apply));
        assert_eq!(
            (fault.cause, &*fault.places[0]),
            (cause, "bundle.js:4"),
            "{apply}: {fault}"
        );
    }
}

#[test]
fn a_package_may_read_the_clock_only_while_it_loads() {
    let top = "const now = Date.now, start = now();";
    let mut table = Table::open(&*load(&solo(top, "state.start = start;")), 0);
    assert_eq!(table.go(), r#"{"start":0}"#);
    assert!(fault_of(&solo(top, "now();")).summary.contains("no clock"));
}

#[test]
fn a_fault_spoils_no_other_table() {
    let rules = load(&solo(
        "",
        "if (state.n) throw new Error('hand: QS'); state.n = 1;",
    ));
    let [mut failing, mut other] = [0, 1].map(|seed| Table::open(&*rules, seed));
    failing.go();
    let fault = Fault::catch(|| failing.go()).unwrap_err();
    assert_eq!(
        (&*fault.summary, fault.message.as_deref()),
        ("Error", Some("hand: QS"))
    );
    assert_eq!(other.go(), r#"{"n":1}"#);
}

#[test]
fn a_game_that_catches_a_fault_of_the_servers_does_not_pass_it_on_to_another_table() {
    let build =
        "build(view, ask) { try { if (view.n) ask.pick('x'.repeat(65), [1]) } catch {} }, apply(";
    let rules = load(&solo("", "state.n = 1;").replace("apply(", build));
    let [mut failing, mut other] = [0, 1].map(|seed| Table::open(&*rules, seed));
    let fault = Fault::catch(|| (failing.go(), failing.go())).unwrap_err();
    assert!(fault.summary.contains("as a name"), "{fault}");
    assert_eq!(other.go(), r#"{"n":1}"#);
}

#[test]
fn a_fault_names_the_typescript_file_and_line() {
    // Line 1 of the bundle is line 17 of the second source from its 15th column, and line 2 is line 1 of the first.
    let source_map = r#"{"sources":["rules.ts","deck.ts"],"mappings":"AAAA,cCgBA;ADhBA"}"#;
    let code = "const a = 1;  function deal() { null.card }\ndeal();";
    let fault = Module::load(Source { code, source_map }, Mode::Fast)
        .err()
        .unwrap();
    assert_eq!(fault.places, ["deck.ts:17", "rules.ts:1"]);
}

#[test]
fn in_tests_only_a_move_can_change_the_state() {
    let code = solo("", "state.hand = [2, 1];")
        .replace("(state) => state", "(state) => state.hand?.sort()");
    let fault = fault_of(&code);
    assert_eq!(fault.places, ["bundle.js:2"]);
    assert!(fault.to_string().contains("work on a copy"), "{fault}");
}

#[test]
fn an_event_with_its_slot_left_out_is_told_the_order_of_the_arguments() {
    let fault = fault_of(&solo("", "cx.emit('sold', {});"));
    assert!(
        fault.summary.contains("cx.emit(slot, type, data)"),
        "{fault}"
    );
}

#[test]
fn a_module_that_is_no_game_is_refused_with_the_cause() {
    let game = solo("", "");
    for (code, cause) in [
        ("export default {".to_owned(), "SyntaxError"),
        (
            "export const game = {};".into(),
            "default export must be an object",
        ),
        ("import fs from 'fs'; export default fs;".into(), "fs"),
        ("await new Promise(() => {});".into(), "cannot `await`"),
        ("for (;;) {}".into(), "too long"),
        (solo("Math.random();", ""), "chance works only"),
        (game.replace("score:", "scores:"), "can have no `scores`"),
        (
            game.replace("awaits: () => 0", "awaits: 0"),
            "the stage only needs `awaits`",
        ),
        (game.replace("'solo'", "'Solo Game'"), "`name`"),
        (game.replace("slots: 1", "slots: [3, 2]"), "`slots`"),
        (
            game.replace("slots: 1", "slots: 1, onTimeout: 'lose'"),
            "`onTimeout`",
        ),
        (
            game.replace("slots: 1", "slots: 1, options: { size: { min: 1 } }"),
            "the option size",
        ),
    ] {
        let fault = load_in(&code, Mode::Fast).err().unwrap().to_string();
        assert!(fault.contains(cause), "{cause}: {fault}");
    }
}
