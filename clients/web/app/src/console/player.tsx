import type { Player } from "@croupier/client";
import type { Account } from "@croupier/client/admin";
import type { VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { go } from "../route.ts";
import { Action, Form } from "../ui/action.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { saveExport } from "../ui/export.ts";
import { Field, Select } from "../ui/fields.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { plural } from "../words.ts";
import { AuditList } from "./audit.tsx";
import { change, revision, Time } from "./parts.tsx";
import { Standing } from "./players.tsx";
import { admin, mayWrite } from "./session.tsx";
import { TableList } from "./tables.tsx";

const HOUR = 3600;
const MUTES: [seconds: number, title: string][] = [
  [HOUR, "For an hour"],
  [24 * HOUR, "For a day"],
  [7 * 24 * HOUR, "For a week"],
  [365 * 24 * HOUR, "For a year"],
  [0, "No longer"],
];

export function PlayerScreen({ playerId }: { playerId: bigint }): VNode {
  const loaded = useLoad(() => admin().inspectPlayer({ playerId }), [revision()]);
  return (
    <Loaded from={loaded}>
      {({ account }) =>
        account?.player && (
          <div class="page">
            <div class="columns">
              <Record account={account} player={account.player} />
              {mayWrite() && <Measures account={account} player={account.player} />}
            </div>
            <section class="panel" aria-label="Tables">
              <h2 class="label">Tables</h2>
              <TableList filter={{ playerId }} />
            </section>
            <section class="panel" aria-label="Audit log">
              <h2 class="label">Audit log</h2>
              <AuditList playerId={playerId} />
            </section>
          </div>
        )
      }
    </Loaded>
  );
}

function Record({ account, player }: { account: Account; player: Player }): VNode {
  const { playerId, playerName, about, chips, ratings } = player;
  return (
    <section class="panel stack" aria-label="Player">
      <div class="identity">
        <Avatar player={player} />
        <div class="grow">
          <h1>
            <bdi>{playerName}</bdi>
          </h1>
          <Standing account={account} />
        </div>
      </div>
      {about && <div dir="auto">{about}</div>}
      <dl class="particulars">
        <dt>Id</dt>
        <dd>{`${playerId}`}</dd>
        <dt>Subject</dt>
        <dd dir="auto">{account.subject || "None"}</dd>
        <dt>Joined</dt>
        <dd>
          <Time at={account.createTime} />
        </dd>
        <dt>Chips</dt>
        <dd>{chips.toLocaleString()}</dd>
        {ratings.flatMap(({ game, rating, gamesPlayed }) => [
          <dt key={game}>{pageOf(game).title}</dt>,
          <dd key={`${game} rating`}>{`${rating}, after ${plural(gamesPlayed, "game")}`}</dd>,
        ])}
      </dl>
      <div class="buttons">
        <Action
          class="small"
          run={() => saveExport((pageToken) => admin().exportPlayer({ playerId, pageToken }))}
        >
          Export their data
        </Action>
      </div>
    </section>
  );
}

function Measures({
  account: { banned },
  player: { playerId, playerName },
}: {
  account: Account;
  player: Player;
}): VNode {
  type Submit = (field: (name: string) => string, form: HTMLFormElement) => Promise<unknown>;
  const mute: Submit = (field) =>
    change(admin().mutePlayer({ playerId, duration: { seconds: BigInt(field("seconds")) } }));
  const ban: Submit = (field, form) =>
    change(admin().banPlayer({ playerId, banned: !banned, reason: field("reason") })).then(() =>
      form.reset(),
    );
  const grant: Submit = (field, form) =>
    change(admin().grantChips({ playerId, chips: BigInt(Number(field("chips"))) })).then(() => form.reset());
  async function erase(): Promise<void> {
    const text = `The name, profile and chat of “${playerName}” are erased everywhere. This cannot be undone.`;
    if (!(await confirmed({ title: "Erase this player?", text, agree: "Erase for good" }))) return;
    await admin().erasePlayer({ playerId });
    go("#/players");
  }
  return (
    <section class="panel stack measures" aria-label="Measures">
      <Form class="inline" run={mute} submit="Mute">
        <Select label="Keep from chatting" name="seconds" options={MUTES} />
      </Form>
      <Form class="inline" run={ban} submit={banned ? "Lift the ban" : "Ban"}>
        <Field label="Reason, for the audit log" name="reason" />
      </Form>
      <Form class="inline" run={grant} submit="Grant">
        <Field label="Chips, or a negative number to take some" name="chips" type="number" required />
      </Form>
      <div class="buttons">
        <Action class="small danger" run={erase}>
          Erase this player
        </Action>
      </div>
    </section>
  );
}
