import type { VNode } from "preact";
import { awaitingMe } from "./my-tables.ts";
import { accountLink, route, tableLink } from "./route.ts";
import { SITE_NAME } from "./screen.ts";
import { me } from "./session.ts";
import { Avatar } from "./ui/avatar.tsx";
import { plural } from "./words.ts";

const SECTIONS = { "": "Play", leaderboard: "Leaderboard", history: "History" };

export function Header(): VNode {
  const { page, subject } = route.value;
  const player = me.value;
  const elsewhere = awaitingMe.value.filter(({ info }) => `${info.tableId}` !== subject);
  return (
    <header class="masthead">
      <a class="brand" href="#/" aria-label={SITE_NAME}>
        <img src="icon.svg" alt="" />
        <span class="roomy">{SITE_NAME}</span>
      </a>
      <nav aria-label="Sections">
        {Object.entries(SECTIONS).map(([section, title]) => (
          <a key={section} href={`#/${section}`} aria-current={section === page ? "page" : undefined}>
            {title}
          </a>
        ))}
      </nav>
      {elsewhere[0] && (
        <a class="tag urgent" href={tableLink(elsewhere[0].info.tableId)}>
          <span class="roomy">Your turn at </span>
          {elsewhere.length}
          <span class="roomy"> {elsewhere.length === 1 ? "table" : "tables"}</span>
        </a>
      )}
      {!player?.registered && page !== "account" && (
        <a class="button small" href={accountLink()}>
          Sign in
        </a>
      )}
      {player && (
        <div class="whoami">
          <span class="roomy">
            <bdi>{player.playerName}</bdi>
            <small>{plural(player.chips, "chip")}</small>
          </span>
          <a href={`#/player/${player.playerId}`} aria-label="Your profile">
            <Avatar player={player} />
          </a>
        </div>
      )}
    </header>
  );
}
