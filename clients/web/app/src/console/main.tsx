import "../styles/base.css";
import "../styles/controls.css";
import "../styles/lobby.css";
import "../styles/table.css";
import "../styles/seat.css";
import "../styles/prompt.css";
import "../styles/side.css";
import "../styles/notices.css";
import "./console.css";
import { render, type VNode } from "preact";
import { parseId, type Route, route } from "../route.ts";
import { Confirmation } from "../ui/confirm.tsx";
import { HomeName, Problem } from "../ui/loading.tsx";
import { AuditLog } from "./audit.tsx";
import { Deliveries } from "./deliveries.tsx";
import { Faults } from "./faults.tsx";
import { Games } from "./games.tsx";
import { Keys } from "./keys.tsx";
import { Overview } from "./overview.tsx";
import { PlayerScreen } from "./player.tsx";
import { Players } from "./players.tsx";
import { Reports } from "./reports.tsx";
import { isSignedIn, overview, SignIn, signOut } from "./session.tsx";
import { TableScreen } from "./table.tsx";
import { Tables } from "./tables.tsx";

const SECTIONS: Record<string, [title: string, Screen: () => VNode]> = {
  "": ["Overview", Overview],
  tables: ["Tables", Tables],
  players: ["Players", Players],
  reports: ["Reports", Reports],
  faults: ["Faults", Faults],
  games: ["Games", Games],
  webhooks: ["Webhooks", Deliveries],
  keys: ["Keys", Keys],
  audit: ["Audit log", AuditLog],
};

function screenAt({ page, subject }: Route): VNode {
  const id = parseId(subject);
  if (page === "table" && id) return <TableScreen tableId={id} />;
  if (page === "player" && id) return <PlayerScreen playerId={id} />;
  const [, Screen] = (Object.hasOwn(SECTIONS, page) && SECTIONS[page]) || [];
  return Screen ? <Screen /> : <Problem error="there is no such page" />;
}

function Masthead(): VNode {
  const { page } = route.value;
  const { key, openReports, failedDeliveries } = overview.value ?? {};
  const waiting: Record<string, number | undefined> = { reports: openReports, webhooks: failedDeliveries };
  return (
    <header class="masthead">
      <a class="brand" href="#/" aria-label="Croupier console">
        <img src="/console/icon.svg" alt="" />
        <span class="roomy">Console</span>
      </a>
      {isSignedIn.value && (
        <>
          <nav aria-label="Sections">
            {Object.entries(SECTIONS).map(([section, [title]]) => (
              <a
                key={section}
                href={`#/${section}`}
                aria-current={[page, `${page}s`].includes(section) ? "page" : undefined}
              >
                {title}
                {Boolean(waiting[section]) && <span class="tag urgent">{waiting[section]}</span>}
              </a>
            ))}
          </nav>
          <bdi class="roomy">{key?.name}</bdi>
          <button type="button" class="button small" onClick={signOut}>
            Sign out
          </button>
        </>
      )}
    </header>
  );
}

function Console(): VNode {
  const { page, subject } = route.value;
  return (
    <HomeName.Provider value="overview">
      <Masthead />
      <main key={`${page}/${subject}`}>{isSignedIn.value ? screenAt(route.value) : <SignIn />}</main>
      <Confirmation />
    </HomeName.Provider>
  );
}

render(<Console />, document.getElementById("app") as HTMLElement);
