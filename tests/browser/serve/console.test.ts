import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type TestContext, test } from "node:test";
import { Refusal } from "@croupier/client";
import { connectAdmin } from "@croupier/client/admin";
import axe from "axe-core";
import type { Locator, Page } from "playwright-core";
import { Server } from "../../../clients/web/tools/server.ts";
import { audit } from "../axe.ts";
import { button, dialog, link, log, region } from "../play.ts";
import { setting } from "../setting.ts";
import { Site } from "../site.ts";
import { chipsOf, playOn, seat, until } from "../tables.ts";

const MARKUP = "<img src=x onerror=alert(1)>";

function issueKey(site: Site, ...flags: string[]): string {
  assert(site.server instanceof Server);
  const command = [
    "admin",
    "--database",
    site.server.database,
    "key",
    "issue",
    "Support",
    "--service",
    ...flags,
  ];
  return execFileSync(setting("TEST_SERVER"), command, { encoding: "utf8", stdio: "pipe" });
}

/** Signs in. The test fails if the console calls any service but the AdminService. */
async function enter(t: TestContext, site: Site, key = issueKey(site)): Promise<Page> {
  const page = await site.visit("console", { script: axe.source });
  const strays: string[] = [];
  page.on("request", (call) => /\/console|AdminService|^blob:/.test(call.url()) || strays.push(call.url()));
  t.after(() => assert.deepEqual(strays, []));
  await page.getByLabel("Service key").fill(key);
  await button(page, "Sign in").click();
  await button(page, "Sign out").waitFor();
  return page;
}

const section = (page: Page, name: string): Promise<void> =>
  link(page.getByRole("navigation"), new RegExp(`^${name}`)).click();
const row = (page: Page, text: string): Locator => page.getByRole("row").filter({ hasText: text });

test("staff watch the figures, find a table, replay it from a seat, and abort another", async (t) => {
  const site = await Site.unlimited(t);
  const [ada, bo] = await site.pair();
  const finished = await seat([ada], { game: "hearts", options: { max_hands: 1 }, bots: 3 });
  const dealt = JSON.parse((await ada.tables.getTable({ tableId: finished })).gameState?.viewJson ?? "").hand;
  await playOn(ada, finished);
  const page = await enter(t, site);
  await page.getByRole("img", { name: "64 of 64 shards are served" }).waitFor();
  await link(page, "Ended in an hour 1").waitFor();
  const playing = await seat([ada, bo], { game: "backgammon", stake: 10n });
  await audit(page, page.getByRole("img", { name: "Tables in play: 1 now" }));

  await section(page, "Tables");
  await audit(page, row(page, "Backgammon"));
  await page.getByLabel("Table id").fill(` ${finished} `);
  await button(page, "Search").click();
  await row(page, "Backgammon").waitFor({ state: "detached" });
  await link(page, "Hearts").click();
  await log(page).getByText("The game is over").waitFor();
  await page.getByRole("slider").fill("0");
  await region(page, "Stored state").getByText('"stage":"passing"').waitFor();
  await button(page, "Ada").click();
  await region(page, "Stored state").waitFor({ state: "detached" });
  await audit(page, page.locator(".hand > *").nth(dealt.length - 1));

  await page.goto(`/console#/table/${playing}`);
  await page.getByText("Abort this table").click();
  await page.getByLabel("What the players are told").fill("rain");
  await button(page, "Abort").click();
  await button(dialog(page), "Abort").click();
  await log(page).getByText("Rain").waitFor();
  assert.equal(await chipsOf(bo), 1000n);
  await section(page, "Audit log");
  await row(page, "AbortTable").getByText("rain").waitFor();
  await audit(page, row(page, "as slot 0"));
});

test("staff work through a report, and look after a player whose words stay text", async (t) => {
  const site = await Site.open(t);
  const [ada, troll] = [await site.guest("Ada"), await site.guest(MARKUP)];
  const tableId = await seat([ada, troll], { game: "backgammon" });
  await troll.tables.say({ tableId, text: `<b>${MARKUP}</b>` });
  const playerId = (await troll.lobby.getPlayer({})).player?.playerId;
  await ada.lobby.reportPlayer({ playerId, tableId, reason: "<script>rude</script>" });

  const page = await enter(t, site);
  await section(page, "Reports");
  await page.getByText("<script>rude</script>").waitFor();
  await audit(page, page.getByRole("list", { name: "Their chat" }).getByText(`<b>${MARKUP}</b>`));
  assert.equal(await page.locator("main :is(img, script, b)").count(), 0);
  await button(page, "Mute for a day").click();
  await page.getByText("No report is waiting.").waitFor();
  await assert.rejects(troll.tables.say({ tableId, text: "hey" }), { rule: "muted" });

  await section(page, "Players");
  await page.getByLabel("The start of a name").fill("<IMG");
  await button(page, "Search").click();
  await row(page, "Ada").waitFor({ state: "detached" });
  await link(page, MARKUP).click();
  await page.getByLabel("Chips, or").fill("-250");
  await button(page, "Grant").click();
  await audit(page, region(page, "Player").getByText("750"));
  const [download] = await Promise.all([
    page.waitForEvent("download"),
    button(page, "Export their data").click(),
  ]);
  assert.equal(
    JSON.parse(await readFile(await download.path(), "utf8")).tables[0].chat[0].text,
    `<b>${MARKUP}</b>`,
  );
  await button(page, "Ban").click();
  await region(page, "Player").getByText("Banned").waitFor();
  await button(page, "Erase this player").click();
  await button(dialog(page), "Erase for good").click();
  await page.getByLabel("The start of a name").waitFor();
  await row(page, "Ada").waitFor();
  assert.equal(await page.getByText(MARKUP).count(), 0);
  await assert.rejects(ada.lobby.getPlayer({ playerId }), (error) =>
    Refusal.is(error, "ERROR_PARAM_INVALID"),
  );
});

test("staff read a faulty table's error, and send a webhook again", async (t) => {
  const ids: unknown[] = [];
  const receiver = createServer((request, response) => {
    ids.push(request.headers["webhook-id"]);
    response.writeHead(ids.length === 1 ? 503 : 200, { "retry-after": "3600" }).end();
  });
  await once(receiver.listen(0, "127.0.0.1"), "listening");
  t.after(() => receiver.close().closeAllConnections());
  const url = `http://127.0.0.1:${(receiver.address() as AddressInfo).port}/hooks`;
  const site = await Site.open(
    t,
    setting("TEST_STUDIO"),
    "--webhook-url",
    url,
    "--webhook-secret",
    `whsec_${randomBytes(24).toString("base64")}`,
  );
  await seat(await site.pair(), { game: "faulty", options: { kind: "panic", route: "setup" } });

  const page = await enter(t, site);
  await section(page, "Faults");
  await audit(page, row(page, "faulty.rs"));
  await link(page, /^Table \d/).click();
  await region(page, "Fault").getByText("a secret in setup").waitFor();

  await until(async () => ids.length === 1);
  await section(page, "Webhooks");
  await audit(page, row(page, "table.aborted").getByText("the receiver answered 503"));
  await button(page, "Retry").click();
  await row(page, "table.aborted").getByText("Delivered").waitFor();
  assert.deepEqual(ids, [ids[0], ids[0]]);
});

test("staff see a game's versions, and only a key that may publish goes back to one", async (t) => {
  const site = await Site.open(t);
  const key = issueKey(site);
  const admin = connectAdmin({ url: site.server.url, key: key.trim() });
  const rules = await readFile(new URL("../../system/published/counting.js", import.meta.url), "utf8");
  for (const step of [1, 2]) await admin.publishGame({ rules: rules.replace("STEP = 1", `STEP = ${step}`) });

  const reader = await enter(t, site, issueKey(site, "--scope", "read,write"));
  await section(reader, "Games");
  await row(reader, "Version 2").getByText("Current").waitFor();
  assert.equal(await button(reader, "Make current").count(), 0);

  const page = await enter(t, site, key);
  await section(page, "Games");
  await audit(page, button(page, "Make current"));
  await button(page, "Make current").click();
  await button(dialog(page), "Make current").click();
  await button(row(page, "Version 2"), "Make current").waitFor();
  const { versions } = await admin.listGameVersions({});
  assert.equal(versions.find(({ current }) => current)?.number, 1);
});

test("the key outlasts a reload, but is not left for the code of games on the players' page", async (t) => {
  const site = await Site.open(t);
  const page = await site.visit("console");
  await page.getByLabel("Service key").fill(issueKey(site));
  await button(page, "Sign in").click();
  await button(page, "Sign out").waitFor();
  await page.reload();
  await button(page, "Sign out").waitFor();
  await page.goto("/");
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify(sessionStorage)), /crs_/);
});

test("a key that may only read is offered no change, and is signed out once it is revoked", async (t) => {
  const site = await Site.open(t);
  await site.guest("Ada");
  const owner = await enter(t, site);
  await section(owner, "Keys");
  await owner.getByLabel("Name of a service").fill("Trainee");
  await button(owner, "Issue").click();
  await audit(owner, row(owner, "Trainee"));
  const trainee = await enter(t, site, await owner.locator("pre").innerText());
  await trainee.goto("/console#/player/1");
  await button(trainee, "Export their data").waitFor();
  assert.equal(await region(trainee, "Measures").count(), 0);

  await button(row(owner, "Trainee"), "Revoke").click();
  await button(dialog(owner), "Revoke").click();
  await trainee.getByLabel("Service key").fill(`crs_${"A".repeat(43)}`);
  await button(trainee, "Sign in").click();
  await audit(trainee, trainee.getByRole("alert").getByText("unknown, or was revoked"));
});
