import { type TableInfo, TableStatus } from "@croupier/client";
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { gameNamed, games } from "../games/catalog.ts";
import { type MyTable, mySlot, myTables } from "../my-tables.ts";
import { go, tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn, me } from "../session.ts";
import { Action } from "../ui/action.tsx";
import { Paged } from "../ui/paged.tsx";
import { absenceAt, nameAt } from "../words.ts";
import { GameCard } from "./game-card.tsx";
import { teamsOf } from "./seat-fields.tsx";
import { sitAt } from "./seating.ts";
import { LiveRows, TableRow } from "./table-row.tsx";

const REFRESH_MS = 3000;

export function Home(): VNode {
  return (
    <div class="page">
      <div class="hero">
        <h1>Pull up a chair</h1>
        <p>Play the bots at once, invite your friends, or meet someone new. No account needed.</p>
      </div>
      <MyTables />
      <div class="games">
        {games.value.map((game) => (
          <GameCard key={game.game} game={game} />
        ))}
      </div>
      <div class="columns">
        <Listing title="Open tables" status={TableStatus.WAITING} empty="Nobody is waiting. Open a table!" />
        <Listing title="Being played" status={TableStatus.PLAYING} empty="No public game is under way." />
      </div>
    </div>
  );
}

function MyTables(): VNode | null {
  const mine = [...myTables.value.values()].toSorted(
    (a, b) => Number(b.myTurn) - Number(a.myTurn) || Number(a.info.tableId - b.info.tableId),
  );
  // The panel outlasts its last table, or all below it would jump.
  const isShown = useRef(false);
  isShown.current ||= mine.length > 0;
  if (!isShown.current) return null;
  return (
    <section class="panel my-tables" aria-label="Your tables">
      <h2>Your tables</h2>
      <LiveRows tables={mine} empty="You have no game under way.">
        {(table) => <MyTableRow table={table} />}
      </LiveRows>
    </section>
  );
}

function MyTableRow({ table: { info, currentSlots, myTurn, isOut } }: { table: MyTable }): VNode {
  const slot = mySlot(info);
  let detail = `Waiting for ${currentSlots.map((awaited) => nameAt(info, awaited)).join(", ") || "the next round"}`;
  if (info.status === TableStatus.WAITING) detail = `${info.slots.length} of ${info.slotCount} seats taken`;
  if (slot?.sleep) detail = slot.resigned ? "You resigned" : absenceAt(info);
  if (isOut) detail = "You are out";
  return (
    <TableRow info={info} detail={myTurn ? "Waiting for you" : detail}>
      <a class={myTurn ? "button primary small" : "button small"} href={tableLink(info.tableId)}>
        {myTurn ? "Your turn" : "Open"}
      </a>
    </TableRow>
  );
}

function Listing({ title, status, empty }: { title: string; status: TableStatus; empty: string }): VNode {
  return (
    <section class="panel" aria-label={title}>
      <h2>{title}</h2>
      <Paged
        load={(pageToken) => croupier.lobby.getTables({ status, pageToken, pageSize: 8 })}
        everyMs={REFRESH_MS}
      >
        {({ tables }) => (
          <LiveRows tables={tables.map((info) => ({ info }))} empty={empty}>
            {({ info }) => <PublicRow info={info} />}
          </LiveRows>
        )}
      </Paged>
    </section>
  );
}

function PublicRow({ info }: { info: TableInfo }): VNode {
  const [waiting, seated] = [info.status === TableStatus.WAITING, mySlot(info) !== undefined];
  const link = tableLink(info.tableId);
  // A player picks their team, or brings a setup, in the waiting room.
  const hasChoices = teamsOf(info) || gameNamed(info.game)?.setupSchema;
  function watchAsGuest(event: MouseEvent): void {
    if (me.peek()) return;
    event.preventDefault();
    // Should this fail, the table's screen offers it again.
    ensureSignedIn()
      .catch(() => {})
      .then(() => go(link));
  }
  return (
    <TableRow info={info}>
      {waiting && <span class="tag">{`${info.slots.length} / ${info.slotCount}`}</span>}
      {waiting && !seated && !hasChoices ? (
        <Action class="primary small" run={() => sitAt(info)}>
          Join
        </Action>
      ) : (
        <a class="button small" href={link} onClick={watchAsGuest}>
          {seated ? "Open" : waiting ? "Choose a seat" : "Watch"}
        </a>
      )}
    </TableRow>
  );
}
