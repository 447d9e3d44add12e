// A studio's backend that runs a knock-out tournament from OpenTable and webhooks alone.
//
//   node tournament.js NAME GAME PLAYER_ID...
//
// CROUPIER_URLS lists the lobbies, CROUPIER_KEY is a service key with the scope `write`, and
// WEBHOOK_SECRET is the lobbies' --webhook-secret. Their --webhook-url must lead to PORT.
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Webhook } from "standardwebhooks";

const [name, game, ...players] = process.argv.slice(2);
const { CROUPIER_URLS = "http://127.0.0.1:8080", CROUPIER_KEY, WEBHOOK_SECRET, PORT = "3000" } = process.env;
if (players.length < 2 || !CROUPIER_KEY || !WEBHOOK_SECRET) {
  console.error("usage: CROUPIER_KEY=... WEBHOOK_SECRET=... node tournament.js NAME GAME PLAYER_ID...");
  process.exit(2);
}
const lobbies = CROUPIER_URLS.split(",");
const verifier = new Webhook(WEBHOOK_SECRET);
const MAX_BODY_BYTES = 65_536;

/** For each external id: a promise of its table's last webhook, and the function that resolves it. */
const endings = new Map();

function endingOf(externalId) {
  if (!endings.has(externalId)) {
    const ending = {};
    ending.data = new Promise((resolve) => Object.assign(ending, { resolve }));
    endings.set(externalId, ending);
  }
  return endings.get(externalId);
}

// With the results in a journal, a restart goes on where the tournament stood.
const journal = `${name}.jsonl`;
for (const line of existsSync(journal) ? readFileSync(journal, "utf8").split("\n").filter(Boolean) : []) {
  const data = JSON.parse(line);
  endingOf(data.external_id).resolve(data);
}

/** A webhook may come twice, or before the answer to OpenTable. Resolving a promise is safe in both cases. */
async function receive(request) {
  let body = "";
  for await (const chunk of request.setEncoding("utf8")) {
    body += chunk;
    if (body.length > MAX_BODY_BYTES) throw new Error("the body is too long");
  }
  const { type, data } = verifier.verify(body, request.headers);
  if (["table.finished", "table.aborted"].includes(type) && data.external_id.startsWith(`${name}/`)) {
    appendFileSync(journal, `${JSON.stringify(data)}\n`);
    endingOf(data.external_id).resolve(data);
  }
}

// Only a success tells Croupier that it need not send the webhook again.
const server = createServer((request, response) =>
  receive(request).then(
    () => response.writeHead(204).end(),
    (error) => response.writeHead(400).end(error.message),
  ),
);
await once(server.listen(Number(PORT), "127.0.0.1"), "listening");

/** There is one table for each external id, so it is safe to ask again, and to ask any lobby. */
async function openTable(request) {
  for (let attempt = 0; ; attempt++) {
    const url = `${lobbies[attempt % lobbies.length]}/croupier.v1.AdminService/OpenTable`;
    const answer = await fetch(url, {
      method: "POST",
      headers: { "content-type": "application/json", authorization: `Bearer ${CROUPIER_KEY}` },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(10_000),
    })
      .then(async (response) => ({ status: response.status, text: await response.text() }))
      .catch(() => ({ status: 503 }));
    if (answer.status === 200) return;
    if (answer.status < 500) throw new Error(`OpenTable was refused: ${answer.text}`);
    await sleep(Math.min(100 * 2 ** attempt, 5000));
  }
}

/** After a draw or an abort, the two play again with their seats swapped. */
async function playMatch(matchId, pair) {
  for (let number = 1; ; number++) {
    const seated = number % 2 === 1 ? pair : pair.toReversed();
    const external_id = `${name}/${matchId}/${number}`;
    await openTable({
      game,
      external_id,
      table_name: name,
      seats: seated.map((player_id) => ({ player_id })),
    });
    const { places = [] } = await endingOf(external_id).data;
    if (places[0] === places[1]) continue;
    const [winner, loser] = places[0] < places[1] ? seated : seated.toReversed();
    console.log(`match ${matchId}: ${winner} beats ${loser}`);
    return winner;
  }
}

/** The two halves play at the same time, so a match begins as soon as both its players are known. */
async function winnerOf(entrants, matchId) {
  if (entrants.length === 1) return entrants[0];
  const halves = [0, 1].map((half) => entrants.filter((_, seed) => seed % 2 === half));
  return playMatch(matchId, await Promise.all(halves.map((half, at) => winnerOf(half, 2 * matchId + at))));
}

console.log(`champion: ${await winnerOf(players, 1)}`);
server.close();
server.closeIdleConnections();
