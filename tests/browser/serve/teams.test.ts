import assert from "node:assert/strict";
import { test } from "node:test";
import { findMatch, OnTimeout } from "@croupier/client";
import { button, dialog, link, log, makeMove, myMove, region, tableIdOf } from "../play.ts";
import { PHONE, Site } from "../site.ts";
import { assertFinishedAwake, playOn, seat } from "../tables.ts";

test("players choose their seats and a clock for Spades, talk to their team alone, and resign as a team", async (t) => {
  const site = await Site.unlimited(t);
  const [ada, bo, cy] = [...(await site.pair()), await site.guest("Cy")];
  const host = await site.visit("#/new/spades", { player: ada });
  await host.getByLabel("Your seat").selectOption("Seat 2, Team B");
  await host.getByRole("combobox", { name: "Clock" }).selectOption("A bank for the whole game");
  await host.getByLabel("When time runs out").selectOption("The player loses");
  await button(host, "Create table").click();
  const tableId = await tableIdOf(host);
  await region(host, "Table").getByText("10 min + 5 s · lose on time").waitFor();

  const partner = await site.visit("", { player: bo, viewport: PHONE });
  await link(partner, "Choose a seat").click();
  await button(partner, /Seat 4, Team B/).click();
  await button(partner, "Take seat 4").click();
  await button(host, /Seat 3, Team A/).click();
  await button(host, "Add a bot: Simple").click();
  await log(host)
    .getByText(/bot 3. sat down/)
    .waitFor();
  await log(host)
    .getByText(/Bo. sat down/)
    .waitFor();
  await cy.lobby.joinTable({ tableId });
  const { gameInfo } = await ada.tables.getTable({ tableId });
  assert.deepEqual(
    gameInfo?.slots.map(({ playerName, team }) => `${playerName} ${team}`),
    ["Cy 0", "Ada 1", "Simple bot 3 0", "Bo 1"],
  );
  assert.equal(gameInfo?.onTimeout, OnTimeout.FORFEIT);

  const rival = await site.table(tableId, cy);
  for (const text of ["cover my nil", "good luck"]) {
    await host.getByLabel("To my team only").setChecked(text !== "good luck");
    await host.getByRole("textbox", { name: "Message" }).fill(text);
    await host.keyboard.press("Enter");
  }
  await log(partner).getByText("Ada to the team cover my nil").waitFor();
  await log(rival).getByText("good luck").waitFor();
  assert.equal(await log(rival).locator(".said").count(), 1);
  assert.equal(await region(host, "Table").getByRole("img", { name: "Team B" }).count(), 2);
  assert.equal(await region(host, "Table").getByRole("timer").count(), 3);

  await button(rival, "Resign").click();
  await dialog(rival).getByText("Your whole team will lose the game.").waitFor();
  await button(dialog(rival), "Resign").click();
  await region(partner, "Result").getByText("Your team wins!").waitFor();
  await region(rival, "Result")
    .getByText(/Ada. and .Bo. win/)
    .waitFor();
});

test("a hand of Spades is bid and played on its page, and scored by team", async (t) => {
  const site = await Site.open(t);
  const player = await site.guest("Ada");
  const tableId = await seat([player], { game: "spades", options: { max_hands: 1 }, bots: 3, inOrder: true });
  const page = await site.table(tableId, player);
  await button(myMove(page), "Nil").click();
  await log(page)
    .getByText(/Ada. bid nil/)
    .waitFor();
  await myMove(page)
    .getByText(/lead|play a card/)
    .waitFor();
  for (let cards = 0; cards < 2; cards++) await makeMove(page);
  await playOn(player, tableId);
  await assertFinishedAwake(player, tableId);
  await page.getByText("Score sheet").click();
  await page.getByRole("columnheader", { name: /Ada. and .Simple bot 3/ }).waitFor();
  const { scores } = JSON.parse((await player.tables.getTable({ tableId })).gameState?.viewJson ?? "");
  assert.deepEqual((await page.locator(".sheet tfoot td").allInnerTexts()).map(Number), scores);
});

test("friends who search as a party get one team, on the clock that its first player chose", async (t) => {
  const site = await Site.open(t);
  const [ada, bo] = await site.pair();
  const first = await site.visit("#/match/spades", { player: ada });
  await first.getByLabel("Party").selectOption("Me and 1 friend");
  await first.getByLabel("Time for a turn").selectOption("5 min");
  await first.getByLabel("Fill empty seats").selectOption("Never: wait for people");
  await button(first, "Search").click();
  const invitation = new URL(await first.getByLabel("Your friends join with this link").inputValue());
  const friend = await site.visit(invitation.hash, { player: bo });
  await friend.getByText("at 5 min a turn").waitFor();
  await button(friend, "Join the party").click();

  const wish = { game: "spades", turnTime: { seconds: 300n } };
  const strangers = ["Cy", "Di"].map(async (name) => findMatch((await site.guest(name)).lobby, wish));
  const [tableId, ...others] = await Promise.all([tableIdOf(first), tableIdOf(friend), ...strangers]);
  assert.deepEqual(others, [tableId, tableId, tableId]);
  const { gameInfo } = await ada.tables.getTable({ tableId });
  const teamOf = (name: string): unknown =>
    gameInfo?.slots.find(({ playerName }) => playerName === name)?.team;
  assert.deepEqual([teamOf("Bo"), teamOf("Di")], [teamOf("Ada") ?? "none", teamOf("Cy") ?? "none"]);
});
