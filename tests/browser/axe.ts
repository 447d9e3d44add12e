import assert from "node:assert/strict";
import type axe from "axe-core";
import type { Locator, Page } from "playwright-core";

declare global {
  interface Window {
    axe: typeof axe;
  }
}

/** Waits for `sign`, and fails on any finding that axe-core rates serious or critical. The page needs `axe.source`. */
export async function audit(page: Page, sign: Locator): Promise<void> {
  await sign.first().waitFor();
  const findings = await page.evaluate(async () => {
    await Promise.allSettled(document.getAnimations().map(async (animation) => animation.finish()));
    const { violations } = await window.axe.run({ resultTypes: ["violations"] });
    return violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) =>
        nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary}`),
      );
  });
  assert.deepEqual(findings, [], `${page.url()}, with ${sign}`);
}
