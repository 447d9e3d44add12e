import assert from "node:assert/strict";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { atRest } from "../gestures.ts";
import { link, myMove } from "../play.ts";
import { Site } from "../site.ts";
import { reach, seat } from "../tables.ts";

const SIZES = [
  [1280, 720],
  [390, 720],
  [360, 560],
  [844, 390],
  [667, 375],
] as const;

const GAMES = [
  { settings: { game: "hearts", bots: 2 }, parts: ".hand button, .played" },
  {
    settings: { game: "hearts", bots: 2, options: { tutorial: true } },
    parts: ".hand button, .tutor, .hint",
  },
  { settings: { game: "spades", bots: 2 }, parts: ".hand button, .facts, .team" },
  { settings: { game: "chess", clock: { bank: { seconds: 600n } } }, parts: ".square" },
  { settings: { game: "backgammon" }, parts: ".spot, .roll" },
  { settings: { game: "dice", slotCount: 8, bots: 6 }, parts: ".land, .report" },
];

/** The elements that reach out of the window or the felt, or lie under a speech bubble. */
function hidden(page: Page, selector: string): Promise<string[]> {
  return page.locator(selector).evaluateAll((elements) =>
    elements.flatMap((element) => {
      const { left, top, right, bottom } = element.getBoundingClientRect();
      const frame =
        element.closest(".surface, .bar")?.getBoundingClientRect() ?? document.body.getBoundingClientRect();
      const bubble = document.querySelector(".bubble")?.getBoundingClientRect();
      const isInside =
        left >= Math.max(0, frame.left) &&
        top >= Math.max(0, frame.top) &&
        right <= Math.min(innerWidth, frame.right) &&
        bottom <= Math.min(innerHeight, frame.bottom);
      const isCovered =
        bubble && left < bubble.right && right > bubble.left && top < bubble.bottom && bottom > bubble.top;
      return isInside && !isCovered ? [] : element.outerHTML.slice(0, 80);
    }),
  );
}

for (const { settings, parts } of GAMES) {
  test(`${settings.options ? "the tutorial" : settings.game} shows its board and its prompt together at every size, under no bubble`, async (t) => {
    const site = await Site.open(t);
    const { tableId, player } = await reach(await site.pair(), settings, ({ prompt }) => prompt);
    const page = await site.table(tableId, player);
    await myMove(page).waitFor();
    for (const [width, height] of SIZES) {
      await page.setViewportSize({ width, height });
      await player.tables.say({ tableId, text: `${width}: ${"what a lot there is to say ".repeat(10)}` });
      await page.locator(".bubble", { hasText: `${width}:` }).waitFor();
      await atRest(page);
      const unseen = await hidden(page, `${parts}, .seat, .clock, .bar strong, .bar button`);
      assert.deepEqual(unseen, [], `at ${width}x${height}`);
    }
  });
}

test("the fullest header fits 320 px", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  await seat([player], { game: "hearts", bots: 3 });
  const page = await site.visit("", { player, viewport: { width: 320, height: 560 } });
  await link(page, "Your turn at 1 table").waitFor();
  assert.deepEqual(await hidden(page, "header a:visible"), []);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});
