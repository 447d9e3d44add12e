import { OnTimeout, type Slot, type TableInfo } from "@croupier/client";
import type { ComponentChildren, VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { useSteadyRows } from "../ui/steady-list.ts";
import { plural, signed } from "../words.ts";
import { timeControlOf } from "./clock-fields.tsx";

export function titleOf(info: TableInfo): string {
  return info.tableName || pageOf(info.game).title;
}

/** What a player should know before sitting down, besides the stake. */
export function termsOf(info: TableInfo): string {
  const page = pageOf(info.game);
  const terms = [
    info.tableName && page.title,
    page.length?.(JSON.parse(info.optionsJson || "{}")),
    timeControlOf(info),
    info.onTimeout === OnTimeout.FORFEIT && "lose on time",
    info.rated && "rated",
  ];
  return terms.filter(Boolean).join(" · ");
}

export function Stake({ info: { stake } }: { info: TableInfo }): VNode | null {
  return stake > 0n ? <span class="tag stake">{`Stake ${plural(stake, "chip")}`}</span> : null;
}

/** What a finished game has done to a player's chips and rating. */
export function Gains({ info, slot }: { info: TableInfo; slot: Slot }): VNode {
  return (
    <span class="gains">
      {info.stake > 0n && <span class="tag stake">{`${signed(slot.winnings)} chips`}</span>}
      {slot.ratingChange !== undefined && <span class="tag">{`${signed(slot.ratingChange)} rating`}</span>}
    </span>
  );
}

interface RowProps {
  info: TableInfo;
  detail?: string;
  /** Shown whole, however narrow the row. The stake, when unset. */
  tags?: ComponentChildren;
  children: ComponentChildren;
}

export function TableRow({
  info,
  detail = termsOf(info),
  tags = <Stake info={info} />,
  children,
}: RowProps): VNode {
  const { Art } = pageOf(info.game);
  return (
    <>
      <span class="thumb felt" aria-hidden="true">
        <Art />
      </span>
      <div class="grow">
        <strong>
          <bdi>{titleOf(info)}</bdi>
        </strong>
        <small>{detail}</small>
        <small class="names">
          {info.slots.map(({ slotIndex, playerName }) => (
            <bdi key={slotIndex}>{playerName}</bdi>
          ))}
        </small>
        {tags}
      </div>
      <div class="buttons">{children}</div>
    </>
  );
}

interface LiveRowsProps<T> {
  tables: T[];
  empty?: string;
  children: (table: T) => VNode;
}

/** A list of tables that changes by itself, but never under the player's hand. */
export function LiveRows<T extends { info: TableInfo }>({
  tables,
  empty,
  children,
}: LiveRowsProps<T>): VNode {
  const [rows, list] = useSteadyRows(tables, ({ info }) => info.tableId);
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    <ul class="rows live" ref={list}>
      {rows.map(({ key, item, gone }) => (
        <li key={key} inert={gone}>
          {children(item)}
        </li>
      ))}
    </ul>
  );
}
