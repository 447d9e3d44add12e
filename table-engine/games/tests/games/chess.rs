use croupier_games::chess::Options;
use croupier_games::{Chess, catalog};
use croupier_rules::prelude::*;
use croupier_rules::{Match, Position};
use serde_json::{Value, json};

use crate::support::*;

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

pub fn at(fen: &str) -> Position<Chess> {
    let position = Some(fen.parse().unwrap());
    let state = Chess::new(Options { position }, 2, &mut rng(0));
    Position::start(state, 2, &mut rng(0), &mut Vec::new())
}

/// Makes moves that are written as `e2e4` or `a7a8q`.
#[track_caller]
fn moves(game: &mut dyn Match, moves: &str) {
    for text in moves.split(' ') {
        let slot = game.awaits().and_then(Awaits::turn).expect("it has ended");
        let keys = format!("move {} {} {}", &text[..2], &text[2..4], &text[4..]);
        play(game, slot, &keys);
    }
}

fn ending(fen: &str, line: &str) -> Value {
    let game = &mut at(fen);
    moves(game, line);
    let ending = view(game, None)["ending"].clone();
    assert_eq!(game.awaits().is_none(), !ending.is_null());
    ending["cause"].clone()
}

/// How many lines of `depth` moves there are, as a client would list and play them.
fn perft(game: &Position<Chess>, depth: u32) -> usize {
    let Some(slot) = game.awaits().and_then(Awaits::turn) else {
        return 0;
    };
    let legal = game.list_moves(slot, 1000).unwrap().moves;
    if depth == 1 {
        return legal.len();
    }
    let lines = legal.iter().map(|keys| {
        let mut next = game.clone();
        next.play(slot, keys, &mut rng(0), &mut Vec::new()).unwrap();
        perft(&next, depth - 1)
    });
    lines.sum()
}

/// The usual test positions, which between them hold every special move.
#[test]
#[rustfmt::skip]
fn the_legal_moves_match_the_known_perft_counts() {
    for (fen, depth, count) in [
        (START, 3, 8_902),
        ("r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -", 2, 2_039),
        ("8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - -", 3, 2_812),
        ("r3k2r/Pppp1ppp/1b3nbN/nP6/BBP1P3/q4N2/Pp1P2PP/R2Q1RK1 w kq -", 3, 9_467),
        ("rnbq1k1r/pp1Pbppp/2p5/8/2B5/8/PPP1NnPP/RNBQK2R w KQ - 1 8", 2, 1_486),
    ] {
        assert_eq!(perft(&at(fen), depth), count, "{fen}");
    }
}

#[test]
fn a_mate_wins_and_the_view_has_the_game_as_pgn() {
    let game = &mut at(START);
    moves(game, "f2f3 e7e5 g2g4");
    assert_eq!(view(game, None)["pgn"], "1. f3 e5 2. g4 *");
    let events = play(game, 1, "move D8 H4");
    assert_eq!(types(&events), ["piece_moved", "game_ended"]);
    assert_eq!(view(game, None)["pgn"], "1. f3 e5 2. g4 Qh4# 0-1");
    assert_eq!(game.places(&[]), [2, 1]);
}

#[test]
fn castling_is_the_kings_two_steps_and_a_promotion_names_its_piece() {
    let fen = "r3k2r/1P6/8/8/8/8/8/R3K2R b KQkq - 0 9";
    let game = &mut at(fen);
    assert_eq!(rule(game, 1, "move e8 h8"), "cannot_go_there");
    assert_eq!(rule(game, 1, "move e8 c8"), "cannot_castle");
    moves(game, "e8g8 e1c1 g8g7");
    assert_eq!(rule(game, 0, "move b7 a8"), "incomplete_move");
    assert_eq!(rule(game, 0, "move b7 a8 k"), "not_on_offer");
    moves(game, "b7a8n");
    let view = view(game, None);
    assert_eq!(view["fen"], "N4r2/6k1/8/8/8/8/8/2KR3R b - - 0 11");
    let tags = format!("[SetUp \"1\"]\n[FEN \"{fen}\"]\n\n");
    assert_eq!(view["pgn"], tags + "9... O-O 10. O-O-O Kg7 11. bxa8=N *");
}

#[test]
fn each_illegal_move_is_refused_with_its_rule() {
    let game = &mut at("4r1k1/8/8/8/8/p7/P3N3/4K3 w - -");
    assert_eq!(rule(game, 0, "move e8 e7"), "no_piece_there");
    assert_eq!(rule(game, 0, "move a2 a3"), "piece_cannot_move");
    assert_eq!(rule(game, 0, "move e2 c3"), "king_exposed");
    assert_eq!(rule(game, 0, "move e1 e3"), "cannot_go_there");
    assert_eq!(rule(game, 0, "move e9 e3"), "not_on_offer");
    let game = &mut at("4r1k1/8/8/8/8/8/P7/4K3 w - -");
    assert_eq!(rule(game, 0, "move a2 a3"), "king_in_check");
    assert_eq!(rule(game, 0, "move e1 e2"), "king_in_check");
}

#[test]
fn the_third_time_that_a_position_stands_is_a_draw() {
    let round = "g1f3 g8f6 f3g1 f6g8";
    assert_eq!(
        ending(START, &format!("{round} {}", &round[..14])),
        Value::Null
    );
    assert_eq!(ending(START, &format!("{round} {round}")), "repetition");
}

#[test]
fn a_right_to_castle_or_to_take_en_passant_makes_a_position_different() {
    let rooks = "a1b1 e8d8 b1a1 d8e8 a1b1 e8d8 b1a1 d8e8";
    assert_eq!(ending("4k3/8/8/8/8/8/8/R3K3 w - -", rooks), "repetition");
    assert_eq!(ending("4k3/8/8/8/8/8/8/R3K3 w Q -", rooks), Value::Null);

    let kings = "e2e4 d8c8 d1c1 c8d8 c1d1 d8c8 d1c1 c8d8 c1d1";
    assert_eq!(ending("3k4/8/8/8/3p4/8/4P3/3K4 w - -", kings), Value::Null);
    // A pinned pawn has no such right, and neither has a bishop.
    assert_eq!(
        ending("3k4/8/8/8/3p4/8/3RP3/3K4 w - -", kings),
        "repetition"
    );
    assert_eq!(ending("3k4/8/8/8/3b4/8/4P3/3K4 w - -", kings), "repetition");
}

#[test]
fn fifty_quiet_moves_are_a_draw_unless_the_last_one_mates() {
    let fen = |plies: u32| format!("6k1/8/6K1/8/8/8/7P/R7 w - - {plies} 80");
    assert_eq!(ending(&fen(98), "a1a2"), Value::Null);
    assert_eq!(ending(&fen(99), "a1a2"), "fifty_moves");
    assert_eq!(ending(&fen(99), "h2h3"), Value::Null);
    assert_eq!(ending(&fen(99), "a1a8"), "checkmate");
}

#[test]
fn stalemate_and_too_little_material_are_draws() {
    assert_eq!(ending("7k/8/8/6Q1/8/8/8/K7 w - -", "g5g6"), "stalemate");
    let dead = json!("insufficient_material");
    for (others, expected) in [
        ("8", &dead),
        ("2N5", &dead),
        ("2B1b3", &dead),
        ("2B2b2", &Value::Null),
        ("2NN4", &Value::Null),
        ("2Nn4", &Value::Null),
        ("2P5", &Value::Null),
    ] {
        let fen = format!("7k/8/8/{others}/8/8/r7/K7 w - -");
        assert_eq!(&ending(&fen, "a1a2"), expected, "{fen}");
    }
}

#[test]
fn a_flag_that_falls_draws_only_if_the_rival_cannot_mate() {
    for (others, draws) in [
        ("2Q5", [true, false]),
        ("2Qn4", [true, false]),
        ("2Rn4", [false, false]),
        ("2Rb4", [true, false]),
        ("2Pb4", [false, false]),
    ] {
        let game = at(&format!("k7/8/8/{others}/8/8/8/4K3 w - -"));
        let found = [0, 1].map(|slot| game.game().draws_on_timeout(slot));
        assert_eq!(found, draws, "{others}");
    }
}

#[test]
fn an_offer_of_a_draw_stands_until_the_rival_answers_or_moves() {
    let game = &mut at(START);
    assert_eq!(rule(game, 1, "accept_draw"), "no_draw_offered");
    play(game, 0, "offer_draw");
    assert_eq!(rule(game, 0, "accept_draw"), "no_draw_offered");
    assert_eq!(rule(game, 0, "offer_draw"), "draw_already_offered");
    moves(game, "e2e4");
    assert_eq!(view(game, None)["draw_offer"], 0);
    moves(game, "e7e5");
    assert_eq!(rule(game, 1, "accept_draw"), "no_draw_offered");

    for _ in 0..3 {
        play(game, 1, "offer_draw");
        assert_eq!(types(&play(game, 0, "decline_draw")), ["draw_declined"]);
    }
    assert_eq!(rule(game, 1, "offer_draw"), "too_many_offers");
    moves(game, "d2d4 d7d5");
    play(game, 1, "offer_draw");
    play(game, 0, "accept_draw");
    assert_eq!(game.places(&[]), [1, 1]);
    assert_eq!(view(game, None)["pgn"], "1. e4 e5 2. d4 d5 1/2-1/2");
}

#[test]
fn a_position_that_cannot_be_played_is_refused_with_the_cause() {
    let chess = catalog().get("chess").unwrap();
    let check = |fen: &str| chess.check_options(&json!({"position": fen}).to_string(), 2);
    assert!(check(" 4k3/8/8/8/8/8/8/R3K3  w\tQ - \r\n").is_ok());
    for (fen, cause) in [
        ("", "eight ranks"),
        ("4k3/R3K3 w - - 0 1", "eight ranks"),
        ("8/8/8/8/8/8/8/R3K3 w - - 0 1", "board is invalid"),
        ("8/8/8/8/8/8/4k3/R3K3 w - - 0 1", "next to each other"),
        ("4k3/8/8/8/8/8/8/R2K4 w Q - 0 1", "e-file"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1", "over already"),
    ] {
        let bad = check(fen).unwrap_err();
        assert_eq!(bad.option, "position");
        assert!(bad.message.contains(cause), "{bad}");
    }
}
