import type { VNode } from "preact";
import { drag } from "../../table/drag.ts";
import type { Scene } from "../../table/scene.ts";
import { Card } from "./card.tsx";

interface HandProps {
  scene: Pick<Scene, "command" | "builder">;
  cards: string[];
  /** Cards to point out, such as those just received. */
  marked: string[];
}

/** The player's cards. One is chosen by a tap, or by dragging it up out of the hand. */
export function Hand({ scene: { command, builder }, cards, marked }: HandProps): VNode {
  const legal = command?.question?.options;
  const picksSeveral = (command?.question?.count ?? 1) > 1;
  function carry(press: PointerEvent, card: string): void {
    const piece = press.currentTarget as HTMLElement;
    const edge = piece.closest(".hand")?.getBoundingClientRect().top ?? 0;
    const isPicked = command?.chosen.includes(card);
    drag(press, { piece, drop: (_, { clientY }) => clientY < edge && !isPicked && builder?.choose(card) });
  }
  const row = cards.length > 8 ? Math.ceil(cards.length / 2) : Math.max(cards.length, 2);
  return (
    <ul class="hand" aria-label="Your hand" style={{ "--row": `${row}` }}>
      {cards.map((card, place) => (
        <li key={card} style={{ "--place": `${place}` }}>
          {/* A card that is not on offer can still be tried: the refusal gives the rule. */}
          <button
            type="button"
            class={`${marked.includes(card) ? "received" : ""} ${command?.sent?.includes(card) ? "sent" : ""}`}
            aria-pressed={picksSeveral ? command?.chosen.includes(card) : undefined}
            aria-disabled={legal && !legal.includes(card)}
            disabled={!command}
            data-choice={legal?.includes(card) ? card : undefined}
            data-steady={command && `${command.decisionId}`}
            onClick={() => builder?.choose(card)}
            onPointerDown={(press) => command && carry(press, card)}
          >
            <Card card={card} />
          </button>
        </li>
      ))}
    </ul>
  );
}
