import type { Command, CommandBuilder, GameDecision } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { Action } from "../ui/action.tsx";
import { useExplanation } from "../ui/failure.ts";
import { humanize, isolated, listed, nameAt } from "../words.ts";
import { Answers, Confirm, wording } from "./answers.tsx";
import type { GamePage, Namer, Scene } from "./scene.ts";

const UNDO_TITLES: Record<string, string> = {
  undo: "Undo",
  ask_takeback: "Take back",
  accept_takeback: "Allow",
  decline_takeback: "Refuse",
};

/** What a player may do in or out of turn: the game's side moves, and taking moves back. */
export function SideMoves({ scene, decision }: { scene: Scene; decision?: GameDecision }): VNode | null {
  const { info, sideCommand, builder } = scene;
  const page = pageOf(info);
  const name: Namer = (slot) => isolated(nameAt(info, slot));
  const pending = [page.pending?.(scene, name), takebackNews(scene, name)].filter(Boolean).join(". ");
  const undoMoves = decision?.undoMoves ?? [];
  const isAsker = scene.takeback?.slotIndex === scene.seat;
  // The bar outlasts its last button, or the board would jump.
  const isShown = useRef(false);
  isShown.current ||= Boolean(sideCommand || pending) || undoMoves.length > 0;
  if (!isShown.current) return null;
  return (
    <section class="bar side-moves" aria-label="Other moves" aria-busy={Boolean(sideCommand?.sent)}>
      <strong role="status">{pending}</strong>
      <div class="buttons">
        {sideCommand && builder?.side && (
          <SideMove command={sideCommand} builder={builder.side} page={page} />
        )}
        {undoMoves.map((verb) => (
          <Action key={verb} run={async () => builder?.send([verb])}>
            {isAsker && verb === "decline_takeback" ? "Never mind" : (UNDO_TITLES[verb] ?? humanize(verb))}
          </Action>
        ))}
      </div>
    </section>
  );
}

function takebackNews({ takeback, seat }: Scene, name: Namer): string | undefined {
  if (!takeback) return undefined;
  if (takeback.slotIndex !== seat) return `${name(takeback.slotIndex)} asks for a takeback`;
  return `Waiting for ${listed(takeback.waitingSlots.map(name))} to allow it`;
}

interface SideMoveProps {
  command: Command;
  builder: CommandBuilder;
  page: GamePage;
}

/** A button for each verb. The further questions show once one has been chosen. */
function SideMove({ command, builder, page }: SideMoveProps): VNode {
  const { first, move, question, canGoBack, sent, error } = command;
  const title = (verb: string): string => page.verbs?.[verb] ?? humanize(verb);
  const refusal = useExplanation(error);
  // The server has chosen a verb that is the only one, but the player has yet to want it.
  const [onlyVerb] = first.move;
  const [wanted, setWanted] = useState<string>();
  const isAtStart = !canGoBack && !sent && !error;
  useEffect(() => {
    if (isAtStart) setWanted(undefined);
  }, [isAtStart]);
  const isOpen = move.length > 0 && (!isAtStart || wanted === onlyVerb);
  function close(): void {
    builder.cancel();
    setWanted(undefined);
  }
  const props = { command, builder, title };
  return (
    <>
      {isOpen && <span class="question">{wording(command, page)}</span>}
      {isOpen || onlyVerb === undefined ? (
        <Answers {...props} />
      ) : (
        <button type="button" class="button" onClick={() => setWanted(onlyVerb)}>
          {title(onlyVerb)}
        </button>
      )}
      {isOpen && question?.count !== 1 && <Confirm {...props} />}
      {isOpen && (
        <button type="button" class="button" onClick={close}>
          Cancel
        </button>
      )}
      {refusal && (
        <p class="failure" role="alert">
          {refusal}
        </p>
      )}
    </>
  );
}
