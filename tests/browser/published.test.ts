import assert from "node:assert/strict";
import { test } from "node:test";
import { croupier, edit, newGame, publishingFlags } from "./games-folder.ts";
import { button, tableIdOf } from "./play.ts";
import { Site } from "./site.ts";
import { until } from "./tables.ts";

test("a new game is published, played on its own page, changed in mid-game and taken back", async (t) => {
  const [site, folder] = await Promise.all([Site.open(t), newGame(t, "Noughts")]);
  edit(folder, "rules.ts", (text) => text.replace("slots: 2,", "slots: 2, kit: { playouts: 1 },"));
  const flags = await publishingFlags(site);
  assert.match(await croupier(folder, "publish", ...flags), /^noughts is now at version 1/);

  const ada = await site.guest("Ada");
  const page = await site.visit("", { player: ada });
  const card = page.getByRole("region", { name: "Noughts" });
  // The page may have reached a lobby that had yet to hear of the game.
  await until(async () => {
    await page.reload();
    await page.getByRole("region", { name: "Hearts" }).waitFor();
    return card.getByText("Three in a row wins.").isVisible();
  });
  await button(card, "Play against bots").click();
  const free = page.locator(".squares button:enabled");
  await free.first().click();
  await page.getByText("Choose a square").waitFor();

  edit(folder, "page.ts", (text) => text.replace("Choose a square", "Pick a square"));
  assert.match(await croupier(folder, "publish", ...flags), /version 2/);
  const tableId = await tableIdOf(page);
  const listed = await croupier(folder, "versions", ...flags);
  const [, module] = listed.match(/noughts +2 current +(\w+) .* Studio/) ?? assert.fail(listed);
  await until(async () => (await ada.tables.getTable({ tableId })).gameInfo?.module === module);
  await free.first().click();
  await page.getByText(/Pick a square|Game over/).waitFor();

  assert.match(await croupier(folder, "rollback", "noughts", ...flags), /version 1/);
  edit(folder, "rules.ts", (text) => text.replace('"noughts"', '"hearts"'));
  await assert.rejects(croupier(folder, "publish", ...flags), {
    stderr: /hearts is compiled into the server/,
  });
});
