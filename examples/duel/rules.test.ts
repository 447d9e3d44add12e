import assert from "node:assert/strict";
import { test } from "node:test";
import type { StateOf } from "@croupier/rules";
import { openTable } from "@croupier/rules/test";
import game from "./rules.ts";

const state: StateOf<typeof game> = {
  sides: [
    { life: 9, hand: ["spark"], deck: ["ogre"], creatures: [{ card: "knight", isReady: true }] },
    { life: 9, hand: ["ward"], deck: ["mend"], creatures: [] },
  ],
  turn: 0,
  turns: 3,
  mana: 2,
  spell: null,
};

test("a spell strikes once the rival has let the chance to ward it go", () => {
  const table = openTable(game, { state, stage: "playing" });
  table.play(0, "play", "spark");
  assert.deepEqual([table.stage, table.moves(1)], ["warding", [["ward"]]]);
  table.play(1);
  assert.deepEqual([table.stage, table.view(null).sides[1].life], ["playing", 7]);
});

test("a strike can be undone", () => {
  const table = openTable(game, { state, stage: "playing" });
  table.play(0, "strike", 0);
  assert.equal(table.state.sides[1].life, 7);
  table.play(0, "undo");
  assert.deepEqual(table.state, state);
});
