import assert from "node:assert/strict";
import { type TestContext, test } from "node:test";
import { create, type DescMessage, fromBinary, type MessageInitShape, toBinary } from "@bufbuild/protobuf";
import {
  BuildMoveResponseSchema,
  CreateTableRequestSchema,
  GetTableResponseSchema,
  ListGamesResponseSchema,
  PlayerTurnRequestSchema,
  TableStatus,
} from "@croupier/client";
import type { Locator, Page, ViewportSize } from "playwright-core";
import { holdNews, REFUSE_UPGRADES } from "./network.ts";
import { button, playToTheEnd, region, tableIdOf } from "./play.ts";
import { setting } from "./setting.ts";
import { PHONE, Site } from "./site.ts";
import { assertFinishedAwake, seat } from "./tables.ts";

test("tic-tac-toe, which has no page of its own, is one click away and is played on the generic one", async (t) => {
  const site = await Site.open(t, setting("TEST_TIC_TAC_TOE"));
  const player = await site.guest("Ada");
  const page = await site.visit("", { player });
  await button(page, "Play against bots").click();
  // The bot may begin, and take one of the two.
  const cell = button(region(page, "View"), /^Cell [34]$/).last();
  await cell.click();
  await page
    .getByRole("log")
    .getByText(/Ada.*mark [34]/)
    .waitFor();
  await playToTheEnd(page);
  await assertFinishedAwake(player, await tableIdOf(page));
});

test("a move that the game does not announce is logged with its keys for the mover alone", async (t) => {
  const site = await Site.open(t, setting("TEST_STUDIO"));
  const [ada, bo] = [await site.guest("Ada"), await site.guest("Bo")];
  const table = `#/table/${await seat([ada, bo], { game: "count", inOrder: true })}`;
  const [mover, rival] = [await site.visit(table, { player: ada }), await site.visit(table, { player: bo })];
  await mover.getByRole("spinbutton", { name: "Amount" }).fill("7");
  await button(mover, "Choose").click();
  await mover
    .getByRole("log")
    .getByText(/Ada.: add 7/)
    .waitFor();
  await rival
    .getByRole("log")
    .getByText(/Ada. moved/)
    .waitFor();
});

/** For a made-up table. Upgrades are refused from the start, since an open socket would report that it does not exist. */
async function pageWithoutNews(t: TestContext, viewport?: ViewportSize): Promise<Page> {
  const site = await Site.open(t);
  const page = await site.visit("", { player: await site.guest("Ada"), viewport, script: REFUSE_UPGRADES });
  await holdNews(page);
  return page;
}

/** Answers one method in the server's place. */
async function answer<T extends DescMessage>(
  page: Page,
  method: string,
  schema: T,
  message: MessageInitShape<T>,
): Promise<void> {
  function frame(flags: number, payload: Uint8Array): Buffer {
    const head = Buffer.from([flags, 0, 0, 0, 0]);
    head.writeUInt32BE(payload.length, 1);
    return Buffer.concat([head, payload]);
  }
  const body = Buffer.concat([
    frame(0, toBinary(schema, create(schema, message))),
    frame(0x80, Buffer.from("grpc-status: 0")),
  ]);
  await page.route(`**/${method}`, (call) =>
    call.fulfill({ body, contentType: "application/grpc-web+proto" }),
  );
}

// No game of ours asks for several options as buttons, or offers a chance to react, so these prompts are made up.
test("the generic page answers a question with a count, then one with a range of numbers", async (t) => {
  const page = await pageWithoutNews(t);
  await answer(page, "GetTable", GetTableResponseSchema, {
    gameInfo: { tableId: 1n, game: "auction", status: TableStatus.PLAYING },
    gameState: { stageId: "bidding", viewJson: '{"coins":12}' },
    gameDecision: {
      decisionId: 3n,
      prompt: { move: ["bid"], question: { name: "lots", options: ["tea", "silk", "salt"], count: 2 } },
    },
  });
  const question = { name: "coins", count: 1, last: true, numbers: { min: 1n, max: 12n } };
  await answer(page, "BuildMove", BuildMoveResponseSchema, {
    prompt: { move: ["bid", "tea", "salt"], question },
  });
  await page.goto("/#/table/1");

  for (const name of ["Tea", "Salt", "Bid (2/2)"]) await button(page, name).click();
  const played = page.waitForRequest("**/PlayerTurn");
  for (const coins of ["13", "7"]) {
    await page.getByRole("spinbutton", { name: "Coins" }).fill(coins);
    await button(page, "Choose").click();
  }
  const request = (await played).postDataBuffer()?.subarray(5) ?? assert.fail("no body");
  const { move, decisionId } = fromBinary(PlayerTurnRequestSchema, request);
  assert.deepEqual([move, decisionId], [["bid", "tea", "salt", "7"], 3n]);
});

test("the words of a grid stay whole on a phone, and a tap on one answers the question", async (t) => {
  const page = await pageWithoutNews(t, PHONE);
  const long = ["SKYSCRAPER", "mammoth", "Достопримечательность", "東京特許許可局"];
  const words = Array.from({ length: 25 }, (_, at) => long[at] ?? `word${at}`);
  const question = { name: "word", options: words, count: 1, last: true };
  await answer(page, "GetTable", GetTableResponseSchema, {
    gameInfo: { tableId: 1n, game: "words", status: TableStatus.PLAYING },
    gameState: { stageId: "guessing", viewJson: JSON.stringify({ words }) },
    gameDecision: { decisionId: 3n, prompt: { move: ["guess"], question } },
  });
  await page.goto("/#/table/1");

  const cell = button(region(page, "View"), "Word mammoth");
  await cell.waitFor();
  const broken = await page.locator(".square .value").evaluateAll((values) =>
    values.flatMap((value) => {
      const range = document.createRange();
      range.selectNodeContents(value);
      const lines = [...range.getClientRects()];
      const room = value.parentElement?.clientWidth ?? 0;
      return lines.length === 1 && lines.every(({ width }) => width <= room) ? [] : value.textContent;
    }),
  );
  assert.deepEqual(broken, []);
  const [played] = await Promise.all([page.waitForRequest("**/PlayerTurn"), cell.click()]);
  assert.ok(played.postDataBuffer()?.includes("mammoth"));
});

test("a studio's own game that is named like a shipped one gets the generic page", async (t) => {
  const page = await pageWithoutNews(t);
  const viewSchema = JSON.stringify({ properties: { fen: {}, turn: {} } });
  await answer(page, "ListGames", ListGamesResponseSchema, {
    games: [{ game: "chess", minSlots: 2, maxSlots: 2, optionsSchema: "{}", viewSchema }],
  });
  await answer(page, "GetTable", GetTableResponseSchema, {
    gameInfo: { tableId: 1n, game: "chess", status: TableStatus.PLAYING },
    gameState: { stageId: "moving", viewJson: '{"fen":"hexagonal","turn":0}' },
  });
  await page.reload();
  await page.goto("/#/table/1");
  await region(page, "View")
    .getByText(/hexagonal/i)
    .waitFor();
});

test("a schema's decks, sets, rows and nested objects make a form that gives them back", async (t) => {
  const site = await Site.open(t);
  const page = await site.visit("#/new/duel", { player: await site.guest("Ada") });
  const card = { $ref: "#/$defs/Card" };
  const properties = {
    deck: { type: "array", items: card, default: ["imp"] },
    banned: { type: "array", items: card, uniqueItems: true },
    opening: { type: "array", items: card, minItems: 2, maxItems: 2 },
    mascot: { anyOf: [card, { type: "null" }] },
    hero: { type: "object", properties: { motto: { type: "string" }, luck: { type: "number" } } },
    seeds: { type: "array", items: { type: "integer" } },
  };
  const optionsSchema = JSON.stringify({
    properties,
    $defs: { Card: { type: "string", enum: ["imp", "ogre"] } },
  });
  await answer(page, "ListGames", ListGamesResponseSchema, {
    games: [{ game: "duel", minSlots: 2, maxSlots: 2, optionsSchema }],
  });
  await page.reload();

  const group = (name: string): Locator => page.getByRole("group", { name });
  await group("Deck").getByLabel("Ogre").fill("2");
  await group("Banned").getByLabel("Ogre").check();
  await group("Opening").getByRole("combobox").first().selectOption("Ogre");
  await group("Hero").getByLabel("Luck").fill("0.5");
  await page.getByLabel("Seeds").fill(" 7,8 , ");
  const [created] = await Promise.all([
    page.waitForRequest("**/CreateTable"),
    button(page, "Create table").click(),
  ]);
  const { optionsJson } = fromBinary(
    CreateTableRequestSchema,
    created.postDataBuffer()?.subarray(5) ?? assert.fail("no body"),
  );
  assert.deepEqual(JSON.parse(optionsJson), {
    deck: ["imp", "ogre", "ogre"],
    banned: ["ogre"],
    opening: ["ogre", "imp"],
    hero: { luck: 0.5 },
    seeds: [7, 8],
  });
});

test("a view of many fields fits the table, and one who is asked with no reaction is offered none", async (t) => {
  const page = await pageWithoutNews(t);
  const view = {
    lot: 9,
    lots_left: 3,
    purse: 13,
    round: 1,
    points: [0, 0, 0],
    bids: [7, 20, 1],
    buyer: null,
  };
  await answer(page, "GetTable", GetTableResponseSchema, {
    gameInfo: { tableId: 1n, game: "auction", status: TableStatus.PLAYING },
    gameState: { stageId: "doubting", viewJson: JSON.stringify({ ...view, last: view }) },
    gameDecision: { decisionId: 3n, mayIgnore: true, prompt: { question: { name: "verb", count: 1 } } },
  });
  await page.goto("/#/table/1");

  assert.equal(await region(page, "Your move").innerText(), "Others may react\nLet it go");
  assert.equal(await page.locator(".generic").evaluate((all) => all.scrollHeight - all.clientHeight), 0);
});
