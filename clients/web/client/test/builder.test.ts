import assert from "node:assert/strict";
import { test } from "node:test";
import { create } from "@bufbuild/protobuf";
import {
  type Command,
  CommandBuilder,
  GameDecisionSchema,
  type Manner,
  PromptSchema,
  Refusal,
} from "../src/index.ts";

const QUESTIONS: Record<string, { name: string; options: string[]; count: number; last?: boolean }> = {
  "": { name: "verb", options: ["attack", "discard", "rest"], count: 1 },
  attack: { name: "from", options: ["a", "b"], count: 1 },
  "attack a": { name: "to", options: ["x", "y"], count: 1, last: true },
  "attack b": { name: "to", options: ["y"], count: 1, last: true },
  "march a x": { name: "from", options: ["b", "x"], count: 1 },
  discard: { name: "cards", options: ["1", "2", "3"], count: 2, last: true },
};

const promptAt = (move: string[]) => create(PromptSchema, { move, question: QUESTIONS[move.join(" ")] });
const decision = (decisionId: bigint) => create(GameDecisionSchema, { decisionId, prompt: promptAt([]) });

async function table(usualVerb?: string, manner?: Manner) {
  const seen: { command?: Command; side?: Command; played: string[] } = { played: [] };
  const builder = new CommandBuilder(
    {
      async buildMove({ move }) {
        if (move.includes("z"))
          throw new Refusal({ reason: "ERROR_ILLEGAL_MOVE", message: "far", metadata: {} });
        // As the server does, this answers a question that has one option.
        return { prompt: promptAt(move[0] === "march" && move.length < 3 ? ["march", "a", "x"] : move) };
      },
      async playerTurn({ move, decisionId }) {
        if (move.includes("z"))
          throw new Refusal({ reason: "ERROR_ILLEGAL_MOVE", message: "far", metadata: {} });
        seen.played.push(`${decisionId}: ${move.join(" ")}`);
      },
    },
    1n,
    (command) => {
      seen.command = command;
    },
    (command) => {
      seen.side = command;
    },
  );
  await builder.offer(decision(7n), usualVerb, manner);
  return { builder, seen };
}

test("answers lead to one move, sent with its decision's id", async () => {
  const { builder, seen } = await table();
  for (const key of ["attack", "a", "x", "y"]) await builder.choose(key);
  assert.deepEqual(seen.played, ["7: attack a x"]);
});

test("back takes one answer away, and cancel all of them", async () => {
  const { builder, seen } = await table();
  for (const key of ["attack", "a"]) await builder.choose(key);
  builder.back();
  assert.equal(seen.command?.question?.name, "from");
  await builder.choose("a");
  builder.cancel();
  assert.deepEqual([seen.command?.question?.name, seen.command?.canGoBack], ["verb", false]);
});

test("a question with a count is sent only with that many picks", async () => {
  const { builder, seen } = await table();
  for (const key of ["discard", "1", "2", "1"]) await builder.choose(key);
  await builder.confirm();
  assert.deepEqual(seen.played, []);
  await builder.choose("3");
  await builder.confirm();
  assert.deepEqual(seen.played, ["7: discard 2 3"]);
});

test("the usual verb is chosen already, and the others can still be started", async () => {
  const { builder, seen } = await table("attack");
  await builder.choose("a");
  builder.cancel();
  assert.equal(seen.command?.question?.name, "from");
  await builder.start(["rest"]);
  assert.deepEqual(seen.played, ["7: rest"]);
});

test("starting another command ends the one in hand before it is played", async () => {
  const { builder, seen } = await table();
  await Promise.all([builder.choose("rest"), builder.start(["discard"])]);
  assert.deepEqual([seen.played, seen.command?.question?.name], [[], "cards"]);
});

test("losing the decision ends the command before it is played", async () => {
  const { builder, seen } = await table();
  await Promise.all([builder.choose("rest"), builder.offer(create(GameDecisionSchema, { sleep: true }))]);
  assert.deepEqual(seen, { played: [], command: undefined, side: undefined });
});

test("the same decision, sent again, keeps the answers", async () => {
  const { builder, seen } = await table();
  await builder.choose("attack");
  await builder.offer(decision(7n));
  assert.deepEqual(seen.command?.move, ["attack"]);
});

test("a refused answer leaves its question open, with the reason", async () => {
  const { builder, seen } = await table();
  for (const key of ["attack", "a", "z"]) await builder.choose(key);
  assert.ok(Refusal.is(seen.command?.error, "ERROR_ILLEGAL_MOVE"));
  await builder.choose("y");
  assert.deepEqual(seen.played, ["7: attack a y"]);
});

test("revising swaps the latest answer, and the same key takes it back", async () => {
  const { builder, seen } = await table("attack");
  await builder.choose("a");
  await builder.revise("b");
  assert.deepEqual(seen.command?.move, ["attack", "b"]);
  await builder.revise("b");
  assert.deepEqual(seen.command?.move, ["attack"]);
});

const BOARD: Manner = { steps: { attack: ["from", "to"], march: ["from", "to"] } };

test("on a board, the player gives the answers that the server would give for them", async () => {
  const { builder, seen } = await table(undefined, BOARD);
  await builder.start(["march"]);
  for (const [name, key] of [
    ["from", "a"],
    ["to", "x"],
  ] as const) {
    assert.deepEqual([seen.command?.question?.name, seen.command?.question?.options], [name, [key]]);
    await builder.touch(key);
  }
  assert.deepEqual(seen.command?.question?.options, ["b", "x"]);
});

test("a verb that is confirmed waits with its whole move, and can go back", async () => {
  const { builder, seen } = await table("attack", { ...BOARD, confirmed: ["attack"] });
  for (const key of ["a", "x"]) await builder.touch(key);
  assert.deepEqual([seen.played, seen.command?.question], [[], undefined]);
  builder.back();
  await builder.touch("y");
  await builder.confirm();
  assert.deepEqual(seen.played, ["7: attack a y"]);
});

test("early taps are taken in order, but none outlasts the move or a refusal", async () => {
  const { builder, seen } = await table("attack", BOARD);
  await Promise.all(["z", "a", "x"].map((key) => builder.touch(key)));
  assert.deepEqual(seen.command?.move, ["attack"]);
  await Promise.all(["a", "b", "y", "y"].map((key) => builder.touch(key)));
  assert.deepEqual(seen.played, ["7: attack b y"]);
});

test("a drag moves only the piece that it began on", async () => {
  const { builder, seen } = await table("attack", BOARD);
  await Promise.all([builder.touch("a"), builder.put("b", "y")]);
  assert.deepEqual(seen.played, []);
  await builder.put("a", "y");
  assert.deepEqual(seen.played, ["7: attack a y"]);
});

const withSideMoves = (decisionId: bigint, options: string[]) =>
  create(GameDecisionSchema, {
    ...decision(decisionId),
    sidePrompt: create(PromptSchema, { question: { name: "verb", options, count: 1 } }),
  });

test("a side move answers no decision, leaves the turn's command alone, and can be made again", async () => {
  const { builder, seen } = await table();
  await builder.offer(withSideMoves(7n, ["attack"]));
  await builder.choose("attack");
  for (const key of ["attack", "a", "x", "attack", "b", "y"]) await builder.side?.choose(key);
  assert.deepEqual(seen.played, ["0: attack a x", "0: attack b y"]);
  assert.deepEqual([seen.command?.move, seen.side?.move], [["attack"], []]);
});

test("a side move that has been begun outlasts the turn and a change of its prompt, but not its end", async () => {
  const { builder, seen } = await table();
  await builder.offer(withSideMoves(7n, ["attack"]));
  for (const key of ["attack", "a"]) await builder.side?.choose(key);
  await builder.offer(withSideMoves(0n, ["attack", "rest"]));
  assert.deepEqual([seen.command, seen.side?.move], [undefined, ["attack", "a"]]);
  builder.side?.cancel();
  assert.deepEqual(seen.side?.question?.options, ["attack", "rest"]);
  await builder.offer(decision(8n));
  assert.equal(seen.side, undefined);
});

test("a decision whose options have changed is asked afresh", async () => {
  const { builder, seen } = await table();
  const prompt = { question: { name: "verb", options: ["rest"], count: 1 } };
  await builder.offer(create(GameDecisionSchema, { decisionId: 7n, prompt }));
  assert.deepEqual(seen.command?.question?.options, ["rest"]);
});
