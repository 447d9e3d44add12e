// Tables in play that wait for a move. Starting a million would take long, so they are copies of a real one.
import { Api } from "../lib/api.js";
import { inParallel, waitFor } from "../lib/processes.js";
import { idField } from "./stored.js";

const LEAST_MOVES = 20;

/** Plays Hearts until a whole state is stored, so that one row holds it. Gives the move that is then open. */
async function playModel({ url, database }) {
  const players = await inParallel(4, () => new Api(url).guest());
  const table_id = await players[0].newTable("hearts");
  for (const player of players) await player.JoinTable({ table_id });
  const lastStep = `(SELECT * FROM steps WHERE table_id = ${table_id} ORDER BY next_index DESC, number DESC LIMIT 1)`;
  for (let [moves, at] = [0, 0]; ; at++) {
    const player = players[at % players.length];
    const { decision_id } = (await player.GetTable({ table_id })).game_decision;
    if (!decision_id) continue;
    const turn = { decision_id, move: (await player.ListMoves({ table_id })).moves[0].keys };
    if (++moves > LEAST_MOVES && (await database.count(`${lastStep} AS last WHERE is_difference = 0`)))
      return { table_id, lastStep, turn, ticket: player.ticket };
    await player.PlayerTurn({ ...turn, table_id });
  }
}

/** Gives the ids of a sample of the tables, and a move that each waits for, with its player's ticket. */
export async function storeWaitingTables(stack, count, sampleSize) {
  const { run, sql } = stack.database;
  const { table_id, lastStep, turn, ticket } = await playModel(stack);
  const isParked = () => stack.database.count(`tables WHERE table_id = ${table_id} AND due_at > 0`);
  await waitFor("the engine to park the model", isParked);

  // As random ids do, these spread over all shards and over the whole of each index.
  const stride = Math.floor(2 ** 52 / count) * 2 - 1;
  const ids = `(SELECT n * ${stride}::bigint AS id FROM generate_series(1, ${count}) n) AS ids`;
  await Promise.all([
    run(`INSERT INTO tables (table_id, game, status, listed, created_at, due_at, info, settings)
      SELECT id, game, status, listed, created_at, due_at, info || ${idField}, settings
      FROM ${ids}, tables WHERE table_id = ${table_id}`),
    run(`INSERT INTO slots (table_id, slot_index, player_id, status, created_at)
      SELECT id, slot_index, player_id, status, created_at FROM ${ids}, slots WHERE table_id = ${table_id}`),
    run(`INSERT INTO steps (table_id, next_index, number, events, is_difference, state)
      SELECT id, next_index, number, events, is_difference, state FROM ${ids}, ${lastStep} AS last`),
  ]);
  // Or PostgreSQL would do these during the measurement.
  sql("VACUUM ANALYZE tables, slots, steps; CHECKPOINT");
  const sample = Array.from({ length: sampleSize }, (_, i) =>
    Math.ceil(((i + Math.random()) * count) / sampleSize),
  );
  return { ids: sample.map((n) => n * stride), turn, ticket };
}
