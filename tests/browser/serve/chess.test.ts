import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import type { Locator, Page } from "playwright-core";
import { atRest, dragWithFinger, pointOf } from "../gestures.ts";
import { button, log, myMove, region } from "../play.ts";
import { PHONE, Site } from "../site.ts";
import { seat } from "../tables.ts";

const square = (page: Page, name: string): Locator => button(page, new RegExp(`^${name}`));

async function move(page: Page, from: string, to: string): Promise<void> {
  await myMove(page).waitFor();
  for (const name of [from, to]) await square(page, name).click();
}

test("two players move by tap and drag, take a move back, agree a draw and save the PGN", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  const clock = { bank: { seconds: 600n }, increment: { seconds: 5n } };
  const tableId = await seat([ada, bo], { game: "chess", tableName: 'The "big" one', inOrder: true, clock });
  const [white, black] = [await site.table(tableId, ada), await site.table(tableId, bo, PHONE)];

  // White's bank runs down on both screens, and Black's stands.
  await black
    .locator(".far")
    .getByRole("timer", { name: /^9:\d\d left/ })
    .waitFor();
  assert.equal(await black.locator(".near .clock.stopped").innerText(), "10:00");
  await move(white, "e2", "e5");
  await myMove(white).getByText("The piece on e2 cannot go to e5").waitFor();
  await square(white, "e4").click();
  await myMove(black).waitFor();
  await dragWithFinger(black, await pointOf(square(black, "f7")), await pointOf(square(black, "f6")));
  await button(white, "f6, black pawn").waitFor();

  await button(black, "Take back").click();
  await region(white, "Other moves")
    .getByText(/Bo. asks for a takeback/)
    .waitFor();
  await button(white, "Allow").click();
  await button(white, "f7, black pawn").waitFor();
  await move(black, "c7", "c5");

  // An offer does not move the board under the rival's finger.
  const before = await black.locator(".squares").boundingBox();
  await button(white, "Offer a draw").click();
  await button(black, "Decline").waitFor();
  assert.deepEqual(await black.locator(".squares").boundingBox(), before);
  await button(black, "Decline").click();
  await log(white).getByText("declines the draw").waitFor();
  await button(black, "Offer a draw").click();
  await button(white, "Accept draw").click();
  await region(white, "Result").getByText("Drawn by agreement.").waitFor();

  const [saved] = await Promise.all([white.waitForEvent("download"), button(white, "Save as PGN").click()]);
  const pgn = await readFile(await saved.path(), "utf8");
  assert.equal(
    pgn.replace(/\[Site .*\n\[Date "\d{4}\.\d\d\.\d\d"\]\n/, ""),
    `[Event "The \\"big\\" one"]\n[Round "-"]\n[White "Ada"]\n[Black "Bo"]\n[Result "1/2-1/2"]\n[TimeControl "600+5"]\n\n1. e4 c5 1/2-1/2\n`,
  );
});

test("a pawn is promoted to a knight, and gives mate, by keyboard alone", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const options = { position: "6br/5Ppk/6pp/8/8/8/8/K7 w - -" };
  const page = await site.table(
    await seat([player], { game: "chess", options, bots: 1, inOrder: true }),
    player,
  );
  for (const [question, steps] of [
    ["Your move", 1],
    ["Choose where it goes", 1],
    ["Choose what the pawn becomes", 4],
  ] as const) {
    await myMove(page).getByText(question).waitFor();
    await atRest(page);
    for (let step = 0; step < steps; step++) await page.keyboard.press("ArrowRight");
    await page.keyboard.press("Enter");
  }
  await region(page, "Result").getByText("Checkmate.").waitFor();
  await log(page).getByText("1. f8=N#").waitFor();
});

test("a player whose flag falls is told so, whether it loses or draws", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  for (const [pawns, headline] of [
    ["p6P", "Bo wins"],
    ["7P", "A draw"],
  ]) {
    const options = { position: `4k3/8/8/8/${pawns}/8/8/4K3 w - -` };
    const tableId = await seat([ada, bo], {
      game: "chess",
      options,
      inOrder: true,
      clock: { bank: { seconds: 1n } },
    });
    const result = region(await site.table(tableId, ada), "Result");
    await result.getByRole("heading", { name: headline }).waitFor();
    await result.getByText(/Ada. ran out of time/).waitFor();
  }
});
