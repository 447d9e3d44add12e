"""Chess, judged by programs that share no code with it: python-chess and Stockfish."""

import io
import os
import random
from collections import Counter

import chess
import chess.engine
import chess.pgn
import pytest

from chess_table import Player, Table
from programs import until

# Each leads quickly to what random play from the start would seldom reach.
POSITIONS = [
    chess.STARTING_FEN,
    "r3k2r/1P1p1p2/8/2P1P3/3p1p2/8/1pP1P3/R3K2R w KQkq - 0 1",
    "4k3/8/8/8/8/8/1N1N4/N3K3 b - - 96 60",
    "4k3/8/8/8/3pP3/8/8/4K3 b - e3 0 1",
    "7k/8/6K1/8/8/8/8/1Q4Q1 w - - 0 1",
    "k7/2K5/8/8/8/8/8/5R2 b - - 0 1",
    "4k3/8/2n5/3b4/3B4/8/8/4K3 w - - 0 1",
]
ROUNDS = int(os.environ.get("CROUPIER_TEST_ROUNDS", "1"))


def cause_of_end(board: chess.Board) -> str | None:
    causes = {
        "checkmate": board.is_checkmate(),
        "stalemate": board.is_stalemate(),
        "insufficient_material": board.is_insufficient_material(),
        "fifty_moves": board.halfmove_clock >= 100,
        "repetition": board.is_repetition(3),
    }
    return next((cause for cause, holds in causes.items() if holds), None)


def features(board: chess.Board, move: chess.Move) -> set[str]:
    """The special rules that a move calls on."""
    found = {
        "castling": board.is_castling(move),
        "en_passant": board.is_en_passant(move),
        "promotion": move.promotion is not None,
    }
    board.push(move)
    found[cause_of_end(board) or ""] = True
    board.pop()
    return {name for name, holds in found.items() if name and holds}


def choose(board: chess.Board, rng: random.Random, seen: Counter[str]) -> chess.Move:
    """A random move, which leans to rules that have seldom been met, and at times goes back."""
    moves = sorted(board.legal_moves, key=chess.Move.uci)
    rarest = min(seen[cause] for cause in ("checkmate", "stalemate", "repetition", "fifty_moves"))
    rare = [move for move in moves if any(seen[name] <= rarest for name in features(board, move))]
    earlier = board.move_stack[-2:-1]
    back = [move for move in moves for it in earlier if move == chess.Move(it.to_square, it.from_square)]
    return rng.choice(rare or (back if back and rng.random() < 0.3 else moves))


def assert_recorded(table: Table, board: chess.Board) -> None:
    """The table has ended as `board` has, and its PGN holds the same game."""
    view = table.view()
    assert view["ending"]["cause"] == cause_of_end(board)
    result = board.result() if board.is_checkmate() else "1/2-1/2"
    assert table.places() == {"1-0": [1, 2], "0-1": [2, 1], "1/2-1/2": [1, 1]}[result]
    game = chess.pgn.read_game(io.StringIO(view["pgn"]))
    assert game and not game.errors
    assert (game.board(), list(game.mainline_moves())) == (board.root(), board.move_stack)
    assert game.headers["Result"] == result


def test_python_chess_agrees_on_every_legal_move_position_and_ending(address: str) -> None:
    players = [Player(address, "Ada"), Player(address, "Bo")]
    rng = random.Random(1)
    seen: Counter[str] = Counter()
    for fen in POSITIONS * ROUNDS:
        table, board = Table(players, fen, turn_time="600s"), chess.Board(fen)
        while not cause_of_end(board):
            assert table.legal_moves(board.turn) == set(board.legal_moves), board.fen()
            move = choose(board, rng, seen)
            seen.update([*features(board, move), "move"])
            event = table.play(board.turn, move)
            assert event["san"] == board.san_and_push(move)
            assert event["fen"] == board.fen()
        assert_recorded(table, board)
    print(seen)
    endings = {"checkmate", "stalemate", "insufficient_material", "fifty_moves", "repetition"}
    assert set(seen) == {"move", "castling", "en_passant", "promotion", *endings}


@pytest.mark.parametrize("fen", ["4k3/8/8/8/8/8/8/Q3K3 w - - 0 1", "4k3/8/8/8/8/8/8/Q3K3 b - - 0 1"])
def test_a_fallen_flag_loses_unless_the_rival_cannot_mate(address: str, fen: str) -> None:
    table = Table([Player(address, "Ada"), Player(address, "Bo")], fen, clock={"bank": "1s"})
    until("the flag has fallen", table.places)
    board = chess.Board(fen)
    assert table.places() == ([1, 1] if board.has_insufficient_material(not board.turn) else [1, 2])


def test_stockfish_plays_a_whole_game_on_the_clock_and_mates_the_bot(address: str) -> None:
    bank, increment = 600, 30
    table = Table([Player(address, "Stockfish")], clock={"bank": f"{bank}s", "increment": f"{increment}s"})
    board = chess.Board()
    with chess.engine.SimpleEngine.popen_uci("stockfish") as stockfish:
        while not cause_of_end(board):
            white, black = (float(it["left"].removesuffix("s")) for it in table.read()["gameState"]["banks"])
            # Stockfish has had an increment for each move, and has thought for some of that time.
            earned = bank + increment * (board.fullmove_number - 1)
            assert earned - bank < white <= earned
            limit = chess.engine.Limit(nodes=50_000, white_inc=increment, black_inc=increment)
            limit.white_clock, limit.black_clock = white, black
            move = stockfish.play(board, limit).move
            assert move
            table.play(chess.WHITE, move)
            board.push(move)
            if not cause_of_end(board):
                until("the bot has moved", lambda: table.view()["fen"] != board.fen())
                reply = table.view()["pgn"].split()[-2]
                board.push_san(reply)
    assert_recorded(table, board)
    assert board.result() == "1-0"
