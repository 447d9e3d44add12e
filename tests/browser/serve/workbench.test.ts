import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { type TestContext, test } from "node:test";
import type { Page } from "playwright-core";
import { croupier, EXPECT_ERRORS, edit, newGame, run, temporaryFolder } from "../games-folder.ts";
import { button, region } from "../play.ts";
import { setting } from "../setting.ts";
import { Site } from "../site.ts";

/** The site only lends its browser, and its checks on the page. */
async function openWorkbench(t: TestContext, program: string, cwd: string, script?: string): Promise<Page> {
  const site = await Site.open(t);
  const child: ChildProcess = spawn(program, ["dev", "--listen", "127.0.0.1:0"], { cwd });
  t.after(async () => child.kill() && (await once(child, "exit")));
  const [line] = await once(createInterface(child.stdout ?? assert.fail()), "line");
  for (const path of ["workbench.js", "after/0"]) {
    assert.equal((await fetch(`${site.server.url}/${path}`)).status, 404);
  }
  return site.visit("", { origin: line.match(/http:\S+/)[0], script });
}

const square = (page: Page, number: number): Promise<void> => button(page, `Square ${number}: empty`).click();
const steps = (page: Page, count: number): Promise<void> =>
  page
    .getByRole("list", { name: "Steps" })
    .locator(`li:nth-child(${count + 1}):last-child`)
    .waitFor();

test("the workbench follows the turn, each saved file and each fault, rewinds, and seats bots", async (t) => {
  const folder = await newGame(t, "noughts");
  // As an editor on Windows may save it.
  edit(folder, "rules.ts", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`);
  const page = await openWorkbench(t, setting("TEST_SERVER"), folder);
  for (const [count, number] of [1, 5, 9].entries()) {
    await square(page, number);
    await steps(page, count + 1);
  }
  const state = page.locator("[data-state]");
  await state.getByText(/"[XO]", "", "", "", "[XO]", "", "", "", "[XO]"/).waitFor();
  await page.getByRole("img", { name: "Stage marking" }).waitFor();

  edit(folder, "rules.ts", (text) => text.replaceAll('"XO"', '"AB"'));
  await state.getByText(/"[AB]", "", "", "", "[AB]"/).waitFor();
  edit(folder, "rules.ts", (text) => text.replace("cx.announceMove();", "if (cell === 4) null!.oops;"));
  await page
    .getByRole("alert")
    .getByText(/TypeError.*at rules\.ts:22/s)
    .waitFor();
  edit(folder, "rules.ts", (text) => text.replace("null!.oops;", "{{"));
  await page
    .getByRole("alert")
    .getByText(/Expected|Unexpected/)
    .waitFor();
  edit(folder, "rules.ts", (text) => text.replace("if (cell === 4) {{", ""));
  await page.getByRole("alert").waitFor({ state: "detached" });
  await button(page, /^Square 9: [AB]/).waitFor();

  await button(page, /^1\. Slot/).click();
  await square(page, 5);
  await steps(page, 2);
  await page.getByLabel("Show").selectOption("All seats");
  await region(page, "Slot 1").waitFor();
  for (const slot of [0, 1])
    await page.getByRole("combobox", { name: `Slot ${slot}` }).selectOption("Simple bot");
  await region(page, "Slot 0").getByText("The game is over").first().waitFor();
});

test("the workbench shows the line at which a page throws, as it draws or as it loads", async (t) => {
  const folder = await newGame(t, "noughts");
  edit(folder, "page.ts", (text) => text.replace("= view.cells[cell];", "= view.cellz[cell];"));
  const page = await openWorkbench(t, setting("TEST_SERVER"), folder, EXPECT_ERRORS);
  const alert = page.getByRole("alert");
  await alert.getByText(/TypeError.*at page\.ts:14/s).waitFor();
  edit(folder, "page.ts", (text) => `null!.early;\n${text.replace("cellz", "cells")}`);
  await alert.getByText(/early.*at page\.ts:1$/s).waitFor();
  edit(folder, "page.ts", (text) => text.replace("null!.early;", ""));
  await alert.waitFor({ state: "detached" });
  await square(page, 5);
});

test("the workbench follows a source into a folder that is made later", async (t) => {
  const folder = await newGame(t, "noughts");
  const page = await openWorkbench(t, setting("TEST_SERVER"), folder);
  edit(
    folder,
    "rules.ts",
    (text) => `import { MARKS } from "./parts/marks.ts";${text.replaceAll('"XO"', "MARKS")}`,
  );
  await page.getByRole("alert").getByText("Could not resolve").waitFor();
  mkdirSync(join(folder, "parts"));
  writeFileSync(join(folder, "parts/marks.ts"), 'export const MARKS = "AB";');
  await page.getByRole("alert").waitFor({ state: "detached" });
  await square(page, 5);
  await button(page, /^Square 5: [AB]/).waitFor();
});

test("the crate that `new --rust` writes has its own page, on the workbench and on a server", async (t) => {
  const cwd = temporaryFolder(t);
  await croupier(cwd, "new", "--rust", "tic-tac-toe");
  for (const file of ["main.rs", "rules.rs", "page.js"]) {
    const [written, built] = [join(cwd, "tic-tac-toe/src", file), `../../src/project/template/${file}`];
    assert.equal(readFileSync(written, "utf8"), readFileSync(built, "utf8"));
  }
  await run("cargo", ["metadata", "--no-deps", "--format-version=1"], { cwd: join(cwd, "tic-tac-toe") });

  const binary = join(dirname(setting("TEST_STUDIO")), "new-crate");
  const page = await openWorkbench(t, binary, cwd);
  await square(page, 5);
  await steps(page, 1);
  await page.reload();
  await button(page, /^Square 5: [XO]/).waitFor();

  const lobby = await (await Site.open(t, binary)).visit();
  await button(lobby, "Play against bots").click();
  await lobby.locator(".squares button:enabled").first().waitFor();
});

test("from its tarball, the package makes a game that installs, passes its tests and can be played", async (t) => {
  const cwd = temporaryFolder(t);
  const tarball = (await run(resolve("../../clients/cli/pack"), [setting("TEST_SERVER"), cwd])).stdout.trim();
  await run("npm", ["install", "--prefix", "tools", "--no-audit", tarball], { cwd });
  await run("tools/node_modules/.bin/croupier", ["new", "My Game"], { cwd });
  const folder = join(cwd, "My Game");
  await run("npm", ["install", "--prefer-offline", "--no-audit"], { cwd: folder });
  assert.match((await run("npm", ["test"], { cwd: folder })).stdout, /my_game passes the kit/);
  const page = await openWorkbench(t, join(folder, "node_modules/.bin/croupier"), folder);
  await square(page, 5);
  await steps(page, 1);
  await assert.rejects(croupier(cwd, "new", "My Game"), { stderr: /is not empty/ });
});

test("the site's name, logo and colours are settings", async (t) => {
  const logo = join(temporaryFolder(t), "Logo.SVG");
  writeFileSync(logo, '<svg xmlns="http://www.w3.org/2000/svg" width="7" height="7"/>');
  const flags = ["--site-name", "R&D <Games>", "--site-logo", logo, "--site-colours", "Accent = #f00,"];
  const page = await (await Site.open(t, setting("TEST_SERVER"), ...flags)).visit();
  const brand = page.getByRole("link", { name: "R&D <Games>" });
  const width = (image: HTMLImageElement): Promise<number> => image.decode().then(() => image.naturalWidth);
  assert.equal(await brand.locator("img").evaluate(width), 7);
  assert.match(await page.title(), /R&D <Games>$/);
  const accent = (): string => getComputedStyle(document.body).getPropertyValue("--brass");
  assert.equal(await page.evaluate(accent), "#f00");
});
