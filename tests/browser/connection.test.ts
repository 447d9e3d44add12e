import assert from "node:assert/strict";
import { test } from "node:test";
import { callsOf, holdNews, USES_WEBSOCKET } from "./network.ts";
import { button, makeMove, myMove, playToTheEnd } from "./play.ts";
import { Site } from "./site.ts";
import { assertFinishedAwake, seat } from "./tables.ts";

test("a game goes on through kill -9 and a restart, without a reload", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const tableId = await seat([player], { game: "hearts", options: { max_hands: 1 }, bots: 3 });
  const page = await site.visit(`#/table/${tableId}`, { player });
  page.on("load", () => assert.fail("the page reloaded"));
  await makeMove(page);
  await myMove(page).waitFor();

  await site.server.kill();
  await page.getByText("Reconnecting…").waitFor();
  const failed = page.waitForEvent("requestfailed", (call) => call.url().endsWith("PlayerTurn"));
  const movedWhileDown = makeMove(page);
  await failed;
  await site.server.launch();
  await movedWhileDown;

  await page.getByText("Reconnecting…").waitFor({ state: "hidden" });
  await playToTheEnd(page);
  await assertFinishedAwake(player, tableId);
});

test("after a restore, the page drops the lost events, though the table has got further since", async (t) => {
  const site = await Site.open(t);
  const [player, rival] = [await site.guest("Ada"), await site.guest("Bo")];
  const tableId = await seat([player, rival], { game: "hearts" });
  await site.server.kill();
  const restore = site.server.backUp();
  await site.server.launch();
  await rival.tables.say({ tableId, text: "lost" });
  const page = await site.visit(`#/table/${tableId}`, { player });
  const lines = page.getByRole("log").locator(".said", { hasText: "Bo" }).locator("bdi");
  await lines.getByText("lost").waitFor();

  const release = await holdNews(page);
  await site.server.kill();
  restore();
  await site.server.launch();
  for (const text of ["one", "two"]) await rival.tables.say({ tableId, text });
  await release();
  await lines.getByText("one").waitFor();
  await lines.getByText("two").waitFor();
  assert.deepEqual(await lines.allTextContents(), ["one", "two"]);
});

test("the news of a lost connection goes once the server is back", async (t) => {
  const site = await Site.open(t);
  const [player, rival] = await site.pair();
  const page = await site.table(await seat([player, rival], { game: "hearts", bots: 2 }), player);
  await myMove(page).waitFor();
  await site.server.kill();
  await page.getByText("Reconnecting…").waitFor();
  await button(page, "Let the AI play").click();
  await page.getByRole("alert").waitFor();
  await site.server.launch();
  await page.getByRole("alert").waitFor({ state: "detached" });
});

test("one socket serves the page from table to table, and grpc-web stands in where it is refused", async (t) => {
  const site = await Site.open(t);
  const [player, rival] = await site.pair();
  const page = await site.visit("", { player: await site.guest("Cy") });
  const streams = callsOf(page, "NotifyUpdate");
  let sockets = 0;
  page.on("websocket", () => sockets++);
  for (const text of ["one", "two"]) {
    const tableId = await seat([player, rival], { game: "hearts" });
    await rival.tables.say({ tableId, text });
    await page.goto(`/#/table/${tableId}`);
    await page.getByRole("log").getByText(text, { exact: true }).waitFor();
    if (text === "one") sockets = 0;
  }
  assert.deepEqual([sockets, streams.length === 0], [0, USES_WEBSOCKET]);
});
