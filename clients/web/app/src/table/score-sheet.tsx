import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import type { Scene } from "./scene.ts";
import { namesOf, teamsAt } from "./teams.tsx";

/** The points of each hand or game so far, for a game that has several. */
export function ScoreSheet({ scene: { info, events } }: { scene: Scene }): VNode | null {
  const { points, scoredByTeam } = pageOf(info);
  const rows = useMemo(
    () => events.map((event) => points?.(event)).filter((row) => row !== undefined),
    [events],
  );
  if (rows.length === 0) return null;
  const columns = [...(scoredByTeam ? teamsAt(info) : info.slots.map((slot) => [slot])).entries()];
  const cells = (of: (column: number) => number | undefined): VNode[] =>
    columns.map(([column]) => <td key={column}>{of(column)}</td>);
  return (
    <details>
      <summary>Score sheet</summary>
      <table class="sheet" aria-label="Score sheet">
        <thead>
          <tr>
            <td />
            {columns.map(([column, players]) => (
              <th key={column} scope="col">
                {namesOf(players)}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {[...rows.entries()].map(([at, row]) => (
            <tr key={at}>
              <th scope="row">{at + 1}</th>
              {cells((column) => row[column])}
            </tr>
          ))}
        </tbody>
        <tfoot>
          <tr>
            <th scope="row">Total</th>
            {cells((column) => rows.reduce((sum, row) => sum + (row[column] ?? 0), 0))}
          </tr>
        </tfoot>
      </table>
    </details>
  );
}
