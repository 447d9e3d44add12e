use croupier_games::{Backgammon, Chess, Dice, Hearts, Spades};
use croupier_rules::kit::Kit;

#[test]
fn hearts_passes_the_kit() {
    Kit::<Hearts>::new().playouts(4).check();
}

#[test]
fn backgammon_passes_the_kit() {
    let options = r#"{"target_score": 3}"#;
    Kit::<Backgammon>::new()
        .options(options)
        .playouts(6)
        .check();
}

#[test]
fn dice_passes_the_kit() {
    let options = r#"{"max_rounds": 6}"#;
    Kit::<Dice>::new().options(options).playouts(7).check();
}

#[test]
fn spades_passes_the_kit() {
    let options = r#"{"max_hands": 2}"#;
    Kit::<Spades>::new().options(options).playouts(4).check();
}

#[test]
fn chess_passes_the_kit() {
    Kit::<Chess>::new().playouts(2).check();
}

/// A change to the rules, the events or the simple bot shows up in a transcript's diff.
#[test]
fn the_transcripts_are_fresh() {
    let hearts = Kit::<Hearts>::new().options(r#"{"max_hands": 1}"#);
    let dice = Kit::<Dice>::new().options(r#"{"max_rounds": 3}"#);
    let spades = Kit::<Spades>::new().options(r#"{"max_hands": 1}"#);
    let chess = Kit::<Chess>::new().options(r#"{"position": "4k3/8/8/8/8/8/1P6/R3K3 w Q -"}"#);
    let transcripts = [
        ("spades", spades.transcript(0, 4)),
        ("chess", chess.transcript(0, 2)),
        ("hearts", hearts.transcript(0, 4)),
        ("backgammon", Kit::<Backgammon>::new().transcript(0, 2)),
        ("dice", dice.transcript(0, 3)),
    ];
    for (game, transcript) in transcripts {
        let path = format!(
            "{}/tests/games/transcripts/{game}.txt",
            env!("CARGO_MANIFEST_DIR")
        );
        if std::env::var_os("CROUPIER_BLESS").is_some() {
            std::fs::write(&path, &transcript).unwrap();
        }
        let is_fresh = std::fs::read_to_string(&path).unwrap() == transcript;
        assert!(is_fresh, "{path} is stale: run with CROUPIER_BLESS=1");
    }
}
