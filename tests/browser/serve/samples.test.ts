// The small games of tests/samples have no pages, so they show what the generic page can do.
import assert from "node:assert/strict";
import { test } from "node:test";
import type { Croupier } from "@croupier/client";
import type { Locator, Page } from "playwright-core";
import { button, link, log, myMove, region, tableIdOf } from "../play.ts";
import { setting } from "../setting.ts";
import { PHONE, Site } from "../site.ts";
import { seat } from "../tables.ts";

const otherMoves = (page: Page): Locator => region(page, "Other moves");

async function press(within: Locator, ...names: string[]): Promise<void> {
  for (const name of names) {
    await within.and(within.page().locator('[aria-busy="false"]')).waitFor();
    await button(within, name).press("Enter");
  }
}

async function viewOf(player: Croupier, tableId: bigint): Promise<Record<string, unknown>> {
  return JSON.parse((await player.tables.getTable({ tableId })).gameState?.viewJson ?? "");
}

test("a clue is typed, kept when it is refused, and a teammate guesses by label out of turn", async (t) => {
  const site = await Site.open(t, setting("TEST_STUDIO"));
  const players = await Promise.all(["Ada", "Bo", "Cy", "Di", "Eve"].map((name) => site.guest(name)));
  const [ada = assert.fail(), , , , eve = assert.fail()] = players;
  const tableId = await seat(players, { game: "clues", slotCount: 5, inOrder: true });
  const [giver, guesser] = [await site.table(tableId, ada), await site.table(tableId, eve, PHONE)];

  const clue = giver.getByRole("textbox", { name: "Clue" });
  await clue.fill("Bridge");
  await clue.press("Enter");
  await myMove(giver).getByText("That word is on the table").waitFor();
  assert.equal(await clue.inputValue(), "Bridge");
  await clue.fill(" <b>мост</b> ");
  await clue.press("Enter");
  await region(guesser, "View").getByText("<b>мост</b>").waitFor();

  await press(otherMoves(guesser), "Guess", "bridge");
  await log(giver)
    .getByText(/Eve.: guess 1/)
    .waitFor();
});

test("players bring setups, discard amounts, undo, trade out of turn and consent to a takeback", async (t) => {
  const site = await Site.open(t, setting("TEST_STUDIO"));
  const [ada, bo] = await site.pair();
  const host = await site.visit("#/new/market", { player: ada });
  await host.getByLabel("Your seat").selectOption("Seat 1");
  await host.getByLabel("Time for a turn").selectOption("1 h");
  await host.getByLabel("Bring my own setup").check();
  await host.getByRole("textbox", { name: "Good" }).fill("gold");
  await button(host, "Create table").click();
  await host.getByRole("alert").getByText("nobody sells gold").waitFor();
  await host.getByRole("textbox", { name: "Good" }).fill("ore");
  await button(host, "Create table").click();
  const tableId = await tableIdOf(host);

  // The table of the refused attempt is not left in the list.
  const guest = await site.visit("", { player: bo, viewport: PHONE });
  await link(guest, "Choose a seat").click();
  await guest.getByLabel("Bring my own setup").check();
  await guest.getByRole("textbox", { name: "Good" }).fill("wool");
  await guest.getByRole("textbox", { name: "Note" }).fill("for a scarf");
  await button(guest, "Take a seat").click();
  await region(guest, "View").getByText("for a scarf").waitFor();
  assert.deepEqual((await viewOf(ada, tableId)).wishes, [{ good: "ore", note: "" }, null]);

  await press(myMove(host), "Discard");
  await host.getByRole("spinbutton", { name: "Wood" }).fill("1");
  await press(myMove(host), "Choose");
  await myMove(host).getByRole("alert").waitFor();
  await host.getByRole("spinbutton", { name: "Wool" }).fill("1");
  await press(myMove(host), "Choose");
  await log(guest).getByText("discard wood:1,wool:1").waitFor();
  await press(otherMoves(host), "Undo");
  await log(guest).getByText("took back 1 move").waitFor();

  // The trade arrives while the host is halfway through a move of their own.
  await press(myMove(host), "Take");
  await press(otherMoves(guest), "Offer", "Ore", "Wool");
  await press(otherMoves(host), "Accept");
  await otherMoves(host)
    .getByText(/^Accept \(.ore.\)/)
    .waitFor();
  await press(otherMoves(host), "Wool");
  await log(host).getByText("accept ore wool").waitFor();
  await press(myMove(host), "Ore");
  await log(host).getByText("take ore").waitFor();
  await press(myMove(host), "End");
  await myMove(guest).waitFor();
  assert.deepEqual((await viewOf(bo, tableId)).stocks, [
    [1, 3, 0],
    [1, 0, 2],
  ]);

  await press(otherMoves(host), "Take back");
  await otherMoves(host)
    .getByText(/Waiting for .Bo. to allow/)
    .waitFor();
  await press(otherMoves(guest), "Allow");
  await myMove(host).waitFor();
});
