import type { MessageInitShape } from "@bufbuild/protobuf";
import {
  BotLevel,
  type CreateTableRequestSchema,
  type Game,
  newRequestId,
  Refusal,
  type TableInfo,
} from "@croupier/client";
import { usualSlots } from "../games/catalog.ts";
import { seatOf } from "../my-tables.ts";
import { go, tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn, me, myId, refreshMe } from "../session.ts";
import { confirmed } from "../ui/confirm.tsx";
import { plural } from "../words.ts";

type Settings = MessageInitShape<typeof CreateTableRequestSchema>;

/** Where a player wants to sit, and what they bring. The server chooses whatever is unset. */
export interface SeatWish {
  slotIndex?: number;
  setupJson?: string;
}

/** Nobody waits for a player who is alone with bots, so their clock is long. */
const ALONE = { private: true, turnTime: { seconds: 600n } };

/** A table that a lost connection has left half made. Asking for the same again finishes it. */
let unfinished: { wish: string; requestId: string; tableId?: bigint } | undefined;

/** Makes a table, seats the player and `bots` bots, and goes there. */
export async function openTable(settings: Settings, bots = 0, seat: SeatWish = {}): Promise<void> {
  await ensureSignedIn();
  const wish = JSON.stringify([myId.peek(), settings, seat], (_, it) =>
    typeof it === "bigint" ? `${it}` : it,
  );
  if (unfinished?.wish !== wish) {
    await abandon();
    // The server refuses only at the seat, which would leave an empty table in the list.
    if (settings.stake) await chipsFor(settings.stake);
  }
  unfinished ??= { wish, requestId: newRequestId() };
  const { requestId } = unfinished;
  try {
    const { table: { tableId = 0n } = {}, inviteCode } = await croupier.lobby.createTable({
      ...settings,
      requestId,
    });
    unfinished = { wish, requestId, tableId };
    await join(tableId, inviteCode, seat);
    for (let bot = 0; bot < bots; bot++) {
      await croupier.lobby.addBot({ tableId, level: BotLevel.SIMPLE, requestId: `${requestId}/${bot}` });
    }
    unfinished = undefined;
    go(tableLink(tableId, inviteCode));
  } catch (error) {
    if (!Refusal.is(error, "ERROR_UNAVAILABLE")) await abandon();
    throw error;
  }
}

/** Takes the stake back from a half-made table, and takes the table off the list. */
async function abandon(): Promise<void> {
  const tableId = unfinished?.tableId;
  if (tableId) {
    await croupier.lobby.closeTable({ tableId }).catch((error: unknown) => {
      if (Refusal.is(error, "ERROR_UNAVAILABLE")) throw error;
    });
  }
  unfinished = undefined;
}

export function playBots(game: Game, options: object = {}, slotIndex?: number): Promise<void> {
  const slotCount = usualSlots(game);
  const settings = { ...ALONE, game: game.game, slotCount, optionsJson: JSON.stringify(options) };
  return openTable(settings, slotCount - 1, { slotIndex });
}

export async function sitAt(
  { tableId, stake }: TableInfo,
  inviteCode = "",
  seat: SeatWish = {},
): Promise<void> {
  await ensureSignedIn();
  if (!(await agreesToStake(stake))) return;
  await join(tableId, inviteCode, seat);
  go(tableLink(tableId, inviteCode));
}

export async function rematch({ tableId, stake }: TableInfo): Promise<void> {
  if (await agreesToStake(stake)) go(tableLink((await croupier.lobby.rematch({ tableId })).tableId));
}

/** A join that fails may have worked and lost its reply, or be the repeat of one that did. The table knows. */
async function join(tableId: bigint, inviteCode: string, seat: SeatWish): Promise<void> {
  await croupier.lobby.joinTable({ tableId, inviteCode, ...seat }).catch(async (error: unknown) => {
    if (!Refusal.is(error, "ERROR_UNAVAILABLE", "ERROR_JOINED_ALREADY")) throw error;
    const { gameInfo } = await croupier.tables.getTable({ tableId, inviteCode, spectate: true });
    if (!gameInfo || seatOf(gameInfo) === undefined) throw error;
  });
}

/** The player's balance, which must cover `stake`. */
async function chipsFor(stake: bigint): Promise<bigint> {
  await refreshMe();
  const chips = me.peek()?.chips ?? 0n;
  if (stake > chips) throw new Error(`you have only ${plural(chips, "chip")}`);
  return chips;
}

async function agreesToStake(stake: bigint): Promise<boolean> {
  if (stake === 0n) return true;
  const chips = await chipsFor(stake);
  return confirmed({
    title: `Stake ${plural(stake, "chip")}?`,
    text: `You have ${plural(chips, "chip")}. Sitting down leaves you ${(chips - stake).toLocaleString()}, and you can lose the whole stake.`,
    agree: `Stake ${plural(stake, "chip")}`,
  });
}
