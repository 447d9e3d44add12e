// Every background job with a backlog, and every call, at 20 ms to PostgreSQL and with the default limits.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { startPostgres } from "../lib/postgres.js";
import { inParallel, waitFor } from "../lib/processes.js";
import { startDelayingProxy } from "../lib/proxy.js";
import { scaled } from "../lib/settings.js";
import { timeCalls } from "./calls.js";

const DELAY_MS = 20;
const GAME = "backgammon";
const STEPS_PER_TABLE = 50;
const PATIENCE_SECONDS = 300;

async function secondsOf(work) {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

const emptied = ({ database }, rows) =>
  waitFor(`the end of ${rows}`, async () => (await database.count(rows)) === 0, PATIENCE_SECONDS);

/** Each has an address of their own, as far as the limits can tell. */
const newGuest = (stack, index) =>
  new Api(stack.url, { address: `10.0.${index >> 8}.${index & 255}` }).guest();

/** Each guest creates a staked table, and plays at it against the next. */
const stakedTables = (guests) =>
  inParallel(guests.length, async (index) => {
    const table_id = await guests[index].newTable(GAME, { stake: 10 });
    for (const seat of [0, 1]) await guests[(index + seat) % guests.length].JoinTable({ table_id });
    return table_id;
  });

async function endings(stack, guests, tables) {
  await Promise.all(tables.map((table_id, index) => guests[index].Resign({ table_id })));
  await emptied(stack, "results");
  const paid = await stack.database.count(
    "(SELECT DISTINCT table_id FROM ledger WHERE kind = 'payout') AS paid",
  );
  if (paid !== tables.length) throw new Error(`${paid} of ${tables.length} tables were paid`);
}

async function aborts(stack, tables) {
  await stack.database.run(`INSERT INTO aborts SELECT unnest(ARRAY[${tables}]), 'benchmark'`);
  await emptied(stack, "(SELECT table_id FROM aborts UNION SELECT table_id FROM results) AS owed");
}

async function search(guest) {
  for await (const { table_id } of guest.FindMatch({ game: GAME })) if (table_id) return;
  throw new Error("a search ended without a table");
}

/** Old tables, whose steps have their settings for a state. Their ids lie far below any random one. */
function storeEndedTables({ database }, count) {
  return database.run(`BEGIN;
    INSERT INTO tables (table_id, game, status, listed, created_at, ended_at, due_at, info, settings)
    SELECT id, game, status, 0, 0, 1, -1, info, settings FROM generate_series(1, ${count}) AS id,
      (SELECT * FROM tables WHERE ended_at IS NOT NULL LIMIT 1) AS model;
    INSERT INTO steps (table_id, next_index, number, events, state)
    SELECT table_id, n, n, decode('0a00', 'hex'), settings FROM tables, generate_series(1, ${STEPS_PER_TABLE}) AS n
    WHERE table_id <= ${count};
    COMMIT`);
}

/** A lobby looks for old records as it starts, and then only once a minute. */
async function cleanUpBy(stack, options, rows) {
  const lobby = await stack.startLobby(options);
  await emptied(stack, rows).finally(lobby.stop);
}

/** A lobby renews the tickets of the guests that it has seen, once in a tenth of their lifetime. */
async function renewals(stack, guests) {
  const expiry = Date.now() + 60_000;
  const ids = guests.map((guest) => guest.playerId);
  await stack.database.run(`UPDATE sessions SET expires_at = ${expiry} WHERE player_id IN (${ids})`);
  const { url } = await stack.startLobby({ "session-lifetime": "100s" });
  await Promise.all(guests.map(({ ticket, address }) => new Api(url, { ticket, address }).ListGames({})));
  const due = `sessions WHERE expires_at = ${expiry}`;
  await waitFor("a renewal", async () => (await stack.database.count(due)) < guests.length);
  return secondsOf(() => emptied(stack, due));
}

export async function slowDatabase() {
  const postgres = await startPostgres();
  const way = await startDelayingProxy(postgres, 0);
  const stack = await startCluster({
    postgres,
    engineOptions: { database: way.url },
    lobbyOptions: { database: way.url, limit: undefined, "trusted-proxy": "127.0.0.1" },
  });
  const [crowd, rows] = [2 * scaled(500), scaled(5000, 2)];
  const guests = await inParallel(crowd, (index) => newGuest(stack, index));
  const [toEnd, toAbort] = [await stakedTables(guests), await stakedTables(guests)];
  way.delayMs = DELAY_MS;

  const figures = {};
  const time = async (name, work) => {
    figures[`s ${name}`] = await secondsOf(work);
    console.error(`slow-database: ${name} in ${figures[`s ${name}`].toFixed(1)} s`);
  };
  await time(`${crowd} endings paid`, () => endings(stack, guests, toEnd));
  await time(`${crowd} aborts refunded`, () => aborts(stack, toAbort));
  await time(`${crowd} searchers seated`, () => Promise.all(guests.map(search)));
  await storeEndedTables(stack, rows);
  await time(`${rows} tables of ${STEPS_PER_TABLE} steps packed`, () =>
    emptied(stack, "tables WHERE due_at < 0"),
  );
  await time(`${rows} tables deleted`, () =>
    cleanUpBy(stack, { retention: "1h" }, "tables WHERE ended_at = 1"),
  );
  await postgres.run(`WITH gone AS (INSERT INTO players (name, chips, created_at)
      SELECT 'Gone', 0, 0 FROM generate_series(1, ${rows}) RETURNING player_id)
    INSERT INTO sessions (ticket_hash, player_id, expires_at) SELECT int8send(player_id), player_id, 1 FROM gone`);
  await time(`${rows} sessions deleted`, () => cleanUpBy(stack, {}, "sessions WHERE expires_at = 1"));
  const calls = await timeCalls(stack, scaled(3));
  figures[`s ${crowd} tickets renewed`] = await renewals(stack, guests);
  return { ...figures, ...calls };
}
