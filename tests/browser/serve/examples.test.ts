import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { type Croupier, TableStatus } from "@croupier/client";
import { croupier, edit, example, newGame, publishingFlags } from "../games-folder.ts";
import { button } from "../play.ts";
import { Site } from "../site.ts";
import { seat, until } from "../tables.ts";

async function publish(site: Site, name: string): Promise<void> {
  await croupier(example(name), "publish", ...(await publishingFlags(site)));
}

/** Makes the player's first listed move whenever they have one. */
async function playOut(player: Croupier, tableId: bigint): Promise<void> {
  await until(async () => {
    const { gameInfo, gameDecision: { decisionId = 0n } = {} } = await player.tables.getTable({ tableId });
    assert.notEqual(gameInfo?.status, TableStatus.ABORTED);
    if (decisionId) {
      const { moves } = await player.tables.listMoves({ tableId, limit: 1 });
      await player.tables.playerTurn({ tableId, decisionId, move: moves[0]?.keys ?? [] });
    }
    return gameInfo?.status === TableStatus.FINISHED;
  });
}

test("tic-tac-toe takes at most 30 lines, and passes the kit and its own tests", async () => {
  const lines = readFileSync(example("tic-tac-toe/rules.ts"), "utf8").trimEnd().split("\n");
  assert.ok(lines.length <= 30, `${lines.length} lines`);
  assert.match(await croupier(example("tic-tac-toe"), "test"), /passes the kit.*pass 2/s);
});

test("Hearts gives the same transcript in both languages, and is played with its bots", async (t) => {
  const inRust = readFileSync("../../table-engine/games/tests/games/transcripts/hearts.txt", "utf8");
  assert.equal(await croupier(example("hearts"), "test", "--transcript", "0"), inRust);

  const site = await Site.unlimited(t);
  await publish(site, "hearts");
  const ada = await site.guest("Ada");
  await playOut(ada, await seat([ada], { game: "hearts_ts", options: { max_hands: 1 }, bots: 3 }));
});

test("in the word game a keeper signals in any script, and a hand calls out of turn", async (t) => {
  const site = await Site.unlimited(t);
  await publish(site, "beacons");
  const players = await Promise.all(Array.from({ length: 6 }, (_, slot) => site.guest(`Sailor ${slot}`)));
  const tableId = await seat(players, { game: "beacons", slotCount: 6 });
  const { gameInfo } = await (players[0] as Croupier).tables.getTable({ tableId });
  const at = (slot: number): Croupier["tables"] =>
    (players[Number(gameInfo?.slots[slot]?.playerName.at(-1))] as Croupier).tables;
  const viewOf = async (slot: number) =>
    JSON.parse((await at(slot).getTable({ tableId })).gameState?.viewJson ?? "");

  const { crew, words, places } = await viewOf(0);
  assert.deepEqual((await viewOf(2)).places, Array(16).fill(null));
  await assert.rejects(at(crew).playerTurn({ tableId, move: ["signal", `${words[0]}s`, "1"] }), {
    rule: "on_the_chart",
  });
  await at(crew).playerTurn({ tableId, move: ["signal", " Маяк ", "2"] });
  assert.equal((await viewOf(3)).signal.clue, "Маяк");
  await at(crew + 4).playerTurn({ tableId, move: ["call", words[places.indexOf("reef")]] });
  const { slots } = (await at(0).getTable({ tableId })).gameInfo ?? assert.fail();
  assert.deepEqual(
    slots.map(({ place }) => place),
    slots.map(({ team }) => (team === crew ? 4 : 1)),
  );
});

test("the word game passes its own tests", async () => {
  assert.match(await croupier(example("beacons"), "test"), /pass 2/);
});

test("the duel passes its own tests, which let a reaction go and take a move back", async () => {
  assert.match(await croupier(example("duel"), "test"), /pass 2/);
});

test("the duel takes a player's own deck, and on its page a strike is made and undone", async (t) => {
  const site = await Site.unlimited(t);
  await publish(site, "duel");
  const ada = await site.guest("Ada");
  const { table } = await ada.lobby.createTable({ game: "duel", optionsJson: '{"life": 40}', pace: {} });
  const { tableId } = table ?? assert.fail();
  await assert.rejects(ada.lobby.joinTable({ tableId, setupJson: '["ogre"]' }), /a list of 14 cards/);
  const deck = ["squire", "knight", "ogre", "mend"].flatMap((card) => [card, card, card]);
  await ada.lobby.joinTable({ tableId, setupJson: JSON.stringify([...deck, "ward", "ward"]) });
  await ada.lobby.addBot({ tableId });

  // She plays what she can, until a creature is ready.
  await until(async () => {
    const { decisionId = 0n, mayIgnore } = (await ada.tables.getTable({ tableId })).gameDecision ?? {};
    if (!decisionId) return false;
    const moves = mayIgnore ? [] : (await ada.tables.listMoves({ tableId })).moves;
    if (moves.some(({ keys }) => keys[0] === "strike")) return true;
    await ada.tables.playerTurn({ tableId, decisionId, move: moves[0]?.keys ?? [] });
    return false;
  });
  const page = await site.table(tableId, ada);
  const rivalsLife = page.locator(".duel-life b").first();
  const before = await rivalsLife.innerText();
  await page.getByRole("region", { name: "The side of Ada" }).locator("button:enabled").first().click();
  await until(async () => (await rivalsLife.innerText()) !== before);
  await button(page, "Undo").click();
  await until(async () => (await rivalsLife.innerText()) === before);
});

test("a game can import a CommonJS package, and use every word of the scripts", async (t) => {
  const folder = await newGame(t, "talkative");
  mkdirSync(join(folder, "node_modules/greeting"), { recursive: true });
  writeFileSync(join(folder, "node_modules/greeting/package.json"), "{}");
  writeFileSync(join(folder, "node_modules/greeting/index.js"), 'exports.greeting = "Hello";');
  const imports = 'import { greeting } from "greeting"; import * as s from "@croupier/rules/scripts";';
  const scripts = `kit: { playouts: 1 }, scripts: {
    watch: { chat: [s.command("mark"), s.parallel(s.say(greeting), s.expand("aside"), s.hint("Well?"))] },
    define: { aside: s.race(s.narrate("Aside"), s.never(), s.forever(s.waitFor(s.event("moved")))) },
    remark: { rest: [s.event("turn"), s.sequence(s.wait(1), s.repeat(2, s.nothing()), s.award("patient"),
      s.drive("a", s.driveIfFree("b", s.choose([s.event("moved"), s.nothing()]))))] },
    whenRefusedAgain: [[s.refused("* mark"), "Try another."]],
  },`;
  edit(folder, "rules.ts", (text) => imports + text.replace("slots: 2,", `slots: 2, ${scripts}`));
  const expectation = `test("they speak", () => {
    const table = openTable(game);
    table.play(table.awaited[0], "mark", 0);
    const said = table.events(null).filter(({ type }) => type === "said");
    assert.deepEqual(said.map(({ slot, data }) => [slot === undefined, data.text]), [[false, "Hello"], [true, "Aside"]]);
  });`;
  edit(folder, "rules.test.ts", (text) => text + expectation);
  assert.match(await croupier(folder, "test"), /pass 3/);

  edit(folder, "rules.ts", (text) => text.replace('.fill("")', ".fill(undefined)"));
  await assert.rejects(croupier(folder, "test"), {
    stderr: /state\.cells\[0\] is undefined.*\n +at rules\.ts:\d+/,
  });
});
