import "../styles/base.css";
import "../styles/controls.css";
import "../styles/table.css";
import "../styles/seat.css";
import "../styles/prompt.css";
import "../styles/side.css";
import "./workbench.css";
import { render, type VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { runBroughtPages } from "../games/catalog.ts";
import { Select } from "../ui/fields.tsx";
import {
  bots,
  followBuilds,
  game,
  playOnFromHere,
  problem,
  rewind,
  type Shown,
  type Step,
  shown,
  start,
  steps,
} from "./bench.ts";
import { Diagram } from "./diagram.tsx";
import { pageError, watchPageErrors } from "./page-errors.ts";
import { PlayerChoice, SeatPanel } from "./seat-panel.tsx";
import { Settings } from "./settings.tsx";

function wordsOf({ slot, keys = [] }: Step): string {
  return slot === undefined ? "The pause ends" : `Slot ${slot}: ${keys.join(" ") || "lets it go"}`;
}

function Steps({ played }: { played: number }): VNode {
  const titles = [`The start, with seed ${start.value.seed}`, ...steps.value.map(wordsOf)];
  return (
    <>
      <ol class="steps" aria-label="Steps">
        {[...titles.entries()].reverse().map(([count, title]) => (
          <li key={count} class={count > played ? "ahead" : ""}>
            <button type="button" aria-current={count === played} onClick={() => rewind(count)}>
              {count > 0 ? `${count}. ${title}` : title}
            </button>
          </li>
        ))}
      </ol>
      {played < steps.value.length && (
        <button type="button" class="button small" onClick={playOnFromHere}>
          Play on from here
        </button>
      )}
    </>
  );
}

/** `watched` is `turn`, `all`, or an index of `seats`. */
function Seats({ table: { seats, epoch }, watched }: { table: Shown; watched: string }): VNode {
  const slots = seats.length - 1;
  // While only bots move, the seat that was followed last stays.
  const followed = useRef(0);
  const isDue = (slot: number): boolean =>
    Boolean(seats[slot]?.gameDecision?.decisionId) && !bots.value[slot];
  if (!isDue(followed.current)) followed.current = [...seats.keys()].find(isDue) ?? followed.current;
  const one = Math.min(watched === "turn" ? followed.current : Number(watched), slots);
  return (
    <div class={watched === "all" ? "seat-panels several" : "seat-panels"}>
      {[...seats.entries()]
        .filter(([at]) => (watched === "all" ? at < slots : at === one))
        .map(([at, seen]) => (
          <SeatPanel key={`${epoch} ${at}`} seen={seen} seat={at < slots ? at : undefined} />
        ))}
    </div>
  );
}

function Workbench(): VNode {
  const [watched, setWatched] = useState("turn");
  const [outline, table] = [game.value, shown.value];
  const failure = problem.value || pageError.value;
  const slots = [...(table?.seats.slice(1).keys() ?? [])];
  const viewpoints: [string, string][] = [
    ["turn", "Whoever is to move"],
    ["all", "All seats"],
    ...slots.map((slot): [string, string] => [`${slot}`, `Slot ${slot}`]),
    [`${slots.length}`, "A spectator"],
  ];
  return (
    <main class="workbench">
      <div>
        <header>
          <h1>{outline?.name ?? "Workbench"}</h1>
          <Select label="Show" name="watched" options={viewpoints} initial={watched} onChange={setWatched} />
          {slots.map((slot) => (
            <PlayerChoice key={slot} slot={slot} />
          ))}
        </header>
        {failure && (
          <pre class="problem" role="alert">
            {failure}
          </pre>
        )}
        {table && <Seats table={table} watched={watched} />}
      </div>
      <aside class="panel" aria-label="Tools">
        <details open>
          <summary>Steps</summary>
          {table && <Steps played={table.played} />}
        </details>
        <details open>
          <summary>Stages</summary>
          {outline && <Diagram mermaid={outline.diagram} current={table?.seats[0]?.gameState?.stageId} />}
        </details>
        <details open>
          <summary>The whole state</summary>
          <pre data-state>{compact(table?.state)}</pre>
        </details>
        <details open>
          <summary>New game</summary>
          {outline && <Settings outline={outline} slots={slots.length || outline.minSlots} />}
        </details>
      </aside>
    </main>
  );
}

/** JSON in which each list of plain values takes one line. */
function compact(value: unknown, indent = "\n"): string {
  if (typeof value !== "object" || !value) return JSON.stringify(value) ?? "";
  const [isList, inner] = [Array.isArray(value), `${indent}  `];
  const parts = Object.entries(value).map(([key, it]) => `${isList ? "" : `${key}: `}${compact(it, inner)}`);
  const isFlat = isList && Object.values(value).every((it) => typeof it !== "object" || !it);
  const body = isFlat ? parts.join(", ") : `${inner}${parts.join(`,${inner}`)}${indent}`;
  return isList ? `[${body}]` : `{${body}}`;
}

watchPageErrors();
runBroughtPages();
render(<Workbench />, document.getElementById("app") as HTMLElement);
void followBuilds();
