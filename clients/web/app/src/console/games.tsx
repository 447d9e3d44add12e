import { type GameVersion, Scope } from "@croupier/client/admin";
import type { VNode } from "preact";
import { Action } from "../ui/action.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { type Columns, change, Grid, revision, Screen, Tag, Time } from "./parts.tsx";
import { admin, may } from "./session.tsx";

async function makeCurrent({ game, number }: GameVersion): Promise<void> {
  const query = {
    title: `Go to version ${number} of ${game}?`,
    text: "New tables get it, and tables in play move to it if it can run them.",
    agree: "Make current",
  };
  if (await confirmed(query)) await change(admin().rollBackGame({ game, number }));
}

const COLUMNS: Columns<GameVersion> = {
  Game: ({ game, module }) => (
    <>
      {game}
      <small>{module}</small>
    </>
  ),
  Version: ({ number, stateVersion }) => (
    <>
      {`Version ${number}`}
      <small>{`State version ${stateVersion}`}</small>
    </>
  ),
  Published: ({ publishTime, publishedBy }) => (
    <>
      <Time at={publishTime} />
      <small dir="auto">{publishedBy}</small>
    </>
  ),
  State: (version) =>
    version.current ? (
      <Tag tone="good">Current</Tag>
    ) : (
      may(Scope.PUBLISH) && (
        <Action class="small" run={() => makeCurrent(version)}>
          Make current
        </Action>
      )
    ),
};

export function Games(): VNode {
  const listed = useLoad(() => admin().listGameVersions({}), [revision()]);
  return (
    <Screen title="Games">
      <section class="panel">
        <Loaded from={listed}>
          {({ versions }) => (
            <Grid
              rows={versions}
              columns={COLUMNS}
              empty="No game has been published. Games that are compiled into the server have no versions."
            />
          )}
        </Loaded>
      </section>
    </Screen>
  );
}
