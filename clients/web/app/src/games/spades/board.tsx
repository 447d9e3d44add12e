import type { Event, Tally, View } from "@croupier/client/games/spades";
import type { VNode } from "preact";
import { latest, type Scene } from "../../table/scene.ts";
import { teamName } from "../../table/teams.tsx";
import { plural, signed } from "../../words.ts";
import { CardTable } from "../cards/table.tsx";

export function Board({ scene }: { scene: Scene<View, Event> }): VNode {
  const { view, seat, stage, events } = scene;
  const own = (seat ?? 0) % 2;
  const teams = [own, 1 - own];
  const nameOf = (team: number): string =>
    seat === undefined ? teamName(team) : team === own ? "We" : "They";
  const scored = stage === "playing" ? undefined : latest(events, "hand_scored");
  const facts = (
    <>
      {teams.map((team) => (
        <span key={team} class={`standing team-${team}`}>
          {nameOf(team)} <b>{view.scores[team]}</b> <span>({plural(view.bags[team] ?? 0, "bag")})</span>{" "}
        </span>
      ))}
      {view.spades_broken && stage === "playing" && <span>Spades broken</span>}
    </>
  );
  return (
    <CardTable
      // A bid is chosen in the bar, and the cards wait meanwhile.
      scene={stage === "bidding" ? { ...scene, command: undefined } : scene}
      suits="DCHS"
      facts={facts}
      plate={(slot) => <Progress view={view} slot={slot} hasBegun={stage !== "bidding"} />}
    >
      {scored && (
        <ul class="tally rows" aria-label="Points of the last hand">
          {teams.map((team) => (
            <li key={team}>
              <div class="grow">
                <strong>{nameOf(team)}</strong>
                <small>{account(scored.data.tallies[team])}</small>
              </div>
              <b>{signed(scored.data.tallies[team]?.points ?? 0)}</b>
            </li>
          ))}
        </ul>
      )}
    </CardTable>
  );
}

/** A player's bid, and once play has begun their tricks against it. */
function Progress({ view, slot, hasBegun }: { view: View; slot: number; hasBegun: boolean }): VNode {
  const [bid = null, tricks = 0] = [view.bids[slot], view.tricks[slot]];
  if (bid === null) return <>{slot === view.dealer ? "Dealer" : "Yet to bid"}</>;
  if (bid === 0) return tricks > 0 ? <b class="failed">Nil, took {tricks}</b> : <b>Nil</b>;
  return hasBegun ? (
    <>
      Took <b class={tricks >= bid ? "made" : undefined}>{`${tricks} of ${bid}`}</b>
    </>
  ) : (
    <>
      Bid <b>{bid}</b>
    </>
  );
}

/** Where a team's points came from, as "Took 8 of 7, nil +100". */
function account(tally: Tally | undefined): string {
  if (!tally) return "";
  const parts = [
    `Took ${tally.tricks} of ${tally.contract}`,
    tally.nil_points && `nil ${signed(tally.nil_points)}`,
    tally.penalty && `bags ${signed(-tally.penalty)}`,
  ];
  return parts.filter(Boolean).join(", ");
}
