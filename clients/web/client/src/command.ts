import { create } from "@bufbuild/protobuf";
import { type Prompt, PromptSchema, type Question } from "./gen/croupier/v1/table_pb.ts";

/** The two calls that building a move needs. `Croupier.tables` is one. */
export interface MovePort {
  buildMove(request: { tableId: bigint; move: string[] }): Promise<{ prompt?: Prompt }>;
  playerTurn(request: {
    tableId: bigint;
    move: string[];
    decisionId: bigint;
    requestId?: string;
  }): Promise<unknown>;
}

/** A move in the making. Each change makes a new one. */
export interface Command {
  /** 0 for a side move. */
  decisionId: bigint;
  /** The decision's first prompt, from which any other command can start. */
  first: Prompt;
  /** The keys so far. */
  move: string[];
  /** The keys after the verb as a player would read them, with labels where there are any. */
  answers: string[];
  /** What is asked next. Unset when the move is complete, and waits for `confirm`. */
  question: Question | undefined;
  /** The options picked so far, of a question that takes several. */
  chosen: string[];
  /** The keys that the server has yet to answer, or has accepted as the move. Only `touch` and `put` are heard meanwhile. */
  sent: string[] | undefined;
  canGoBack: boolean;
  /** Why the latest answer was not taken: usually a `Refusal`. */
  error: unknown;
}

/** How a game's moves are made on a board. */
export interface Manner {
  /**
   * For each verb that moves pieces, the names of its questions, which may repeat: `{ turn: ["from", "to"] }`.
   * The player answers every one of them, even where there is one option, so that a tap always means the same.
   */
  steps?: Record<string, string[]>;
  /** The verbs whose whole move waits for `confirm`. */
  confirmed?: string[];
}

/** What to show for one of a question's options, if the game has given it a label. */
export function labelOf({ options, labels }: Question, key: string): string | undefined {
  return labels[options.indexOf(key)];
}

/** The answer to a question with `amounts`, from an amount for each of its options. */
export function amountsKey({ options }: Question, amounts: number[]): string {
  return options.flatMap((option, at) => (amounts[at] ? `${option}:${amounts[at]}` : [])).join(",") || "none";
}

/** The keys after the verb at the end of a trail of prompts, as a player would read them. */
export function answersAlong(trail: Prompt[]): string[] {
  return (trail.at(-1)?.move ?? []).flatMap((key, at) => {
    if (at === 0) return [];
    const { question } =
      trail.find(({ move, question }) => at < move.length + (question?.count ?? 0) && at >= move.length) ??
      {};
    // The label of an answer that the server gave is not known, and a bare number would say nothing.
    if (!question) return /^\d+$/.test(key) ? [] : [key];
    const shown = (option: string): string => labelOf(question, option) ?? option;
    if (!question.amounts) return [shown(key)];
    return key
      .split(",")
      .map((part) => part.replace(/^(.+):(\d+)$/, (_, option, amount) => `${amount} ${shown(option)}`));
  });
}

/** Asks again the first question that the server has answered by itself, after the player's `given` keys. */
export function unanswered(prompt: Prompt, given: number, { steps }: Manner): Prompt {
  const at = Math.max(1, given);
  const [names, key] = [steps?.[prompt.move[0] ?? ""], prompt.move[at]];
  if (!names || key === undefined) return prompt;
  const question = { name: names[(at - 1) % names.length], options: [key], count: 1 };
  return create(PromptSchema, { move: prompt.move.slice(0, at), question });
}
