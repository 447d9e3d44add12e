use rand::{RngExt, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use serde_json::{Value, json};

use super::*;

fn patch(old: &Value, new: &Value) -> Option<Value> {
    let patch = ViewPatch::new(old.to_string().into(), &new.to_string()).json?;
    assert!(patch == "[]" || patch.len() <= new.to_string().len());
    Some(serde_json::from_str(&patch).unwrap())
}

#[test]
fn a_card_drawn_from_anywhere_in_a_large_deck_is_one_operation() {
    let deck = Vec::from_iter(0..10_000);
    for drawn in [0, 5_000, 9_999] {
        let mut rest = deck.clone();
        rest.remove(drawn);
        let (old, new) = (json!({"a/b~": deck}), json!({"a/b~": rest}));
        let path = format!("/a~1b~0/{drawn}");
        assert_eq!(
            patch(&old, &new),
            Some(json!([{"op": "remove", "path": path}]))
        );
        assert_eq!(
            patch(&new, &old),
            Some(json!([{"op": "add", "path": path, "value": drawn}]))
        );
    }
}

#[test]
fn an_object_is_replaced_to_keep_its_order_or_to_avoid_a_key_that_javascript_refuses() {
    let long = "x".repeat(200);
    let view = |key: &str| json!({"a": long, "words": {"m": long, key: 1}});
    let old = json!({"a": long, "words": {"m": long}});
    let paths =
        ["z", "b", "prototype"].map(|key| patch(&old, &view(key)).unwrap()[0]["path"].take());
    assert_eq!(paths, ["/words/z", "/words", "/words"]);
}

#[test]
fn a_view_that_changes_whole_has_no_patch_and_one_that_stays_has_an_empty_one() {
    let (old, new) = (json!(vec![1; 100]), json!(vec![2; 100]));
    assert_eq!(patch(&old, &new), None);
    assert_eq!(patch(&old, &json!("text")), None);
    assert_eq!(patch(&old, &old), Some(json!([])));
}

const KEYS: [&str; 7] = ["a", "b", "", "0", "~/", "\"é\n", "constructor"];

fn random_value(rng: &mut StdRng, depth: u32) -> Value {
    let size = rng.random_range(0..6);
    match rng.random_range(0..if depth == 0 { 3 } else { 7 }) {
        0 => Value::Null,
        1 => size.into(),
        2 => "long text ".repeat(size * 3).into(),
        3 | 4 => (0..size).map(|_| random_value(rng, depth - 1)).collect(),
        _ => (0..size)
            .map(|_| (*KEYS.choose(rng).unwrap(), random_value(rng, depth - 1)))
            .collect(),
    }
}

fn change(value: &mut Value, rng: &mut StdRng) {
    let (key, kind) = (*KEYS.choose(rng).unwrap(), rng.random_range(0..5));
    match value {
        Value::Array(items) if !items.is_empty() => {
            let index = rng.random_range(0..items.len());
            match kind {
                0 => drop(items.remove(index)),
                1 => items.insert(index, random_value(rng, 1)),
                _ => change(&mut items[index], rng),
            }
        }
        Value::Object(members) if kind == 0 => drop(members.remove(key)),
        Value::Object(members) => change(members.entry(key).or_insert(Value::Null), rng),
        other => *other = random_value(rng, 1),
    }
}

#[test]
fn a_stock_library_gets_the_new_view_from_any_patch() {
    let (mut rng, mut patched) = (StdRng::seed_from_u64(1), 0);
    for _ in 0..2_000 {
        let mut old = random_value(&mut rng, 4);
        let mut new = old.clone();
        for _ in 0..rng.random_range(1..5) {
            change(&mut new, &mut rng);
        }
        if let Some(patch) = patch(&old, &new) {
            let patch: json_patch::Patch = serde_json::from_value(patch).unwrap();
            json_patch::patch(&mut old, &patch).unwrap();
            assert_eq!(old, new);
            patched += 1;
        }
    }
    assert!(patched > 400, "only {patched} had a patch");
}
