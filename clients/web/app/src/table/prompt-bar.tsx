import { type Command, type CommandBuilder, type GameDecision, Refusal } from "@croupier/client";
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { useExplanation } from "../ui/failure.ts";
import { humanize } from "../words.ts";
import { Answers, Confirm, wording } from "./answers.tsx";
import { onTableKey } from "./keyboard.ts";
import type { Scene } from "./scene.ts";

interface PromptProps {
  scene: Scene;
  command: Command;
  builder: CommandBuilder;
  decision: GameDecision | undefined;
}

/** The open question of any game, with a button for each answer that its board does not offer. */
export function PromptBar({ scene, command, builder, decision }: PromptProps): VNode {
  // Before the paint, so that no key is lost once the bar shows.
  useLayoutEffect(() => onTableKey(builder), [builder]);
  const page = pageOf(scene.info);
  const { first, move, question, error } = command;
  const onBoard = page.ask?.(command, scene.view);
  const title = (key: string): string => page.verbs?.[key] ?? humanize(key);
  const begun = move[0] ?? (onBoard ? command.sent?.[0] : undefined);
  const verbs = first.move.length === 0 && begun ? (first.question?.options ?? []) : [];
  const hint = (error instanceof Refusal && error.hint) || decision?.hint;
  const refusal = useExplanation(error);
  // Buttons that a move will need hold their places from its start, so that none slides under a finger.
  const hasSteps = Boolean(page.steps?.[begun ?? ""]) || (question?.count ?? 1) > 1;
  const needsConfirm = question?.count !== 1 || page.confirmed?.includes(begun ?? "");
  return (
    <section
      class="bar turn"
      aria-label="Your move"
      aria-busy={Boolean(command.sent)}
      data-decision={`${command.decisionId}`}
    >
      {refusal ? (
        <strong key="refusal" class="refusal" role="alert">
          {refusal}
        </strong>
      ) : (
        <strong role="status">{onBoard ?? wording(command, page, decision?.mayIgnore)}</strong>
      )}
      <div class="buttons">
        {(hasSteps || command.canGoBack) && (
          <button
            type="button"
            class="button"
            disabled={!command.canGoBack}
            data-steady="back"
            onClick={() => builder.back()}
          >
            Back
          </button>
        )}
        {!onBoard && <Answers command={command} builder={builder} title={title} />}
        {needsConfirm && <Confirm command={command} builder={builder} title={title} />}
        {verbs
          .filter((verb) => verb !== begun)
          .map((verb) => (
            <button key={verb} type="button" class="button" onClick={() => builder.start([verb])}>
              {title(verb)}
            </button>
          ))}
        {decision?.mayIgnore && (
          <button type="button" class="button" onClick={() => builder.decline()}>
            Let it go
          </button>
        )}
      </div>
      {hint && (
        <p class="hint" role="note">
          {hint}
        </p>
      )}
    </section>
  );
}
