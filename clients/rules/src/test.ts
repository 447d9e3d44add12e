// For a game's own tests, which `croupier test` runs in Node.js. A table here is played by the server's own code.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { Defined, Key, Slot } from "./index.ts";

export interface Opening<State> {
  /** The same seed gives the same luck: 0 by default. */
  seed?: number;
  /** By default the least that the game takes. */
  slots?: number;
  options?: object;
  /** By slot. One that is `undefined` or missing is the standard one. */
  setups?: unknown[];
  /** Puts the game in the middle of things: in this state, in this stage, or both. */
  state?: State;
  stage?: string;
}

/** A move, a setup or an option that the rules refuse. */
export class Refusal extends Error {
  readonly rule: string | null;

  constructor({ message, rule }: { message: string; rule: string | null }) {
    super(message);
    this.rule = rule;
  }
}

/** What a lobby would send one viewer, in protobuf's JSON, which leaves out what is 0 or empty. */
interface Seen {
  gameInfo: { slots: { place?: number }[] };
  gameState: { stageId: string; currentSlots?: Slot[]; viewJson: string };
  gameEvents?: { eventType: string; slotIndex?: Slot; dataJson: string }[];
}

interface Reply<State> {
  fault: string | null;
  refusal: { message: string; rule: string | null } | null;
  table: { state: State; seats: Seen[] };
  answer: unknown;
}

/** A table at which a test makes every move. No clock runs, and pauses pass by themselves. */
export class TestTable<State, View> {
  readonly #start: object;
  #steps: { slot: Slot; keys: string[] }[] = [];
  #shown: Reply<State>["table"];

  constructor({ options = {}, setups = [], state, ...rest }: Opening<State>) {
    const json = (value: unknown): string | undefined => JSON.stringify(value);
    const given = Array.from(setups, (setup) => json(setup) ?? "");
    this.#start = { ...rest, options: json(options), setups: given, state: json(state) };
    this.#shown = this.#ask({}).table;
  }

  /** Makes a move, or throws a `Refusal`. With no keys, it lets a chance to react go. */
  play(slot: Slot, ...keys: Key[]): void {
    const steps = [...this.#steps, { slot, keys: keys.map(String) }];
    this.#shown = this.#ask({ steps }).table;
    this.#steps = steps;
  }

  /** The slot's legal moves, up to 1,000, each as its keys. */
  moves(slot: Slot): string[][] {
    return this.#ask({ query: { moves: { slot } } }).answer as string[][];
  }

  /** The whole state, secrets included. */
  get state(): State {
    return this.#shown.state;
  }

  get stage(): string {
    return this.#seenBy(null).gameState.stageId;
  }

  /** The slots that the game waits for. */
  get awaited(): Slot[] {
    return this.#seenBy(null).gameState.currentSlots ?? [];
  }

  /** By slot, from 1, once the game is over. */
  get places(): (number | undefined)[] {
    return this.#seenBy(null).gameInfo.slots.map(({ place }) => place);
  }

  /** What is sent to a slot, or with `null` to a spectator. */
  view(viewer: Slot | null): View {
    return JSON.parse(this.#seenBy(viewer).gameState.viewJson);
  }

  /** Every event so far as that viewer got it, the server's own included. */
  events(viewer: Slot | null): { type: string; slot: Slot | undefined; data: Record<string, unknown> }[] {
    return (this.#seenBy(viewer).gameEvents ?? []).map(({ eventType, slotIndex, dataJson }) => {
      return { type: eventType, slot: slotIndex, data: JSON.parse(dataJson) };
    });
  }

  #seenBy(viewer: Slot | null): Seen {
    return this.#shown.seats.at(viewer ?? -1) as Seen;
  }

  #ask(more: object): Reply<State> {
    const { CROUPIER_TEST_PROGRAM: program, CROUPIER_TEST_RULES: rules } = process.env;
    if (!program || !rules) throw new Error("run this test with `croupier test`");
    const request = JSON.stringify({ start: this.#start, steps: this.#steps, ...more });
    const input = `${readFileSync(rules, "utf8")}\n${request}\n`;
    const output = execFileSync(program, ["play-through"], { input, encoding: "utf8", maxBuffer: 1 << 28 });
    const reply: Reply<State> = JSON.parse(output);
    if (reply.fault) throw new Error(reply.fault);
    if (reply.refusal) throw new Refusal(reply.refusal);
    return reply;
  }
}

/** Starts the folder's game with every slot taken. `game` gives the types. */
export function openTable<State, View>(
  _game: Defined<State, View>,
  opening: Opening<NoInfer<State>> = {},
): TestTable<State, View> {
  return new TestTable(opening);
}
