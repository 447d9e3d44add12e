import assert from "node:assert/strict";
import { test } from "node:test";
import type { Croupier } from "@croupier/client";
import type { Page } from "playwright-core";
import { guestName } from "../../clients/web/app/src/guest-names.ts";
import { callsOf, loseCookie, loseReply } from "./network.ts";
import { button, dialog, link, region } from "./play.ts";
import { Site } from "./site.ts";
import { seat } from "./tables.ts";

const password = "correct horse";

async function registered(site: Site, playerName: string): Promise<Croupier> {
  const player = await site.guest(playerName);
  await player.lobby.register({ playerName, password });
  return player;
}

async function enter(page: Page, way: "Sign in" | "Register", name: string): Promise<void> {
  await region(page, way).getByLabel("Name").fill(name);
  await region(page, way).getByLabel("Password").fill(password);
  await button(region(page, way), way).press("Enter");
}

test("a guest registers, signs out, is told of a wrong password, and finds their table again", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  await seat([player, await site.guest("Bo")], { game: "hearts", bots: 2 });
  const page = await site.visit("#/account", { player });
  await region(page, "Register").getByLabel("Password").fill("correct horse");
  await button(page, "Register").click();
  await region(page, "Your tables").waitFor();
  await link(page, "Your profile").click();
  await button(page, "Sign out").click();
  await dialog(page).getByText("frees your seats at waiting tables").waitFor();
  await button(dialog(page), "Sign out").press("Enter");
  await region(page, "Open tables").waitFor();

  await link(page, "Sign in").click();
  const form = region(page, "Sign in");
  await form.getByLabel("Name").fill(" ada ");
  await form.getByLabel("Password").fill("wrong horse");
  await button(form, "Sign in").click();
  await form
    .getByRole("alert")
    .getByText(/password/)
    .waitFor();
  await form.getByLabel("Password").fill("correct horse");
  await button(form, "Sign in").click();
  await link(region(page, "Your tables"), "Your turn").waitFor();
});

test("a guest is asked before signing out for good", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const page = await site.visit("", { player });
  await link(page, "Your profile").click();
  await button(page, "Sign out").click();
  await dialog(page).getByText("lost for good").waitFor();
  await page.keyboard.press("Escape");
  await page.reload();
  await button(page, "Sign out").waitFor();
  assert.equal((await player.lobby.getPlayer({})).player?.playerName, "Ada");
});

test("a registration whose reply is lost still signs the player in, guest or not", async (t) => {
  const site = await Site.open(t);
  for (const [name, player] of [
    ["Ada", undefined],
    ["Bo", await site.guest("Bo")],
  ] as const) {
    const page = await site.visit("#/account", { player });
    await loseReply(page, "Register");
    await enter(page, "Register", name);
    await region(page, "Open tables").waitFor();
    await page.getByRole("banner").getByText(name, { exact: true }).waitFor();
    assert.equal(await link(page, "Sign in").count(), 0);
  }
});

test("the host's address is the invitation, and signing in at it keeps the link and makes no guest", async (t) => {
  const site = await Site.open(t);
  const [ada] = [await site.guest("Ada"), await registered(site, "Bo")];
  const host = await site.table(await seat([ada], { game: "hearts", private: true }), ada);
  await host.waitForURL(await host.getByLabel("Invite with this link").inputValue());

  const friend = await site.visit();
  const guests = callsOf(friend, "SignInAsGuest");
  await friend.goto(host.url());
  await enter(friend, "Sign in", "Bo");
  await button(friend, "Take a seat").waitFor();
  assert.deepEqual([friend.url(), guests], [host.url(), []]);

  const guest = await site.visit(new URL(host.url()).hash, { player: await site.guest("Cy") });
  await button(guest, "Take a seat").waitFor();
  await link(guest, "Sign in").click();
  await enter(guest, "Sign in", "Bo");
  await button(dialog(guest), "Sign in").press("Enter");
  await button(guest, "Take a seat").waitFor();
  assert.equal(guest.url(), host.url());
});

test("a registered player is warned that a new name is for signing in too, and cannot register again", async (t) => {
  const site = await Site.open(t);
  const page = await site.visit("#/account", { player: await registered(site, "Ada") });
  await page.getByText("You are signed in as Ada").waitFor();
  assert.equal(await button(page, "Register").count(), 0);
  await link(page, "Your profile").click();
  await page.getByLabel("Name").fill("Adele");
  await button(page, "Save").press("Enter");
  await dialog(page).getByText("you will sign in as “Adele”").waitFor();
  await button(page, "Change my name").click();
  await page.getByRole("heading", { name: "Adele" }).waitFor();
});

test("a guest whose name has since been registered can still save the rest", async (t) => {
  const site = await Site.open(t);
  const [player] = [await site.guest("Ada"), await registered(site, "Ada")];
  const page = await site.visit("", { player });
  await link(page, "Your profile").click();
  await page.getByLabel("About you").fill("Likes dice");
  await button(page, "Save").click();
  await page.getByRole("paragraph").getByText("Likes dice").waitFor();
});

test("signing out clears the history in another tab", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = [await registered(site, "Ada"), await site.guest("Bo")];
  await bo.tables.resign({ tableId: await seat([ada, bo], { game: "backgammon" }) });
  const history = await site.visit("#/history", { player: ada });
  await link(history, "Replay").waitFor();
  const other = await history.context().newPage();
  await other.goto("/");
  await link(other, "Your profile").click();
  await button(other, "Sign out").click();
  await link(history, "Replay").waitFor({ state: "detached" });
});

test("refusals reach the player without the words of the API", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const [first, second] = [
    await site.visit("#/match/hearts", { player }),
    await site.visit("#/match/hearts", { player }),
  ];
  for (const page of [first, second]) {
    await page.getByLabel("Fill empty seats").selectOption("0");
    const queued = page.waitForResponse("**/FindMatch");
    await button(page, "Search").click();
    await queued;
  }
  await first.getByRole("alert").getByText("You have begun another search").waitFor();

  await first.goto("/#/table/12345");
  await first.getByRole("alert").getByText("There is nothing at this link").waitFor();

  await first.goto("/#/new/hearts");
  await first.getByText("You have 1,000 chips").waitFor();
  // If any other call lost the cookie, the page would learn that it is signed out, and sign in as a new guest.
  await loseCookie(first, "CreateTable");
  await button(first, "Create table").click();
  await first.getByRole("alert").getByText("You are signed out. Sign in to go on.").waitFor();
});

test("guests seldom share a name", () => {
  assert.ok(new Set(Array.from({ length: 1000 }, guestName)).size > 950);
});
