// The time of every call, one at a time, on an idle cluster.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { inParallel } from "../lib/processes.js";
import { scaled } from "../lib/settings.js";
import { Socket } from "../lib/socket.js";
import { mapValues, median } from "../lib/statistics.js";
import { bundle, publish } from "../lib/typescript.js";
import { adminCalls, publishingCalls } from "./admin-calls.js";

const PROTOCOLS = ["grpc", "web", "json"];
const WAYS = [...PROTOCOLS, "websocket"];
const ROUNDS = scaled(7);
const STREAMS = ["NotifyEvents", "NotifyUpdate", "FindMatch"];
const PLAY_REQUESTS = {
  PlayerTurn: "turn",
  BuildMove: "build_move",
  Say: "say",
  Resign: "resign",
  WakeUp: "wake_up",
};

const pick = (options, count) =>
  options
    .map((option) => [Math.random(), option])
    .sort(([a], [b]) => a - b)
    .slice(0, count)
    .map(([, option]) => option);

/** Wraps a client so that each call's time is recorded. A stream is timed until its first message. */
function timed(api, lengths, label) {
  return async (method, request, name = method) => {
    if (api.protocol === "json" && STREAMS.includes(method)) return undefined;
    const start = performance.now();
    const result = api[method](request);
    const response = result.next ? (await result.next()).value : await result;
    const key = `${label} ${name}`;
    lengths[key] ??= [];
    lengths[key].push(performance.now() - start);
    await result.return?.();
    return response;
  };
}

async function accounts(api, call, round, url) {
  if (api.protocol !== "json") await call("Check", {}, "health check (the floor)");
  api.ticket = (await call("SignInAsGuest", { player_name: "Bench" })).session.ticket;
  await call("GetPlayer", {});
  await call("UpdatePlayer", { about: `Round ${round}` });
  await call("ListGames", {});
  await call("GetTables", {});
  const other = await new Api(url).guest();
  other.close();
  await call("BlockPlayer", { player_id: other.playerId, blocked: true });
  await call("ListBlockedPlayers", {});
  await call("ReportPlayer", { player_id: other.playerId, reason: "Rude" });
  await call("ExportPlayer", {});
  // Hashing a password is slow on purpose.
  if (round % 5 === 0) {
    const account = { player_name: `Bench ${api.protocol} ${round}`, password: "not a secret" };
    await call("Register", account);
    api.ticket = (await call("SignIn", account)).session.ticket;
    await call("ChangePassword", { password: account.password, new_password: "nor is this" });
    await call("DeletePlayer", { password: "nor is this" });
  } else {
    await call("SignOut", {});
  }
  api.ticket = undefined;
}

async function makeMove(call, table_id, { decision_id, prompt }, name) {
  let { move = [], question } = prompt;
  await call("ListMoves", { table_id });
  await call("BuildMove", { table_id, move });
  // A chance to react may offer nothing, and the empty move declines it.
  while (question?.numbers || question?.options?.length) {
    move = [
      ...move,
      ...(question.numbers ? [`${question.numbers.min ?? 0}`] : pick(question.options, question.count)),
    ];
    if (question.last) break;
    ({ move, question } = (await call("BuildMove", { table_id, move })).prompt);
  }
  await call("PlayerTurn", { table_id, move, decision_id }, name);
}

/** Makes a side move and an undo or a request for one, where the player has them. The others agree. */
async function besideTheTurn(call, players, table_id) {
  const decisionOf = async (player) => (await player("GetTable", { table_id })).game_decision ?? {};
  const { side_prompt: prompt } = await decisionOf(call);
  if (prompt) await makeMove(call, table_id, { prompt }, "PlayerTurn (side move)");
  for (const [player, wanted] of [[call, /^(undo|ask)/], ...players.map((other) => [other, /^accept/])]) {
    const key = (await decisionOf(player)).undo_moves?.find((move) => wanted.test(move));
    if (key) await player("PlayerTurn", { table_id, move: [key] }, `PlayerTurn (${key})`);
  }
}

/** One short game among `players`, each a timed client, from creating the table to the rematch. */
async function oneTable(game, players) {
  const [first] = players;
  const request = { game, slot_count: players.length, pace: { seconds: 0 }, turn_time: { seconds: 7200 } };
  const { table_id } = (await first("CreateTable", request)).table;
  for (const call of players) await call("JoinTable", { table_id });
  await first("Say", { table_id, text: "Good luck" });
  let isOver = false;
  for (let round = 0; round < 4 && !isOver; round++) {
    for (const call of players) {
      const { game_info, game_decision, next_index } = await call("GetTable", { table_id });
      isOver = game_info.status === "TABLE_STATUS_FINISHED";
      if (game_decision?.decision_id) await makeMove(call, table_id, game_decision);
      if (round === 3) await besideTheTurn(call, players, table_id);
      const recent = { table_id, from_index: next_index - 1 };
      for (const method of ["GetEvents", "GetUpdate"]) await call(method, recent);
      for (const method of ["NotifyEvents", "NotifyUpdate"]) await call(method, { tables: [recent] });
    }
  }
  await first("GetTables", { my_turn: true }, "GetTables (my turn)");
  for (const call of players.slice(1)) {
    if ((await call("GetTable", { table_id })).game_info.status !== "TABLE_STATUS_FINISHED") {
      await call("Resign", { table_id });
    }
  }
  await first("GetTable", { table_id, at_index: players.length + 1 }, "GetTable (replay)");
  await first("GetTables", { mine: true, status: "TABLE_STATUS_FINISHED" }, "GetTables (history)");
  await first("GetLeaderboard", { game });
  await first("LeaveTable", await first("Rematch", { table_id }));
}

/** The calls that need the AI. Its long pace keeps it from moving in between. */
async function withBots(game, slots, call) {
  const { table_id } = (await call("CreateTable", { game, slot_count: slots, pace: { seconds: 5 } })).table;
  await call("JoinTable", { table_id });
  for (let slot = 1; slot < slots; slot++) await call("AddBot", { table_id, level: "BOT_LEVEL_RANDOM" });
  await call("LeaveTable", { table_id });
  await call("WakeUp", { table_id });
  await call("FindMatch", { game });
  const unwanted = (await call("CreateTable", { game })).table;
  await call("CloseTable", { table_id: unwanted.table_id });
}

/** A player whose requests at a table go over a WebSocket. Only those are timed. */
async function onSocket(api, lengths, label) {
  const socket = await Socket.open(api);
  const requests = mapValues(PLAY_REQUESTS, (field) => (request) => socket.request({ [field]: request }));
  const [onPlay, otherwise] = [timed(requests, lengths, label), timed(api, {}, label)];
  return (method, ...more) => (method in requests ? onPlay : otherwise)(method, ...more);
}

async function timeAccounts({ url }, protocol, rounds, lengths) {
  const api = new Api(url, { protocol });
  for (let round = 0; round < 2 * rounds; round++)
    await accounts(api, timed(api, lengths, `ms ${protocol}`), round, url);
}

/** `way` is a protocol, or "websocket". */
async function timeTables({ url }, way, rounds, lengths, isWanted = () => true) {
  const [protocol, wrap] = way === "websocket" ? ["grpc", onSocket] : [way, timed];
  const { games } = await new Api(url).ListGames({});
  for (const { game, min_slots } of games.filter(isWanted)) {
    const guest = async () => wrap(await new Api(url, { protocol }).guest(), lengths, `ms ${way} ${game}`);
    const players = await inParallel(min_slots, guest);
    for (let round = 0; round < rounds; round++) {
      await oneTable(game, players);
      await withBots(game, min_slots, players[0]);
    }
  }
}

const worstFirst = (lengths) =>
  Object.fromEntries(Object.entries(mapValues(lengths, median)).sort(([, a], [, b]) => b - a));

/** The players' calls, through gRPC alone. */
export async function timeCalls(stack, rounds) {
  const lengths = {};
  for (const time of [timeAccounts, timeTables]) await time(stack, "grpc", rounds, lengths);
  return worstFirst(lengths);
}

export async function calls() {
  const [stack, lengths] = [await startCluster(), {}];
  const reporter = await new Api(stack.url).guest();
  for (const protocol of PROTOCOLS) {
    await timeAccounts(stack, protocol, ROUNDS, lengths);
    const call = timed(stack.admin({ protocol }), lengths, `ms ${protocol} admin`);
    for (let round = 0; round < ROUNDS; round++)
      await adminCalls(call, reporter, `User ${protocol} ${round}`);
  }
  for (const way of WAYS) await timeTables(stack, way, ROUNDS, lengths);
  return worstFirst(lengths);
}

export async function typeScriptCalls() {
  const [stack, lengths] = [await startCluster(), {}];
  for (const folder of ["hearts", "duel", "large"]) await publish(stack, folder);
  await publishingCalls(timed(stack.admin(), lengths, "ms grpc admin"), bundle("large"));
  for (const way of WAYS) await timeTables(stack, way, ROUNDS, lengths, (game) => game.module);
  return worstFirst(lengths);
}
