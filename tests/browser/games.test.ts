import assert from "node:assert/strict";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { button, link, makeMove, myMove, playToTheEnd, region, tableIdOf } from "./play.ts";
import { PHONE, Site } from "./site.ts";
import { assertFinishedAwake, seat } from "./tables.ts";

const tutor = (page: Page): Locator => page.getByRole("status", { name: "Tutor" }).getByRole("paragraph");

test("two browsers and two bots play Hearts, then replay it and meet for a rematch", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = [await site.guest("Ada"), await site.guest("Bo")];
  const tableId = await seat([ada, bo], { game: "hearts", options: { max_hands: 1 }, bots: 2 });
  const desktop = await site.visit(`#/table/${tableId}`, { player: ada });
  const phone = await site.visit(`#/table/${tableId}`, { player: bo, viewport: PHONE });
  await Promise.all([playToTheEnd(desktop), playToTheEnd(phone)]);
  await assertFinishedAwake(ada, tableId);
  assert.equal(await region(desktop, "Result").getByRole("listitem").count(), 4);

  await link(desktop, "History").click();
  await link(desktop, "Replay").click();
  const hand = desktop.getByRole("list", { name: "Your hand" }).getByRole("button");
  await hand.nth(12).waitFor();
  await desktop.getByRole("slider", { name: "Step" }).press("End");
  await hand.first().waitFor({ state: "detached" });
  await link(desktop, "Leave the replay").click();

  await button(desktop, "Rematch").click();
  await phone.getByText("A rematch is on offer").waitFor();
  await button(phone, "Rematch").click();
  await Promise.all([myMove(desktop).waitFor(), myMove(phone).waitFor()]);
  assert.equal(await tableIdOf(desktop), await tableIdOf(phone));
  assert.notEqual(await tableIdOf(desktop), tableId);
});

test("the tutorial is one click away, and a reload keeps the tutor's line", async (t) => {
  const page = await (await Site.open(t)).visit();
  await button(page, "Learn to play").click();
  // The last line before the pass: no later one could stand in for it.
  const line = tutor(page).getByText("A hand begins with a pass");
  await line.waitFor();
  await page.reload();
  await line.waitFor();
});

test("a newcomer finishes the tutorial, and finds its reward on their profile", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const tableId = await seat([player], {
    game: "hearts",
    options: { tutorial: true, max_hands: 1 },
    bots: 3,
  });
  const page = await site.visit(`#/table/${tableId}`, { player });
  const welcome = await tutor(page).textContent();
  await playToTheEnd(page);
  await assertFinishedAwake(player, tableId);
  assert.notEqual(await tutor(page).textContent(), welcome);
  await link(page, "Your profile").click();
  await page
    .getByText(/★.*Hearts/)
    .first()
    .waitFor();
});

test("a card that may not be played is refused with the rule", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const page = await site.visit(`#/table/${await seat([player], { game: "hearts", bots: 3 })}`, { player });
  const illegal = page.locator('.hand [aria-disabled="true"]').first();
  do {
    await makeMove(page);
    await myMove(page).waitFor();
  } while (!(await illegal.isVisible()));
  await illegal.press("Enter");
  await myMove(page)
    .getByRole("alert")
    .getByText(/^You (must|may not) /)
    .waitFor();
});

test("the keyboard alone passes cards, with back, a reload and cancel", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const page = await site.visit(`#/table/${await seat([player], { game: "hearts", bots: 3 })}`, { player });
  const press = async (...keys: string[]): Promise<void> => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const pick = ["ArrowRight", "Enter"];
  await myMove(page).waitFor();
  await press(...pick, ...pick, ...pick, "Backspace");
  await button(page, "Pass (2/3)").waitFor();
  await page.reload();
  await button(page, "Pass (2/3)").waitFor();
  await press("Escape");
  await button(page, "Pass (0/3)").waitFor();
  await press(...pick, ...pick, ...pick);
  await button(page, "Pass (3/3)").press("Enter");
  await page.getByRole("log").getByText("You received").waitFor();
});

test("the AI plays for a player who leaves, until they take over", async (t) => {
  const site = await Site.open(t);
  const [player, rival] = [await site.guest("Ada"), await site.guest("Bo")];
  const tableId = await seat([player, rival], { game: "hearts", bots: 2 });
  const page = await site.visit(`#/table/${tableId}`, { player });
  await myMove(page).waitFor();
  await button(page, "Let the AI play").click();
  await page.getByText("The AI is playing for you").waitFor();
  assert.equal(await page.locator("[data-choice]").count(), 0);
  await button(page, "Take over").click();
  await page.getByRole("log").getByText("is back").waitFor();
});

for (const [game, event] of [
  ["backgammon", "checkers_moved"],
  ["dice", "attacked"],
] as const) {
  test(`moves in ${game} are made on its board`, async (t) => {
    const site = await Site.open(t);
    const player = await site.guest("Ada");
    const tableId = await seat([player], { game, slotCount: 2, bots: 1 });
    const page = await site.visit(`#/table/${tableId}`, { player });
    for (let moves = 0; moves < 6; moves++) await makeMove(page);
    const { gameEvents } = await player.tables.getEvents({ tableId });
    assert.ok(gameEvents.some(({ eventType, slotIndex }) => eventType === event && slotIndex === 0));
    assert.ok(gameEvents.every(({ eventType }) => eventType !== "player_slept"));
  });
}
