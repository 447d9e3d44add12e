// What a small move costs in a game whose state and view take 64 KB.
import { deepStrictEqual } from "node:assert";
import { once } from "node:events";
import { applyPatch } from "rfc6902";
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { threadMicros } from "../lib/probe.js";
import { inParallel } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { Socket } from "../lib/socket.js";
import { sum, timeOf } from "../lib/statistics.js";
import { publish } from "../lib/typescript.js";

/** A thin client that asks for differences, and keeps its view by them. */
async function follow(api, table_id) {
  const client = { api, socket: await Socket.open(api) };
  client.socket.on("table", ({ game_state: { view_json, view_patch_json } = {}, game_decision }) => {
    client.decision = game_decision ?? client.decision;
    if (view_json) client.view = JSON.parse(view_json);
    else if (view_patch_json) applyPatch(client.view, JSON.parse(view_patch_json));
  });
  client.see = async (moves) => {
    while (client.view?.moves !== moves)
      await once(client.socket, "table", { signal: AbortSignal.timeout(30_000) });
  };
  await client.socket.request({ follow: { table_id, views: true, view_patches: true } });
  await client.see(0);
  return client;
}

async function measure(stack) {
  // Enough for two whole states to be stored among the differences.
  const moves = scaled(520, 10);
  const players = await inParallel(2, () => new Api(stack.url).guest());
  const table_id = await players[0].newTable("large");
  for (const player of players) await player.JoinTable({ table_id });
  const clients = await Promise.all(players.map((player) => follow(player, table_id)));
  const { sql } = stack.database;
  const read = () => ({
    log: Number(sql("SELECT pg_current_wal_lsn() - '0/0'")),
    stored: Number(sql("SELECT sum(length(events) + coalesce(length(state), 0)) FROM steps")),
    sent: sum(clients.map(({ socket }) => socket.bytes)) / clients.length,
    cpu: stack.total(threadMicros),
  });

  const before = read();
  const ms_per_move = await timeOf(async (made) => {
    const { socket, decision } = clients.find((client) => client.decision.decision_id);
    const move = ["claim", `${2 * made}`];
    await socket.request({ turn: { table_id, move, decision_id: decision.decision_id } });
    for (const client of clients) await client.see(made + 1);
  }, moves);
  const after = read();
  const perMove = (key) => (after[key] - before[key]) / moves;

  const { view_json } = (await players[0].GetTable({ table_id })).game_state;
  deepStrictEqual(clients[0].view, JSON.parse(view_json), "the differences do not add up to the view");
  return {
    stored_bytes_per_move: perMove("stored"),
    log_bytes_per_move: perMove("log"),
    sent_bytes_per_move_and_client: perMove("sent"),
    view_bytes: view_json.length,
    ms_per_move,
    lobby_and_engine_us_per_move: perMove("cpu"),
    ms_per_page_of_history: await timeOf(() => players[0].GetEvents({ table_id }), 9),
  };
}

export const largeRust = async () => measure(await startCluster({ binary: settings.largeServer }));

export async function largeTypeScript() {
  const stack = await startCluster();
  await publish(stack, "large");
  return measure(stack);
}
