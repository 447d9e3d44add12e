import type { AuditEntry } from "@croupier/client/admin";
import type { VNode } from "preact";
import { type Columns, List, Screen, TableLink, Tag, Time } from "./parts.tsx";
import { admin } from "./session.tsx";

const COLUMNS: Columns<AuditEntry> = {
  Time: ({ time }) => <Time at={time} />,
  Who: ({ actor }) => <bdi>{actor}</bdi>,
  Action: ({ action, refusal }) => (
    <>
      {action} {refusal && <Tag tone="bad">{refusal}</Tag>}
    </>
  ),
  About: ({ playerId, tableId }) =>
    playerId ? <a href={`#/player/${playerId}`}>{`Player ${playerId}`}</a> : <TableLink tableId={tableId} />,
  Detail: ({ detail }) => <bdi>{detail}</bdi>,
};

export function AuditList({ playerId }: { playerId?: bigint }): VNode {
  return (
    <List
      load={(pageToken) => admin().listAuditEntries({ playerId, pageToken })}
      rowsOf={({ entries }) => entries}
      columns={COLUMNS}
      empty="There are no entries."
    />
  );
}

export function AuditLog(): VNode {
  return (
    <Screen title="Audit log">
      <section class="panel">
        <AuditList />
      </section>
    </Screen>
  );
}
