import type { VNode } from "preact";
import { loadGames } from "./games/catalog.ts";
import { Header } from "./header.tsx";
import { Account, Welcome } from "./lobby/account.tsx";
import { FindMatch } from "./lobby/find-match.tsx";
import { History } from "./lobby/history.tsx";
import { Home } from "./lobby/home.tsx";
import { Leaderboard } from "./lobby/leaderboard.tsx";
import { NewTable } from "./lobby/new-table.tsx";
import { Profile } from "./lobby/profile.tsx";
import { RematchOffer } from "./rematches.tsx";
import { parseId, type Route, route } from "./route.ts";
import { screenTitle } from "./screen.ts";
import { connection, croupier } from "./server.ts";
import { departures, myId, refreshMe } from "./session.ts";
import { LiveTable } from "./table/live-table.tsx";
import { Replay } from "./table/replay.tsx";
import { Confirmation } from "./ui/confirm.tsx";
import { Loaded, Problem, useLoad } from "./ui/loading.tsx";
import { Notices } from "./ui/notices.tsx";

export function App(): VNode {
  const start = useLoad(() => Promise.all([refreshMe(), loadGames(croupier.lobby)]), []);
  const { page, subject } = route.value;
  return (
    <>
      <Header />
      <Notices>
        {connection.value === "reconnecting" && <p class="offline">Reconnecting…</p>}
        <RematchOffer />
      </Notices>
      <main key={`${page}/${subject}/${departures.value}`} tabIndex={-1} aria-label={screenTitle}>
        <Loaded from={start}>{() => screenAt(route.value)}</Loaded>
      </main>
      <Confirmation />
    </>
  );
}

function screenAt({ page, subject, invite, onward }: Route): VNode {
  const id = parseId(subject);
  if (page === "") return <Home />;
  if (["table", "replay", "player"].includes(page) && id && !myId.value) return <Welcome />;
  if (page === "table" && id) return <LiveTable tableId={id} invite={invite} />;
  if (page === "replay" && id) return <Replay tableId={id} invite={invite} />;
  if (page === "player" && id) return <Profile playerId={id} />;
  if (page === "new") return <NewTable game={subject} />;
  if (page === "match") return <FindMatch game={subject} />;
  if (page === "leaderboard") return <Leaderboard game={subject} />;
  if (page === "history") return <History />;
  if (page === "account") return <Account onward={onward} />;
  return <Problem error="there is no such page" />;
}
