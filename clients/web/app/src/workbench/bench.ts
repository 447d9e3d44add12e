// The game in hand: how it began and its steps. The server keeps nothing, and plays them under the latest rules.
import { fromJson, type JsonValue } from "@bufbuild/protobuf";
import {
  type MovePort,
  type NotifyUpdateResponse,
  NotifyUpdateResponseSchema,
  PromptSchema,
} from "@croupier/client";
import { batch, effect, signal } from "@preact/signals";
import { loadPage, noteView } from "../games/catalog.ts";
import { forgetErrorsBefore } from "./page-errors.ts";

const STORAGE_KEY = "croupier-workbench";
const PAUSE_MS = 700;
const BOT_MS = 300;
const RECONNECT_MS = 300;

export interface Start {
  game: string;
  seed: number;
  /** 0 for the least that the game takes. */
  slots: number;
  options: string;
  setups: string[];
}

/** A move; or with no slot, the end of a pause. */
export interface Step {
  slot?: number;
  keys?: string[];
}

export interface GameOutline {
  name: string;
  others: string[];
  minSlots: number;
  maxSlots: number;
  optionsSchema: string;
  hasSetup: boolean;
  diagram: string;
}

interface Reply {
  game?: GameOutline | null;
  played: number;
  refusal?: { message: string } | null;
  fault?: string | null;
  table?: { state: unknown; seats: JsonValue[] } | null;
  answer?: JsonValue;
}

export interface Shown {
  /** Changes whenever the table does not simply go on, so that no half-built move outlives it. */
  epoch: number;
  played: number;
  state: unknown;
  /** By slot, and then a spectator's. */
  seats: NotifyUpdateResponse[];
}

const kept = JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? "{}");
export const start = signal<Start>(kept.start ?? { game: "", seed: 1, slots: 0, options: "", setups: [] });
export const steps = signal<Step[]>(kept.steps ?? []);
/** By slot: a `BotLevel`, or 0 for a seat that is played by hand. */
export const bots = signal<number[]>(kept.bots ?? []);
export const game = signal<GameOutline | undefined>(undefined);
export const shown = signal<Shown | undefined>(undefined);
export const problem = signal("");

let build = 0;
let epoch = 0;
/** Counts what has been asked, so that a late answer is dropped. */
let turn = 0;
/** How many steps are shown, while the game is rewound. */
let rewoundTo: number | undefined;

effect(() => sessionStorage.setItem(STORAGE_KEY, JSON.stringify({ start, steps, bots })));

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
const playedSteps = (): Step[] => steps.value.slice(0, shown.value?.played);

async function ask(played: Step[], query?: object): Promise<Reply> {
  const body = JSON.stringify({ start: { ...start.value, pace: PAUSE_MS }, steps: played, query });
  const request = { method: "POST", headers: { "content-type": "application/json" }, body };
  const reply = fetch("play", request).then((response) => response.json());
  return reply.catch(() => ({ played: 0, fault: "The workbench's server has stopped." }));
}

/** While the game cannot be played at all, the last table that could be stays on show. */
async function show(reply: Reply, asked: number): Promise<void> {
  const { played, table, fault, refusal } = reply;
  const module = `${build}/${reply.game?.name}`;
  if (reply.game) await loadPage({ game: reply.game.name, module });
  if (asked !== turn) return;
  const seats = table?.seats.map((seat) => fromJson(NotifyUpdateResponseSchema, seat)) ?? [];
  for (const { gameInfo } of seats) if (gameInfo) gameInfo.module = module;
  const viewJson = seats[0]?.gameState?.viewJson;
  if (reply.game && viewJson) noteView(reply.game.name, JSON.parse(viewJson));
  const refused = table ? `Step ${played + 1} is refused now` : "The game cannot start";
  batch(() => {
    game.value = reply.game ?? game.value;
    problem.value = fault ?? (refusal ? `${refused}: ${refusal.message}` : "");
    if (table) shown.value = { epoch, played, state: table.state, seats };
  });
  void playOn(asked);
}

async function refresh(): Promise<void> {
  const asked = ++turn;
  epoch++;
  await show(await ask(steps.value.slice(0, rewoundTo)), asked);
}

/** A step that the game fails on is kept, so that it is tried again once the rules are mended. */
async function take(step: Step): Promise<void> {
  const [longer, asked] = [[...playedSteps(), step], ++turn];
  const reply = await ask(longer);
  if (asked !== turn) return;
  if (reply.refusal) {
    void playOn(asked);
    throw new Error(reply.refusal.message);
  }
  [steps.value, rewoundTo] = [longer, undefined];
  if (reply.fault) epoch++;
  await show(reply, asked);
}

/** Ends a pause, or has a bot move. Neither happens while there are steps to go forward to. */
async function playOn(asked: number): Promise<void> {
  const { stageId, currentSlots = [] } = shown.value?.seats[0]?.gameState ?? {};
  if (problem.value || stageId === "finished" || shown.value?.played !== steps.value.length) return;
  const decides = (slot: number): boolean => Boolean(shown.value?.seats[slot]?.gameDecision?.decisionId);
  const slot = currentSlots.find((it) => bots.value[it] && decides(it));
  if (slot === undefined && currentSlots.length > 0) return;
  const thinking =
    slot === undefined ? undefined : ask(steps.value, { bot: { slot, level: bots.value[slot] } });
  const [reply] = await Promise.all([thinking, sleep(thinking ? BOT_MS : PAUSE_MS)]);
  if (asked !== turn) return;
  if (reply?.fault) problem.value = reply.fault;
  else await take(reply ? { slot, keys: reply.answer as string[] } : {}).catch(report);
}

function report(error: Error): void {
  turn++;
  problem.value = `A bot's move is refused: ${error.message}`;
}

export function portOf(slot: number): MovePort {
  return {
    async buildMove({ move }) {
      const { answer, fault, refusal } = await ask(playedSteps(), { prompt: { slot, keys: move } });
      if (fault) problem.value = fault;
      if (!answer) throw new Error(refusal?.message ?? "the game failed");
      return { prompt: fromJson(PromptSchema, answer) };
    },
    playerTurn: ({ move }) => take({ slot, keys: move }),
  };
}

export function restart(changes: Partial<Start>): Promise<void> {
  [start.value, steps.value, rewoundTo] = [{ ...start.value, ...changes }, [], undefined];
  return refresh();
}

export function rewind(count: number): Promise<void> {
  rewoundTo = count;
  return refresh();
}

/** Forgets the steps after the one on show. */
export function playOnFromHere(): Promise<void> {
  [steps.value, rewoundTo] = [playedSteps(), undefined];
  return refresh();
}

export function seatBot(slot: number, level: number): void {
  bots.value = Object.assign([...bots.value], { [slot]: level });
  void playOn(++turn);
}

/** Shows the game anew after each build, and when a server that was stopped is back. */
export async function followBuilds(): Promise<never> {
  for (;;) {
    const next = fetch(`after/${build}`).then((response) => response.json());
    const number: number | undefined = await next.catch(() => undefined);
    if (number === undefined) await sleep(RECONNECT_MS);
    else {
      build = number;
      forgetErrorsBefore(build);
      void refresh();
    }
  }
}
