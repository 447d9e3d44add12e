// What a new author gets wrong, and what they are told.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { croupier, EXPECT_ERRORS, edit, newGame, publishingFlags, temporaryFolder } from "../games-folder.ts";
import { button } from "../play.ts";
import { Site } from "../site.ts";
import { seat } from "../tables.ts";

const MISTAKES: [file: string, right: string, wrong: string, told: RegExp][] = [
  ["rules.ts", "export default", "export const game =", /rules\.ts needs `export default defineGame/],
  ["page.ts", "export default", "export const page =", /page\.ts needs `export default definePage/],
  ["rules.ts", '["finished"]', '["finshed"]', /stage marking may go to "finshed"/],
  ["rules.ts", "(state) => state,", "(state) => ({ ...state, extra: 1 }),", /`kit\.vary`/],
  ["rules.ts", "cx.announceMove();", "null!.oops;", /^error: TypeError.*\n +at rules\.ts:22/],
];

for (const [file, right, wrong, told] of MISTAKES) {
  test(`\`${wrong}\` in ${file} is explained`, async (t) => {
    const folder = await newGame(t, "noughts");
    edit(folder, file, (text) => text.replace(right, wrong));
    await assert.rejects(croupier(folder, "test"), { stderr: told });
  });
}

test("tests in a folder of their own are run too", async (t) => {
  const folder = await newGame(t, "noughts");
  mkdirSync(join(folder, "tests"));
  writeFileSync(join(folder, "tests/rules.test.ts"), 'throw new Error("it has run");');
  await assert.rejects(croupier(folder, "test"), { stdout: /it has run.*pass 2/s });
});

test("a new game does not take the name of one that is compiled in", async (t) => {
  assert.match(await croupier(temporaryFolder(t), "new", "chess"), /the game my_chess\./);
});

test("a wrong key is called a key", async (t) => {
  const { server } = await Site.open(t);
  await assert.rejects(croupier(".", "versions", "--url", server.url, "--key", "wrong"), {
    stderr: /the service key is unknown/,
  });
});

test("a table stays playable when its page's wording throws", async (t) => {
  const [site, folder] = await Promise.all([Site.open(t), newGame(t, "noughts")]);
  edit(folder, "rules.ts", (text) => text.replace("cx.announceMove()", 'cx.emit(slot, "marked", { cell })'));
  edit(folder, "page.ts", (text) =>
    text.replace(/ask: .*/, "ask: () => null!.oops, tell: () => null!.oops,"),
  );
  await croupier(folder, "publish", ...(await publishingFlags(site)));
  const player = await site.guest("Ada");
  const tableId = await seat([player], { game: "noughts", bots: 1 });
  const page = await site.visit(`#/table/${tableId}`, { player, script: EXPECT_ERRORS });
  await button(page, /^Square \d: empty/)
    .first()
    .click();
  await page
    .getByRole("log")
    .getByText(/Ada.* · Marked · cell \d/)
    .waitFor();
});
