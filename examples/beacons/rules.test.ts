import assert from "node:assert/strict";
import { test } from "node:test";
import { openTable } from "@croupier/rules/test";
import game from "./rules.ts";

test("only the keepers know what lies at each word", () => {
  const table = openTable(game);
  assert.deepEqual(table.view(1).places, table.state.places);
  for (const viewer of [2, 3, null]) assert.deepEqual(new Set(table.view(viewer).places), new Set([null]));
});

test("a crew may try one word more than was signalled", () => {
  const table = openTable(game);
  const { crew, words, places } = table.state;
  const [first, second] = words.filter((_, at) => places[at] === crew);
  table.play(crew, "signal", "north", 1);
  table.play(crew + 2, "sail", first);
  assert.deepEqual(table.awaited, [crew + 2]);
  table.play(crew + 2, "sail", second);
  assert.deepEqual(table.awaited, [1 - crew]);
});
