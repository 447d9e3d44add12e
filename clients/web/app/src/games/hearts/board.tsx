import type { Event, Options, View } from "@croupier/client/games/hearts";
import type { VNode } from "preact";
import { latest, type Scene } from "../../table/scene.ts";
import { nameAt, plural } from "../../words.ts";
import { CardTable } from "../cards/table.tsx";

const POINTS_IN_A_HAND = 26;

/** Whether the target can end the game before its last hand does. */
function mayReachTarget({ max_hands: hands, target_score: target = 100 }: Options): boolean {
  return !hands || (hands - 1) * POINTS_IN_A_HAND >= target;
}

export function lengthOf(options: Options): string {
  const limits = [
    mayReachTarget(options) && `Game to ${options.target_score ?? 100}`,
    options.max_hands && plural(options.max_hands, "hand"),
  ];
  return limits.filter(Boolean).join(", or ");
}

export function Board({ scene }: { scene: Scene<View, Event> }): VNode {
  const { view, stage, events, info } = scene;
  const options: Options = JSON.parse(info.optionsJson || "{}");
  const scored = stage === "playing" ? undefined : latest(events, "hand_scored");
  const facts = (
    <>
      {mayReachTarget(options) && <span>Game to {view.target_score}</span>}{" "}
      {view.hearts_broken && <span>Hearts broken</span>}
    </>
  );
  const plate = (slot: number): VNode => (
    <>
      Score <b>{view.scores[slot]}</b>
      {stage === "playing" && Boolean(view.points[slot]) && <span class="taken"> +{view.points[slot]}</span>}
    </>
  );
  return (
    <CardTable
      scene={scene}
      suits="CDSH"
      facts={facts}
      plate={plate}
      marked={view.hand.length === 13 ? view.received : []}
    >
      {scored && (
        <ul class="tally rows" aria-label="Points of the last hand">
          {[...scored.data.points.entries()].map(([slot, points]) => (
            <li key={slot}>
              <strong class="grow">{nameAt(info, slot)}</strong>
              <b>{scored.data.moon === slot ? "Moon!" : `+${points}`}</b>
            </li>
          ))}
        </ul>
      )}
      {stage === "passing" && !scored && (
        <svg class={`arrow ${view.pass_direction}`} viewBox="-10 -10 20 20" aria-hidden="true">
          <path d="M0-9 8 0H3V9H-3V0H-8Z" />
        </svg>
      )}
    </CardTable>
  );
}
