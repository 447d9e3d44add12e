import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import type { Croupier, Prompt } from "@croupier/client";

interface Settings {
  game: string;
  slotCount?: number;
  options?: object;
  bots?: number;
  tableName?: string;
  stake?: bigint;
  private?: boolean;
  /** In place of the long time for a turn. */
  clock?: { bank: { seconds: bigint }; increment?: { seconds: bigint } };
  /** The players take the first slots, in order. Otherwise the server chooses. */
  inOrder?: boolean;
}

/** A table with no pauses and a long clock, at which `players` sit down, and then the bots. */
export async function seat(
  players: Croupier[],
  { options = {}, bots = 0, inOrder, ...settings }: Settings,
): Promise<bigint> {
  const host = players[0] ?? assert.fail("a table needs a host");
  const timing = { pace: {}, turnTime: settings.clock ? undefined : { seconds: 3600n } };
  const { table, inviteCode } = await host.lobby.createTable({
    ...settings,
    ...timing,
    optionsJson: JSON.stringify(options),
  });
  const { tableId } = table ?? assert.fail("no table");
  for (const [place, player] of players.entries()) {
    await player.lobby.joinTable({ tableId, inviteCode, slotIndex: inOrder ? place : undefined });
  }
  for (let added = 0; added < bots; added++) await host.lobby.addBot({ tableId });
  return tableId;
}

export function eightTables(player: Croupier): Promise<bigint[]> {
  const settings = { game: "hearts", options: { target_score: 500 }, bots: 3 };
  return Promise.all(Array.from({ length: 8 }, () => seat([player], settings)));
}

/** Asks again and again, for up to a minute. */
export async function until(holds: () => Promise<boolean>): Promise<void> {
  const deadline = performance.now() + 60_000;
  while (!(await holds())) {
    assert.ok(performance.now() < deadline, `never came true: ${holds}`);
    await setTimeout(20);
  }
}

export interface Position<V> {
  tableId: bigint;
  player: Croupier;
  view: V;
  /** Unset while the player has no decision. */
  prompt: Prompt | undefined;
}

/** Plays for `players` through the API, at as many new tables as it takes, until one of them sees what is `wanted`. */
export async function reach<V>(
  players: Croupier[],
  settings: Settings,
  wanted: (position: Position<V>) => unknown,
  choose: (moves: string[][], player: Croupier) => string[] | undefined = ([first]) => first,
): Promise<Position<V>> {
  let tableId = await seat(players, settings);
  for (;;) {
    for (const player of players) {
      const { gameState, gameDecision: { prompt, decisionId } = {} } = await player.tables.getTable({
        tableId,
      });
      const position = { tableId, player, view: JSON.parse(gameState?.viewJson ?? ""), prompt };
      if (gameState?.stageId === "finished") tableId = await seat(players, settings);
      else if (await wanted(position)) return position;
      else if (prompt) {
        const { moves } = await player.tables.listMoves({ tableId, limit: 100 });
        await player.tables.playerTurn({
          tableId,
          decisionId,
          move: choose(
            moves.map(({ keys }) => keys),
            player,
          ),
        });
      }
    }
  }
}

export async function chipsOf(player: Croupier): Promise<bigint | undefined> {
  return (await player.lobby.getPlayer({})).player?.chips;
}

/** Plays the player's next `moves` moves through the API, or all that are left. */
export function playOn(player: Croupier, tableId: bigint, moves = Number.POSITIVE_INFINITY): Promise<void> {
  return new Promise((resolve, reject) => {
    let [made, answered] = [0, 0n];
    async function move(decisionId: bigint): Promise<void> {
      const { moves: legal } = await player.tables.listMoves({ tableId, limit: 1 });
      await player.tables.playerTurn({ tableId, decisionId, move: legal[0]?.keys });
    }
    const stop = player.feed.follow(
      { tableId },
      {
        refused: reject,
        update({ gameState, gameDecision: { decisionId = 0n } = {} }) {
          const due = decisionId > answered;
          if (gameState?.stageId === "finished" || (due && made === moves)) {
            stop();
            resolve();
          } else if (due) {
            [made, answered] = [made + 1, decisionId];
            move(decisionId).catch(reject);
          }
        },
      },
    );
  });
}

export async function eventTypes(player: Croupier, tableId: bigint): Promise<string[]> {
  const types: string[] = [];
  for (let more = true; more; ) {
    const page = await player.tables.getEvents({ tableId, fromIndex: BigInt(types.length) });
    types.push(...page.gameEvents.map(({ eventType }) => eventType));
    more = page.more;
  }
  return types;
}

/** The stand-in AI finishes any game, so a finish counts only if nobody fell asleep. */
export async function assertFinishedAwake(player: Croupier, tableId: bigint): Promise<void> {
  const types = await eventTypes(player, tableId);
  assert.equal(types.at(-1), "table_finished");
  assert.ok(!types.includes("player_slept"));
}
