import type { MessageInitShape } from "@bufbuild/protobuf";
import { type TableInfo, TableStatus } from "@croupier/client";
import type { ListTablesRequestSchema, ListTablesResponse, TableEntry } from "@croupier/client/admin";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pageOf } from "../games/catalog.ts";
import { titleOf } from "../lobby/table-row.tsx";
import { parseId, route } from "../route.ts";
import { Form } from "../ui/action.tsx";
import { PlayerLink } from "../ui/avatar.tsx";
import { Field, Select } from "../ui/fields.tsx";
import { type Columns, List, Screen, Tag, Time, type Tone } from "./parts.tsx";
import { admin, overview } from "./session.tsx";

type Filter = MessageInitShape<typeof ListTablesRequestSchema>;

const STATUSES: [TableStatus, string, Tone][] = [
  [TableStatus.WAITING, "Waiting", "stake"],
  [TableStatus.PLAYING, "In play", "good"],
  [TableStatus.FINISHED, "Finished", ""],
  [TableStatus.ABORTED, "Aborted", "bad"],
];

export function StatusTag({ info }: { info: TableInfo }): VNode {
  const [, title, tone] = STATUSES.find(([status]) => status === info.status) ?? [];
  return <Tag tone={tone}>{title}</Tag>;
}

const COLUMNS: Columns<TableEntry> = {
  Table: ({ table, externalId }) =>
    table && (
      <>
        <a href={`#/table/${table.tableId}`}>
          <bdi>{titleOf(table)}</bdi>
        </a>
        <small>
          <bdi>{externalId || `${table.tableId}`}</bdi>
        </small>
      </>
    ),
  Game: ({ table }) => table && pageOf(table.game).title,
  Players: ({ table }) => (
    <span class="commas">
      {table?.slots.map((slot) => (
        <PlayerLink key={slot.slotIndex} player={slot} />
      ))}
    </span>
  ),
  Status: ({ table }) => table && <StatusTag info={table} />,
  Created: ({ table }) => <Time at={table?.createTime} />,
};

/** A number may be a table's own id, or the studio's. */
async function search(filter: Filter, id: string, pageToken: string): Promise<ListTablesResponse> {
  const tableId = parseId(id);
  const byId = tableId ? await admin().listTables({ ...filter, tableId } as Filter) : undefined;
  return byId?.tables.length ? byId : admin().listTables({ ...filter, externalId: id, pageToken } as Filter);
}

export function TableList({ filter, id = "" }: { filter: Filter; id?: string }): VNode {
  return (
    <List
      query={`${filter.game}/${filter.status}/${id}`}
      load={(pageToken) => search(filter, id, pageToken)}
      rowsOf={({ tables }) => tables}
      columns={COLUMNS}
      empty="No table fits."
    />
  );
}

export function Tables(): VNode {
  const [{ id, ...filter }, setSearch] = useState({
    id: "",
    game: route.value.subject,
    status: TableStatus.UNSPECIFIED,
  });
  const games = overview.value?.games.map(({ game }): [string, string] => [game, pageOf(game).title]) ?? [];
  const read = async (field: (name: string) => string): Promise<void> =>
    setSearch({ id: field("id").trim(), game: field("game"), status: Number(field("status")) });
  return (
    <Screen title="Tables">
      <section class="panel stack">
        <Form class="inline" run={read} submit="Search">
          <Field label="Table id, or the studio's id" name="id" type="search" />
          <Select label="Game" name="game" options={[["", "Any"], ...games]} initial={filter.game} />
          <Select
            label="Status"
            name="status"
            options={[[0, "Any"], ...STATUSES.map(([status, title]): [number, string] => [status, title])]}
            initial={filter.status}
          />
        </Form>
        <TableList filter={filter} id={id} />
      </section>
    </Screen>
  );
}
