import type { GameFault } from "@croupier/client/admin";
import type { VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { humanize } from "../words.ts";
import { type Columns, List, Screen, TableLink, Tag, Time } from "./parts.tsx";
import { admin } from "./session.tsx";

const COLUMNS: Columns<GameFault> = {
  Table: ({ tableId }) => <TableLink tableId={tableId} />,
  Game: ({ game, stage }) => (
    <>
      {pageOf(game).title}
      <small>{stage}</small>
    </>
  ),
  Cause: ({ cause }) => <Tag tone="bad">{humanize(cause)}</Tag>,
  During: ({ during }) => during,
  Error: ({ detail }) => <code>{detail}</code>,
  Time: ({ time }) => <Time at={time} />,
};

export function Faults(): VNode {
  return (
    <Screen title="Faulty tables">
      <section class="panel">
        <List
          load={(pageToken) => admin().listFaults({ pageToken })}
          rowsOf={({ faults }) => faults}
          columns={COLUMNS}
          empty="No game's code has failed."
        />
      </section>
    </Screen>
  );
}

export function FaultPanel({
  fault: { cause, during, stage, detail, message },
}: {
  fault: GameFault;
}): VNode {
  return (
    <section class="panel fault" aria-label="Fault">
      <h2 class="label">{`${humanize(cause)} during ${during}, in the stage ${stage}`}</h2>
      <pre>{`${detail}\n${message}`.trim()}</pre>
    </section>
  );
}
