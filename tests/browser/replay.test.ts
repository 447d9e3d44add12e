import assert from "node:assert/strict";
import { test } from "node:test";
import { doubleTap, pointOf } from "./gestures.ts";
import { hold } from "./network.ts";
import { button } from "./play.ts";
import { Site } from "./site.ts";
import { playOn, seat } from "./tables.ts";

test("a replay's counter waits for its board, the slider shows as it moves, and a reload keeps the step", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const tableId = await seat([player], { game: "hearts", options: { max_hands: 1 }, bots: 3 });
  await playOn(player, tableId);
  const page = await site.visit("", { player });
  await page.clock.install();
  await page.goto(`/#/replay/${tableId}`);
  const counter = page.locator(".replay small");
  const hand = page.getByRole("list", { name: "Your hand" }).getByRole("button");
  await hand.nth(12).waitFor();

  const release = await hold(page, "GetTable");
  const asked = page.waitForRequest("**/GetTable");
  await button(page, "Play").click();
  await asked;
  for (let second = 0; second < 4; second++) await page.clock.runFor(1000);
  assert.match(await counter.innerText(), /^1 \//);
  await button(page, "Pause").press("Enter");
  release();
  await counter.getByText(/^2 \//).waitFor();
  // This button keeps its place and its meaning, so both taps count.
  await doubleTap(page, await pointOf(button(page, "Next step")), () => counter.getByText(/^3 \//).waitFor());
  await counter.getByText(/^4 \//).waitFor();

  const slider = page.getByRole("slider", { name: "Step" });
  const [start, late] = [await pointOf(slider, 0.03), await pointOf(slider, 0.8)];
  await page.mouse.move(start.x, start.y);
  await page.mouse.down();
  await page.mouse.move(late.x, late.y, { steps: 3 });
  await hand.nth(6).waitFor({ state: "detached" });
  await page.mouse.up();

  const step = new RegExp(`^${Number(await slider.inputValue()) + 1} /`);
  await counter.getByText(step).waitFor();
  await page.reload();
  await counter.getByText(step).waitFor();
});
