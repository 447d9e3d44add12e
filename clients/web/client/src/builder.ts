import { equals } from "@bufbuild/protobuf";
import { answersAlong, type Command, type Manner, type MovePort, unanswered } from "./command.ts";
import { type GameDecision, type Prompt, PromptSchema } from "./gen/croupier/v1/table_pb.ts";
import { newRequestId } from "./transport.ts";

/** The decision id of a move that answers none. */
const SIDE_MOVE = 0n;

type Listener = (command: Command | undefined) => void;

interface Draft {
  /** The prompts answered so far, then the open one. */
  trail: Prompt[];
  chosen?: string[];
  sent?: string[];
  error?: unknown;
}

/**
 * Builds any game's moves from the server's prompts. It is the one driver of its table's input: starting
 * another command, or losing the decision, ends the command in hand and drops the answers due to it.
 */
export class CommandBuilder {
  /** Builds side moves. It is apart from this builder, so that neither ends the other's command. */
  readonly side: CommandBuilder | undefined;
  readonly #port: MovePort;
  readonly #tableId: bigint;
  readonly #onChange: Listener;
  #decision: { id: bigint; first: Prompt; base: Prompt } | undefined;
  #draft: Draft | undefined;
  #manner: Manner = {};
  /** Whether the latest call to the server has led on to another prompt of the same command. */
  #ledOn = Promise.resolve(false);

  /** With `onSideChange`, the player's side moves are built too: see `side`. */
  constructor(port: MovePort, tableId: bigint, onChange: Listener, onSideChange?: Listener) {
    this.#port = port;
    this.#tableId = tableId;
    this.#onChange = onChange;
    this.side = onSideChange && new CommandBuilder(port, tableId, onSideChange);
  }

  /**
   * Call with each decision that arrives. Where the decision offers `usualVerb`, that is chosen for the
   * player, so that a board can show what may be picked; `cancel` returns there.
   */
  async offer(decision: GameDecision | undefined, usualVerb?: string, manner: Manner = {}): Promise<void> {
    const { decisionId = SIDE_MOVE, prompt, sidePrompt } = decision ?? {};
    const opening = [this.#open(decisionId, decisionId ? prompt : undefined, manner, usualVerb)];
    if (this.side) opening.push(this.side.#open(SIDE_MOVE, sidePrompt, manner));
    await Promise.all(opening);
  }

  /** Sends a whole move that answers no decision, such as one of a decision's `undoMoves`. It rejects if refused. */
  async send(move: string[]): Promise<void> {
    await this.#port.playerTurn({
      tableId: this.#tableId,
      move,
      decisionId: SIDE_MOVE,
      requestId: newRequestId(),
    });
  }

  /** Answers the open question; or, where it takes several options, picks or unpicks this one. */
  async choose(key: string): Promise<void> {
    const draft = this.#draft;
    const question = draft?.trail.at(-1)?.question;
    if (!draft || draft.sent || !question) return;
    if (question.count <= 1) return this.#answer(draft, [key]);
    const { trail, chosen = [] } = draft;
    if (chosen.includes(key)) this.#show({ trail, chosen: chosen.filter((other) => other !== key) });
    else this.#show({ trail, chosen: [...chosen, key].slice(-question.count) });
  }

  /**
   * A tap on a place of the board. It answers the question, but while a piece is held, a tap on that piece puts it
   * down, and a tap on another picks that one up. A tap that comes before the next question waits for it.
   */
  async touch(key: string): Promise<void> {
    while (this.#draft?.sent) if (!(await this.#ledOn)) return;
    const [before, open] = this.#draft?.trail.slice(-2) ?? [];
    const isPiece = this.#picksUp(before) && before?.question?.options.includes(key);
    await (isPiece && !open?.question?.options.includes(key) ? this.revise(key) : this.choose(key));
  }

  /** The end of a drag: answers with `to`, but only if the piece at `from` has been picked up. */
  async put(from: string, to: string): Promise<void> {
    while (this.#draft?.sent) if (!(await this.#ledOn)) return;
    const [before, open] = this.#draft?.trail.slice(-2) ?? [];
    if (open?.move.at(-1) === from && this.#picksUp(before)) await this.choose(to);
  }

  /** Sends the options picked once there are enough, or a move that is complete. */
  async confirm(): Promise<void> {
    const draft = this.#draft;
    if (!draft || draft.sent) return;
    const chosen = draft.chosen ?? [];
    if (chosen.length === (draft.trail.at(-1)?.question?.count ?? 0)) await this.#answer(draft, chosen);
  }

  /** Ends the command in hand, and starts one with these keys. Keys that make a whole move play it. */
  async start(keys: string[]): Promise<void> {
    if (this.#decision) await this.#advance({ trail: [this.#decision.base] }, keys, false);
  }

  /** Lets a chance to react go: a decision with `mayIgnore`. */
  async decline(): Promise<void> {
    if (this.#draft && !this.#draft.sent) await this.#advance(this.#draft, [], true);
  }

  /** Picks up another piece: puts this key in place of the latest answer. The same key takes it back. */
  async revise(key: string): Promise<void> {
    const [before, open] = this.#draft?.trail.slice(-2) ?? [];
    const answeredByPlayer = before && open?.move.length === before.move.length + 1;
    if (answeredByPlayer) this.back();
    if (open?.move.at(-1) !== key || !answeredByPlayer) await this.choose(key);
  }

  /** Takes back the latest pick or answer. */
  back(): void {
    if (!this.#draft || this.#draft.sent) return;
    const { trail, chosen = [] } = this.#draft;
    if (chosen.length > 0) this.#show({ trail, chosen: chosen.slice(0, -1) });
    else if (trail.length > 1) this.#show({ trail: trail.slice(0, -1) });
  }

  /** Takes back every answer. */
  cancel(): void {
    if (this.#decision && !this.#draft?.sent) this.#show({ trail: [this.#decision.base] });
  }

  async #open(id: bigint, first: Prompt | undefined, manner: Manner, usualVerb?: string): Promise<void> {
    const before = this.#decision?.id === id ? this.#decision : undefined;
    if (first && before && equals(PromptSchema, first, before.first)) return;
    // Somebody's side move has changed the options of the same decision. What the player has begun goes on.
    const begun = before && !this.#draft?.sent ? (this.#draft?.trail.slice(1) ?? []) : [];
    const open = first && { id, first, base: unanswered(first, 0, manner) };
    this.#decision = open;
    this.#manner = manner;
    this.#show(open && { trail: [open.base, ...begun] });
    const verbs = first?.move.length === 0 && !first.question?.last ? first.question?.options : undefined;
    const latest = begun.at(-1);
    if (open && latest) {
      await this.#attempt({ trail: [open.base, ...begun] }, latest.move, async (move) => ({
        trail: [open.base, ...begun.slice(0, -1), (await this.#build(move)) ?? latest],
      }));
    } else if (open && usualVerb && verbs?.includes(usualVerb)) {
      await this.#attempt({ trail: [open.first] }, [usualVerb], async (move) => {
        open.base = (await this.#build(move)) ?? open.first;
        return { trail: [open.base] };
      });
    }
  }

  #answer(draft: Draft, keys: string[]): Promise<void> {
    const prompt = draft.trail.at(-1);
    const move = [...(prompt?.move ?? []), ...keys];
    return this.#advance(
      draft,
      move,
      !prompt?.question || (prompt.question.last && !this.#isConfirmed(move)),
    );
  }

  /** Whether the answer to this prompt picks a piece up. */
  #picksUp(prompt: Prompt | undefined): boolean {
    const [firstStep] = this.#manner.steps?.[prompt?.move[0] ?? ""] ?? [];
    return firstStep !== undefined && prompt?.question?.name === firstStep;
  }

  #isConfirmed([verb = ""]: string[]): boolean {
    return this.#manner.confirmed?.includes(verb) ?? false;
  }

  #advance(from: Draft, keys: string[], complete: boolean): Promise<void> {
    const { id: decisionId = SIDE_MOVE } = this.#decision ?? {};
    return this.#attempt(from, keys, async (move, isCurrent) => {
      const next = complete ? undefined : await this.#build(move);
      if (next && (next.question || this.#isConfirmed(move))) return { trail: [...from.trail, next] };
      const whole = next?.move ?? move;
      if (!isCurrent()) return from;
      if (decisionId === SIDE_MOVE) {
        await this.send(whole);
        // No new decision need follow a side move, so the next one can begin at once.
        return { trail: from.trail.slice(0, 1) };
      }
      await this.#port.playerTurn({ tableId: this.#tableId, move: whole, decisionId });
      return { trail: from.trail, sent: whole };
    });
  }

  async #build(move: string[]): Promise<Prompt | undefined> {
    const { prompt } = await this.#port.buildMove({ tableId: this.#tableId, move });
    return prompt && unanswered(prompt, move.length, this.#manner);
  }

  /** Shows what `step` leads to, or `from` with its error, unless the command has ended meanwhile. */
  async #attempt(
    from: Draft,
    move: string[],
    step: (move: string[], isCurrent: () => boolean) => Promise<Draft>,
  ): Promise<void> {
    const waiting = { ...from, sent: move, error: undefined };
    const isCurrent = (): boolean => this.#draft === waiting;
    this.#show(waiting);
    this.#ledOn = step(move, isCurrent)
      .catch((error: unknown): Draft => ({ ...from, error }))
      .then((outcome) => {
        if (!isCurrent()) return false;
        this.#show(outcome);
        return !outcome.sent && !outcome.error;
      });
    await this.#ledOn;
  }

  #show(draft: Draft | undefined): void {
    this.#draft = draft;
    const prompt = draft?.trail.at(-1);
    if (!this.#decision || !draft || !prompt) {
      this.#onChange(undefined);
      return;
    }
    const { trail, chosen = [], sent, error } = draft;
    const { id: decisionId, first } = this.#decision;
    const canGoBack = !sent && (trail.length > 1 || chosen.length > 0);
    const { move, question } = prompt;
    const answers = answersAlong(trail);
    this.#onChange({ decisionId, first, move, answers, question, chosen, sent, canGoBack, error });
  }
}
