use std::process::Command;

/// Every crate that `package` links, as cargo sees it.
fn dependencies(package: &str) -> Vec<String> {
    let output = Command::new(env!("CARGO"))
        .args([
            "tree",
            "--edges",
            "normal",
            "--prefix",
            "none",
            "--package",
            package,
        ])
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let tree = String::from_utf8(output.stdout).unwrap();
    let names = tree.lines().filter_map(|line| line.split(' ').next());
    names.map(String::from).collect()
}

fn impurities(package: &str) -> Vec<&'static str> {
    let linked = dependencies(package);
    let banned = ["tokio", "tonic", "sqlx"].into_iter();
    banned
        .filter(|name| linked.iter().any(|linked| linked == name))
        .collect()
}

#[test]
fn the_pure_crates_depend_on_neither_tokio_nor_tonic_nor_sqlx() {
    for name in ["scenario", "rules", "sandbox", "games", "table"] {
        assert_eq!(impurities(&format!("croupier-{name}")), [""; 0], "{name}");
    }
    assert_eq!(
        impurities("croupier-engine").len(),
        3,
        "the check sees them"
    );
}
