"""A game of chess over the JSON API, in the terms of python-chess."""

import http.client
import json
from contextlib import closing

import chess

from programs import PATIENCE, Json


class Player:
    def __init__(self, address: str, name: str) -> None:
        self._address = address
        self._headers = {"content-type": "application/json"}
        ticket = self.call("LobbyService/SignInAsGuest", player_name=name)["session"]["ticket"]
        self._headers["authorization"] = f"Bearer {ticket}"

    def call(self, method: str, **request: object) -> Json:
        with closing(http.client.HTTPConnection(self._address, timeout=PATIENCE)) as connection:
            connection.request("POST", f"/croupier.v1.{method}", json.dumps(request), self._headers)
            response = connection.getresponse()
            answer: Json = json.load(response)
        assert response.status == 200, f"{method} {request}: {answer}"
        return answer


class Table:
    """`players` are White and then Black. A simple bot takes a slot that is left over."""

    def __init__(self, players: list[Player], fen: str = chess.STARTING_FEN, **settings: object) -> None:
        self._players = players
        request = {"game": "chess", "options_json": json.dumps({"position": fen}), "pace": "0s", **settings}
        self._id = players[0].call("LobbyService/CreateTable", **request)["table"]["tableId"]
        for slot, player in enumerate(players):
            player.call("LobbyService/JoinTable", table_id=self._id, slot_index=slot)
        if len(players) == 1:
            self._call(chess.WHITE, "LobbyService/AddBot")

    def _call(self, color: chess.Color, method: str, **request: object) -> Json:
        return self._players[0 if color == chess.WHITE else 1].call(method, table_id=self._id, **request)

    def read(self) -> Json:
        """As White sees it."""
        return self._call(chess.WHITE, "TableService/GetTable")

    def view(self) -> Json:
        view: Json = json.loads(self.read()["gameState"]["viewJson"])
        return view

    def places(self) -> list[int]:
        """By slot; none until the game has finished."""
        return [slot["place"] for slot in self.read()["gameInfo"]["slots"] if "place" in slot]

    def legal_moves(self, color: chess.Color) -> set[chess.Move]:
        listed = (move["keys"] for move in self._call(color, "TableService/ListMoves")["moves"])
        return {chess.Move.from_uci("".join(keys)) for verb, *keys in listed if verb == "move"}

    def play(self, color: chess.Color, move: chess.Move) -> Json:
        """Gives the data of the event that records the move."""
        uci = move.uci()
        keys = ["move", uci[:2], uci[2:4], *uci[4:]]
        event = self._call(color, "TableService/PlayerTurn", move=keys)["event"]
        data: Json = json.loads(event["dataJson"])
        return data
