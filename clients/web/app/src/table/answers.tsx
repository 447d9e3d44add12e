import { amountsKey, type Command, type CommandBuilder, labelOf, type Question } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Form } from "../ui/action.tsx";
import { humanize, isolated, plural } from "../words.ts";
import type { GamePage } from "./scene.ts";

interface CommandProps {
  command: Command;
  builder: CommandBuilder;
  /** The title of a verb. */
  title: (verb: string) => string;
}

interface QuestionProps {
  question: Question;
  answer: (key: string) => Promise<void>;
  /** The arrow keys walk the controls of a turn, and not those of a side move. */
  isTurn: boolean;
}

/** The open question in words. */
export function wording(
  { move: [verb], answers, question }: Command,
  page: GamePage,
  mayIgnore = false,
): string {
  if (!question) return "Confirm your move, or go back";
  const { name, options, numbers, text } = question;
  // A game whose reactions are secret asks those who have none too.
  if (options.length === 0 && !numbers && !text) return "Others may react";
  if (verb === undefined) return mayIgnore ? "You may react" : "Your turn";
  const soFar = answers.length > 0 ? ` (${answers.map(isolated).join(", ")})` : "";
  const request = `${text ? "write the" : "choose"} ${humanize(name).toLowerCase()}`;
  return page.questions?.[name] ?? `${page.verbs?.[verb] ?? humanize(verb)}${soFar}: ${request}`;
}

/** The controls that answer the open question, of whatever kind it is. */
export function Answers({ command, builder, title }: CommandProps): VNode | null {
  const { decisionId, move, question, chosen } = command;
  if (!question) return null;
  const props = { question, answer: (key: string) => builder.choose(key), isTurn: decisionId > 0n };
  // What has been typed stays through a refusal, and goes with its question.
  const key = JSON.stringify([`${decisionId}`, move]);
  if (question.numbers) return <NumberAnswer key={key} {...props} />;
  if (question.text) return <TextAnswer key={key} {...props} />;
  if (question.amounts) return <AmountsAnswer key={key} {...props} />;
  return (
    <>
      {question.options.map((option, at) => (
        <button
          key={option}
          type="button"
          class={props.isTurn && question.name === "verb" && at === 0 ? "button primary" : "button"}
          aria-pressed={question.count > 1 ? chosen.includes(option) : undefined}
          data-choice={props.isTurn ? option : undefined}
          onClick={() => props.answer(option)}
        >
          <bdi>{labelOf(question, option) ?? (move.length === 0 ? title : humanize)(option)}</bdi>
        </button>
      ))}
    </>
  );
}

/** Sends the picks of a question that takes several, or a whole move that waits for it. */
export function Confirm({ command: { move, question, chosen }, builder, title }: CommandProps): VNode {
  return (
    <button
      type="button"
      class="button primary"
      data-confirm
      disabled={chosen.length !== (question?.count ?? 0)}
      onClick={() => builder.confirm()}
    >
      {question && question.count > 1
        ? `${title(move[0] ?? "confirm")} (${chosen.length}/${question.count})`
        : "Confirm"}
    </button>
  );
}

function NumberAnswer({ question: { name, numbers }, answer, isTurn }: QuestionProps): VNode {
  const [min, max] = [`${numbers?.min}`, `${numbers?.max}`];
  return (
    <Form class="inline" submit="Choose" run={(field) => answer(field("number"))}>
      <input
        type="number"
        name="number"
        aria-label={humanize(name)}
        min={min}
        max={max}
        defaultValue={min}
        required
        data-choice={isTurn || undefined}
      />
      <small>{`${min} to ${max}`}</small>
    </Form>
  );
}

/** The server checks the length, since a browser counts some characters twice. */
function TextAnswer({ question: { name, text }, answer, isTurn }: QuestionProps): VNode {
  const { minLength = 0, maxLength = 0 } = text ?? {};
  return (
    <Form class="inline text-answer" submit="Send" run={(field) => answer(field("text"))}>
      <input
        name="text"
        dir="auto"
        autocomplete="off"
        aria-label={humanize(name)}
        placeholder={range(minLength, maxLength, plural(maxLength, "character"))}
        required={minLength > 0}
        data-choice={isTurn || undefined}
      />
    </Form>
  );
}

function AmountsAnswer({ question, answer, isTurn }: QuestionProps): VNode {
  const { max = [], minTotal = 0, maxTotal = 0 } = question.amounts ?? {};
  const [typed, setTyped] = useState<Record<string, number>>({});
  const amounts = question.options.map((option) => typed[option] ?? 0);
  const total = amounts.reduce((sum, amount) => sum + amount, 0);
  return (
    <Form class="amounts" submit="Choose" run={() => answer(amountsKey(question, amounts))}>
      {question.options.map((option, at) => (
        <label key={option}>
          <bdi>{labelOf(question, option) ?? humanize(option)}</bdi>
          <input
            type="number"
            min={0}
            max={max[at]}
            placeholder={`0–${max[at]}`}
            data-choice={isTurn || undefined}
            onInput={({ currentTarget }) =>
              setTyped({ ...typed, [option]: currentTarget.valueAsNumber || 0 })
            }
          />
        </label>
      ))}
      <small role="status">{`${total} of ${range(minTotal, maxTotal, `${maxTotal}`)}`}</small>
    </Form>
  );
}

function range(min: number, max: number, maxInWords: string): string {
  return min === max ? maxInWords : `${min} to ${maxInWords}`;
}
