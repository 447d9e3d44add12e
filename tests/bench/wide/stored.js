import { Api, followToEnd } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { cleanUp, inParallel, waitFor } from "../lib/processes.js";
import { scaled } from "../lib/settings.js";
import { mapValues, prefixed, sum, timeOf } from "../lib/statistics.js";

/** SQL for protobuf's field 1, with `id` as a varint of eight bytes. Appended to a TableInfo, it replaces the id. */
const varint = [0, 1, 2, 3, 4, 5, 6].map((byte) => `(((id >> ${7 * byte}) & 127 | 128) << ${56 - 8 * byte})`);
export const idField = `'\\x08'::bytea || int8send(${varint.join(" | ")} | (id >> 49))`;

/** Playing a million games would take hours, so these rows are copies of two real tables. */
export const fill = ({ from, to, waiting, finished, me, createdAt = "n" }) => `
  CREATE TEMPORARY VIEW numbers AS SELECT n, 1000000000 + n AS id FROM generate_series(${from}::bigint, ${to}) n;
  INSERT INTO players (player_id, name, chips, created_at) OVERRIDING SYSTEM VALUE
    SELECT id, 'Player ' || n, 1000, n FROM numbers;
  INSERT INTO ratings (player_id, game, rating, mean, deviation, games_played)
    SELECT id, 'hearts', n * 7919 % 3000, 25000000, 2000000, 20 FROM numbers;
  INSERT INTO tables (table_id, game, status, listed, created_at, ended_at, info, settings)
    SELECT id, game, status, listed, ${createdAt}, ended_at, info || ${idField}, settings
    FROM numbers JOIN tables ON table_id = CASE WHEN n % 4 = 0 THEN ${waiting} ELSE ${finished} END;
  INSERT INTO slots (table_id, slot_index, player_id, status, created_at)
    SELECT table_id, slot, CASE WHEN slot = 0 AND table_id % 4 = 1 THEN ${me} ELSE table_id - slot END, status, created_at
    FROM tables, generate_series(0, 3) slot
    WHERE table_id BETWEEN 1000000000 + ${from} AND 1000000000 + ${to} AND ended_at IS NOT NULL;
  VACUUM ANALYZE;
  CHECKPOINT;`;

export async function lists() {
  const stack = await startCluster();
  const api = await new Api(stack.url).guest();
  const [waiting, finished] = [await api.newTable("hearts"), await api.newTable("hearts")];
  await api.addBots(finished, 4);
  await followToEnd(api, { table_id: finished, spectate: true });

  const queries = {
    open_tables: ["GetTables", {}],
    open_tables_of_game: ["GetTables", { game: "hearts" }],
    history: ["GetTables", { mine: true, status: "TABLE_STATUS_FINISHED" }],
    leaderboard: ["GetLeaderboard", { game: "hearts" }],
  };
  const timeQueries = async (from, to) => {
    stack.database.sql(fill({ from, to, waiting, finished, me: api.playerId }));
    const times = {};
    for (const [name, [method, request]] of Object.entries(queries)) {
      const page = async (page_token) => {
        const { tables, standings, next_page_token } = await api[method]({ ...request, page_token });
        if ((tables ?? standings).length !== 50) throw new Error(`${name} gave no full page`);
        return next_page_token;
      };
      const second = await page();
      // The first round is warm-up.
      for (let round = 0; round < 2; round++) {
        times[name] = await timeOf(() => page(), scaled(200, 5));
        times[`${name}_page_2`] = await timeOf(() => page(second), scaled(200, 5));
      }
    }
    return times;
  };
  const few = await timeQueries(1, 1000);
  const many = await timeQueries(1001, scaled(1_000_000, 2000));
  const ratios = mapValues(many, (ms, name) => ms / few[name]);
  return { ...prefixed("many / few ", ratios), ...prefixed("ms many ", many), ...prefixed("ms few ", few) };
}

/** Has simple bots play games to their end, and returns how many cards they played. */
async function playGames(stack, game, count) {
  const api = await new Api(stack.url).guest();
  const playOne = async () => {
    const { table_id, slot_count } = (await api.CreateTable({ game, pace: {} })).table;
    await api.addBots(table_id, slot_count, "BOT_LEVEL_SIMPLE");
    let cards = 0;
    await followToEnd(api, { table_id, spectate: true }, ({ event_type }) => {
      if (event_type === "card_played") cards++;
    });
    return cards;
  };
  return sum(await inParallel(count, playOne));
}

export async function storage() {
  const figures = {};
  for (const game of ["hearts", "backgammon", "dice"]) {
    const count = scaled(200);
    const cluster = await startCluster();
    const { sql } = cluster.database;
    const size = () =>
      Number(sql("VACUUM; SELECT sum(pg_total_relation_size(relid)) FROM pg_stat_user_tables"));
    const [empty, log] = [size(), sql("SELECT pg_current_wal_lsn()")];
    const playWave = async () => {
      const cards = await playGames(cluster, game, count);
      await waitFor(
        "packing",
        () => sql("SELECT count(*) FROM tables WHERE due_at IS NOT NULL") === "0",
        120,
      );
      return cards;
    };
    const cards = await playWave();
    const logged = Number(sql(`SELECT pg_current_wal_lsn() - '${log}'`));
    if (cards) figures[`${game} log_bytes_per_move`] = logged / cards;
    figures[`${game} log_bytes_per_game`] = logged / count;
    const first = size();
    // The first wave leaves emptied pages in the index of `steps`, which the later ones reuse.
    const [second, third] = [await playWave().then(size), await playWave().then(size)];
    figures[`${game} disk_bytes_per_game`] = (first - empty) / count;
    figures[`${game} disk_bytes_per_further_game`] = (third - first) / (2 * count);
    figures[`${game} disk_bytes_per_game_of_third_wave`] = (third - second) / count;
    figures[`${game} packs_bytes_per_game`] =
      Number(sql("SELECT pg_total_relation_size(to_regclass('packs'))")) / (3 * count);
    await cleanUp();
  }
  return figures;
}
