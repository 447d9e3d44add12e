import { test } from "node:test";
import axe from "axe-core";
import type { Locator } from "playwright-core";
import { audit } from "../axe.ts";
import { button, dialog, link, myMove, region } from "../play.ts";
import { setting } from "../setting.ts";
import { PHONE, Site } from "../site.ts";
import { playOn, reach, seat } from "../tables.ts";

const script = axe.source;

test("the screens of the lobby pass axe-core", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  const finished = { tableId: await seat([ada, bo], { game: "backgammon", stake: 10n }) };
  await bo.tables.resign(finished);
  await seat([ada], { game: "hearts", bots: 3 });
  const open = await seat([bo], { game: "backgammon", stake: 5n });
  const visitor = await site.visit(`#/table/${open}`, { script });
  await audit(visitor, button(visitor, "Continue as a guest"));

  const page = await site.visit("", { player: ada, script });
  await button(page, "Join").waitFor();
  await bo.lobby.rematch(finished);
  await audit(page, link(page, "See it"));
  await button(page, "Join").first().click();
  await audit(page, dialog(page));
  const screens: [string, Locator][] = [
    ["new/hearts", button(page, "Create table")],
    [`table/${open}`, button(page, "Take a seat")],
    [`table/${await seat([ada], { game: "dice", slotCount: 4, bots: 1 })}`, button(page, "Copy")],
    [`table/${await seat([bo], { game: "spades" })}`, button(page, "Take a seat")],
    ["new/chess", page.getByLabel("Added each turn")],
    ["history", link(page, "Replay")],
    ["leaderboard/backgammon", page.locator(".rows, .empty")],
    ["account", button(page, "Register")],
    [`player/${(await ada.lobby.getPlayer({})).player?.playerId}`, button(page, "Save")],
    ["nowhere", page.getByRole("alert")],
    ["match/dice", button(page, "Search")],
  ];
  for (const [path, sign] of screens) {
    await page.goto(`/#/${path}`);
    await audit(page, sign);
  }
  await button(page, "Search").press("Enter");
  await audit(page, button(page, "Stop searching"));
});

test("the tables of every game, a result and a replay pass axe-core", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const page = await site.visit("", { player, script, viewport: PHONE });
  const lesson = { game: "hearts", options: { tutorial: true, max_hands: 1 }, bots: 3 };
  let tableId = 0n;
  for (const settings of [
    { game: "backgammon", bots: 1 },
    { game: "dice", slotCount: 4, bots: 3 },
    { game: "spades", bots: 3 },
    { game: "chess", bots: 1, clock: { bank: { seconds: 600n } } },
    lesson,
  ]) {
    ({ tableId } = await reach([player], settings, ({ prompt }) => prompt));
    await page.goto(`/#/table/${tableId}`);
    await page.getByRole("heading", { name: settings.game }).waitFor();
    await audit(page, myMove(page));
  }
  await page.setViewportSize({ width: 1280, height: 720 });
  await playOn(player, tableId);
  await page.getByText("Score sheet").click();
  await audit(page, region(page, "Result"));
  await link(page, "Replay").click();
  await audit(page, page.getByRole("slider"));
});

test("a setup's form, amounts and side moves pass axe-core", async (t) => {
  const site = await Site.open(t, setting("TEST_STUDIO"));
  const [ada, bo] = await site.pair();
  const page = await site.visit("#/match/market", { player: ada, script, viewport: PHONE });
  await page.getByLabel("Bring my own setup").check();
  await audit(page, page.getByRole("textbox", { name: "Good" }));
  await page.goto(`/#/table/${await seat([ada, bo], { game: "market", inOrder: true })}`);
  for (const name of ["Discard", "Offer"]) await button(page, name).press("Enter");
  await audit(page, page.getByRole("spinbutton"));
});

test("the generic page passes axe-core", async (t) => {
  const page = await (await Site.open(t, setting("TEST_TIC_TAC_TOE"))).visit("", { script });
  await button(page, "Play against bots").click();
  await audit(page, myMove(page));
});
