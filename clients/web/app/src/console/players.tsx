import type { Account } from "@croupier/client/admin";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Form } from "../ui/action.tsx";
import { Avatar, PlayerLink } from "../ui/avatar.tsx";
import { Field } from "../ui/fields.tsx";
import { type Columns, List, Screen, Tag, Time } from "./parts.tsx";
import { admin } from "./session.tsx";

export function Standing({ account: { player, banned, muteEndTime } }: { account: Account }): VNode {
  return (
    <span class="gains">
      <Tag>{player?.registered ? "Registered" : "Guest"}</Tag>
      {banned && <Tag tone="bad">Banned</Tag>}
      {muteEndTime && (
        <Tag tone="stake">
          Muted until <Time at={muteEndTime} />
        </Tag>
      )}
    </span>
  );
}

const COLUMNS: Columns<Account> = {
  Player: ({ player }) =>
    player && (
      <span class="whoami">
        <Avatar player={player} />
        <PlayerLink player={player} />
      </span>
    ),
  Id: ({ player, subject }) => (
    <>
      {`${player?.playerId}`}
      <small>
        <bdi>{subject}</bdi>
      </small>
    </>
  ),
  Standing: (account) => <Standing account={account} />,
  Chips: ({ player }) => player?.chips.toLocaleString(),
  Joined: ({ createTime }) => <Time at={createTime} />,
};

export function Players(): VNode {
  const [query, setQuery] = useState("");
  return (
    <Screen title="Players">
      <section class="panel stack">
        <Form class="inline" run={async (field) => setQuery(field("query"))} submit="Search">
          <Field label="The start of a name, an id or a subject" name="query" type="search" />
        </Form>
        <List
          query={query}
          load={(pageToken) => admin().listPlayers({ query, pageToken })}
          rowsOf={({ accounts }) => accounts}
          columns={COLUMNS}
          empty="No player fits."
        />
      </section>
    </Screen>
  );
}
