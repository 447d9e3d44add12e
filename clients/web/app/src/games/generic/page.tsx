import "./generic.css";
import type { VNode } from "preact";
import type { GamePage, Scene } from "../../table/scene.ts";
import { Seat } from "../../table/seat.tsx";
import { humanize } from "../../words.ts";
import { NOTHING, Value } from "./value.tsx";

/** The page of a game that has none: its view laid out, its prompts as buttons, its events in the log. */
export function genericPage(game: string): GamePage {
  return {
    title: humanize(game),
    blurb: "Take a seat: the table shows every move that you can make.",
    Art,
    Board,
    tell({ type, slot, data }, name) {
      return [slot !== undefined && name(slot), humanize(type), inWords(data)].filter(Boolean).join(" · ");
    },
  };
}

/** `{"high_bid": 7, "lots": ["tea", "salt"]}` as "high bid 7, lots (tea, salt)". */
function inWords(data: object): string {
  const show = (value: unknown): string =>
    value !== null && typeof value === "object" ? `(${inWords(value)})` : String(value ?? NOTHING);
  const parts = Array.isArray(data)
    ? data.map(show)
    : Object.entries(data).map(([key, value]) => `${key.replaceAll("_", " ")} ${show(value)}`);
  return parts.join(", ");
}

function Art(): VNode {
  return <img class="emblem" src="icon.svg" alt="" />;
}

function Board({ scene }: { scene: Scene }): VNode {
  return (
    <div class="generic">
      <div class="seats">
        {scene.info.slots.map(({ slotIndex }) => (
          <Seat key={slotIndex} scene={scene} slot={slotIndex}>{`Slot ${slotIndex}`}</Seat>
        ))}
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll a large view */}
      <section class="panel" aria-label="View" tabIndex={0}>
        <h2 class="label">{humanize(scene.stage)}</h2>
        <Value value={scene.view} scene={scene} />
      </section>
    </div>
  );
}
