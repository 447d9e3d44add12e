import assert from "node:assert/strict";
import { test } from "node:test";
import { openTable } from "@croupier/rules/test";
import game from "./rules.ts";

test("three in a row wins", () => {
  const table = openTable(game, { state: { cells: ["X", "X", "", "O", "O", "", "", "", ""], turn: 0 } });
  table.play(0, "mark", 2);
  assert.deepEqual(table.places, [1, 2]);
});

test("a square is marked once", () => {
  const table = openTable(game, { seed: 1 });
  const first = table.state.turn;
  table.play(first, "mark", 4);
  assert.throws(() => table.play(1 - first, "mark", 4), { rule: "not_on_offer" });
});
