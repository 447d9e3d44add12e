import assert from "node:assert/strict";
import type { Locator, Page } from "playwright-core";

export interface Point {
  x: number;
  y: number;
}

/**
 * A page drops a click that comes quickly after another at the same place, and on a fast machine a test's clicks
 * would meet that by chance. This script stamps each one a second later than the last, except in `doubleTap`.
 */
export const UNHURRIED_CLICKS = `{
  let delay = 0;
  addEventListener("click", (event) => {
    if (!globalThis.isSecondTap) delay += 1000;
    Object.defineProperty(event, "timeStamp", { value: event.timeStamp + delay });
  }, { capture: true });
}`;

/** Waits until nothing on the page is moving. */
export async function atRest(page: Page): Promise<void> {
  await page.waitForFunction(() =>
    document.getAnimations().every(({ playState }) => playState === "finished"),
  );
}

/** A point of an element at rest, by its shares of the width and the height. */
export async function pointOf(element: Locator, across = 0.5, down = 0.5): Promise<Point> {
  await element.waitFor();
  await atRest(element.page());
  const { x, y, width, height } = (await element.boundingBox()) ?? assert.fail("it is not shown");
  return { x: x + width * across, y: y + height * down };
}

/** Two taps stamped 140 ms apart, so that however slow the machine is, the page changes `between` them. */
export async function doubleTap(page: Page, at: Point, between: () => Promise<unknown>): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  async function tap(timestamp: number): Promise<void> {
    for (const type of ["mousePressed", "mouseReleased"] as const) {
      await devtools.send("Input.dispatchMouseEvent", {
        type,
        ...at,
        button: "left",
        clickCount: 1,
        timestamp,
      });
    }
  }
  const start = Date.now() / 1000;
  await tap(start);
  await between();
  await page.evaluate("globalThis.isSecondTap = true");
  await tap(start + 0.14);
  await page.evaluate("globalThis.isSecondTap = false");
}

export async function dragWithMouse({ mouse }: Page, from: Point, to: Point): Promise<void> {
  await mouse.move(from.x, from.y);
  await mouse.down();
  await mouse.move(to.x, to.y, { steps: 4 });
  await mouse.up();
}

export async function dragWithFinger(page: Page, from: Point, to: Point): Promise<void> {
  const devtools = await page.context().newCDPSession(page);
  await devtools.send("Input.dispatchTouchEvent", { type: "touchStart", touchPoints: [from] });
  for (const point of [{ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 + 30 }, to]) {
    await devtools.send("Input.dispatchTouchEvent", { type: "touchMove", touchPoints: [point] });
  }
  await devtools.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}
