import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { test } from "node:test";
import { Croupier } from "@croupier/client";
import axe from "axe-core";
import { audit } from "../axe.ts";
import { button, dialog, link, log } from "../play.ts";
import { Site } from "../site.ts";
import { seat } from "../tables.ts";

test("a player changes their password, exports their data and deletes their account", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  await ada.lobby.register({ playerName: "Ada", password: "correct horse" });
  const tableId = await seat([ada, bo], { game: "backgammon" });
  await ada.tables.say({ tableId, text: "good luck" });
  const page = await site.visit("", { player: ada, script: axe.source });
  await link(page, "Your profile").click();

  await page.getByText("Change your password").click();
  await page.getByLabel("Present password").fill("correct horse");
  await page.getByLabel("New password").fill("battery staple");
  await button(page, "Change password").click();
  await page.getByText("Your other devices are signed out.").waitFor();
  await new Croupier({ url: site.server.url }).lobby.signIn({
    playerName: "Ada",
    password: "battery staple",
  });

  await page.getByText("Export your data").click();
  const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
  assert.equal(JSON.parse(await readFile(await download.path(), "utf8")).tables[0].chat[0].text, "good luck");

  await page.getByText("Delete your account").click();
  const erase = async (password: string): Promise<void> => {
    await page.getByLabel("Your password").fill(password);
    await button(page, "Delete my account").press("Enter");
    await button(dialog(page), "Delete for good").press("Enter");
  };
  await erase("correct horse");
  await audit(page, page.getByRole("alert").getByText("The password is wrong"));
  await erase("battery staple");
  await link(page, "Sign in").waitFor();
  await (await site.table(tableId, bo)).getByText("Deleted player").first().waitFor();
});

test("a player reports and blocks a rival from the table, and lifts the block in their profile", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  const tableId = await seat([ada, bo], { game: "backgammon" });
  const page = await site.visit(`#/table/${tableId}`, { player: ada, script: axe.source });
  await page.getByText("Block or report").click();
  await button(page, "Report").click();
  await page.getByLabel("What is wrong?").fill("rude");
  await button(page, "Send the report").press("Enter");
  await page.getByText("The staff will look at it.").waitFor();
  assert.equal((await ada.lobby.exportPlayer({})).data?.reports[0]?.tableId, tableId);

  await button(page, "Block").press("Enter");
  await audit(page, button(page, "Unblock"));
  await bo.tables.say({ tableId, text: "unheard" });
  await ada.tables.say({ tableId, text: "peace" });
  await log(page).getByText("peace").waitFor();
  assert.doesNotMatch(await page.locator("#app").innerText(), /unheard|undefined/);

  await link(page, "Your profile").click();
  await page.getByText("Blocked players").click();
  await button(page, "Unblock").press("Enter");
  await page.getByText("You have blocked nobody.").waitFor();
});
