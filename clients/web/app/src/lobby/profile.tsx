import type { Player } from "@croupier/client";
import type { VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { go } from "../route.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn, mayLeaveAccount, me, refreshMe, signOut } from "../session.ts";
import { Action, Form } from "../ui/action.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { Field } from "../ui/fields.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { humanize, plural } from "../words.ts";

export function Profile({ playerId }: { playerId: bigint }): VNode {
  const loaded = useLoad(async () => {
    await ensureSignedIn();
    if (playerId !== me.value?.playerId) return (await croupier.lobby.getPlayer({ playerId })).player;
    await refreshMe();
    return me.value;
  }, [playerId]);
  const self = me.value?.playerId === playerId ? me.value : undefined;
  return (
    <Loaded from={loaded}>
      {(player) => (
        <div class={self ? "columns medium" : "narrow"}>
          {player && <Record player={self ?? player} />}
          {self && <Settings player={self} />}
        </div>
      )}
    </Loaded>
  );
}

function Record({ player }: { player: Player }): VNode {
  const { playerName, registered, chips, about, ratings, achievements } = player;
  return (
    <section class="panel">
      <div class="identity">
        <Avatar player={player} />
        <div class="grow">
          <h1>
            <bdi>{playerName}</bdi>
          </h1>
          <small>{`${registered ? "Registered" : "Guest"} · ${plural(chips, "chip")}`}</small>
        </div>
      </div>
      {about && <p dir="auto">{about}</p>}
      <h3>Ratings</h3>
      {ratings.length === 0 && <p>No rated games yet.</p>}
      <ul class="rows">
        {ratings.map(({ game, rating, gamesPlayed }) => (
          <li key={game}>
            <div class="grow">
              <strong>{pageOf(game).title}</strong>
              <small>{plural(gamesPlayed, "game")}</small>
            </div>
            <span class="figure">{`${rating}`}</span>
          </li>
        ))}
      </ul>
      <h3>Achievements</h3>
      {achievements.length === 0 && <p>None yet.</p>}
      <div class="buttons">
        {achievements.map(({ game, achievement }) => (
          <span key={`${game} ${achievement}`} class="tag trophy">
            {`★ ${humanize(achievement)} · ${pageOf(game).title}`}
          </span>
        ))}
      </div>
    </section>
  );
}

function Settings({ player }: { player: Player }): VNode {
  async function save(field: (name: string) => string): Promise<void> {
    me.value = (
      await croupier.lobby.updatePlayer({ playerName: field("name"), about: field("about") })
    ).player;
  }
  return (
    <section class="panel">
      <h2>Edit your profile</h2>
      <Form run={save} submit="Save">
        <Field label="Name" name="name" defaultValue={player.playerName} required />
        <Field label="About you" name="about" defaultValue={player.about} />
      </Form>
      {!player.registered && (
        <p>A guest lives in this browser only: signing out loses your seats and chips.</p>
      )}
      <div class="buttons">
        {!player.registered && (
          <a class="button" href="#/account">
            Register or sign in
          </a>
        )}
        <Action run={async () => mayLeaveAccount() && signOut().then(() => go("#/"))}>Sign out</Action>
      </div>
    </section>
  );
}
