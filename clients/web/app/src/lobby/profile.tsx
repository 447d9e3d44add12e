import type { Player } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { trophyOf } from "../achievements.ts";
import { pageOf } from "../games/catalog.ts";
import { croupier } from "../server.ts";
import { me, refreshMe, updateMe } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { Avatar } from "../ui/avatar.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Field } from "../ui/fields.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { plural } from "../words.ts";
import { SignOut } from "./account.tsx";
import { BlockOrReport } from "./moderation.tsx";
import { OwnData } from "./own-data.tsx";

export function Profile({ playerId }: { playerId: bigint }): VNode {
  const loaded = useLoad(async () => {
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
          {self && (
            <div class="stack">
              <Settings player={self} />
              <OwnData player={self} />
            </div>
          )}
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
      <h2 class="label">Ratings</h2>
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
      <h2 class="label">Achievements</h2>
      {achievements.length === 0 && <p>None yet.</p>}
      <div class="buttons">
        {achievements.map(trophyOf).map((trophy) => (
          <span key={trophy} class="tag trophy">
            {trophy}
          </span>
        ))}
      </div>
      <BlockOrReport of={player} />
    </section>
  );
}

function Settings({ player }: { player: Player }): VNode {
  const [isSaved, setSaved] = useState(false);
  async function save(field: (name: string) => string): Promise<void> {
    setSaved(false);
    // An unchanged name is left out, since a guest may keep one that somebody has registered since.
    const name = field("name").trim();
    const playerName = name === player.playerName ? undefined : name;
    const text = `From now on you will sign in as “${name}”. Anybody may then take “${player.playerName}”.`;
    const query = { title: "Change your sign-in name?", text, agree: "Change my name" };
    if (playerName && player.registered && !(await confirmed(query))) return;
    await updateMe({ playerName, about: field("about") });
    setSaved(true);
  }
  return (
    <section class="panel">
      <h2>Edit your profile</h2>
      <Form run={save} submit="Save">
        <Field
          label="Name"
          name="name"
          defaultValue={player.playerName}
          note={player.registered ? "You also sign in with this name." : undefined}
          required
        />
        <Field label="About you" name="about" defaultValue={player.about} />
      </Form>
      <p role="status">{isSaved && "Saved."}</p>
      {!player.registered && (
        <p>A guest lives in this browser only: signing out loses your seats and chips.</p>
      )}
      <div class="buttons">
        {!player.registered && (
          <a class="button" href="#/account">
            Register or sign in
          </a>
        )}
        <SignOut />
      </div>
    </section>
  );
}
