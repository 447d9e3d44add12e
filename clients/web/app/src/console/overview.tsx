import type { EngineStatus, GameLoad, GetOverviewResponse } from "@croupier/client/admin";
import type { VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { explain } from "../ui/failure.ts";
import { Loaded } from "../ui/loading.tsx";
import { BarChart, LineChart } from "./charts.tsx";
import { type Columns, Grid, Screen, Tag } from "./parts.tsx";
import { overview, overviewError, samples } from "./session.tsx";

const SHARDS = 64;
/** The server stops counting a queue there. */
const MOST_QUEUED = 10_000;

const hueOf = ({ engineId }: EngineStatus): Record<string, string> => ({
  "--hue": `${(engineId * 137n + 20n) % 360n}`,
});
const total = (numbers: (number | bigint)[]): number =>
  numbers.reduce<number>((sum, one) => sum + Number(one), 0);
const queued = (count: number): string => `${count.toLocaleString()}${count >= MOST_QUEUED ? "+" : ""}`;

const ENGINES: Columns<EngineStatus> = {
  Engine: (engine) => (
    <>
      <span class="shard" style={hueOf(engine)} /> {engine.address || "This process"}
    </>
  ),
  Release: ({ release }) => release,
  State: ({ state }) => <Tag tone={state === "up" ? "good" : "bad"}>{state}</Tag>,
  Shards: ({ shards }) => shards.length,
  "In memory": ({ tablesInMemory }) => tablesInMemory.toLocaleString(),
};

const GAMES: Columns<GameLoad> = {
  Game: ({ game }) => <a href={`#/tables/${game}`}>{pageOf(game).title}</a>,
  "In play": ({ playingTables }) => playingTables.toLocaleString(),
  Waiting: ({ waitingTables }) => waitingTables.toLocaleString(),
};

export function Overview(): VNode {
  const [value, error] = [overview.value, overviewError.value];
  const freshness = error ? <Tag tone="bad">{explain(error)}</Tag> : <Tag tone="good">Live</Tag>;
  return (
    <Screen title="Overview" tools={value && freshness}>
      <Loaded from={value ? { value } : { error }}>{(latest) => <Figures {...latest} />}</Loaded>
    </Screen>
  );
}

function Figures({
  games,
  engines,
  endingsByMinute,
  openReports,
  pendingDeliveries,
  failedDeliveries,
}: GetOverviewResponse): VNode {
  const tiles: [title: string, figure: string, link: string][] = [
    ["Tables in play", total(games.map((game) => game.playingTables)).toLocaleString(), "tables"],
    ["Waiting", total(games.map((game) => game.waitingTables)).toLocaleString(), "tables"],
    ["Ended in an hour", total(endingsByMinute).toLocaleString(), "tables"],
    ["Open reports", queued(openReports), "reports"],
    ["Webhooks pending", queued(pendingDeliveries), "webhooks"],
    ["Webhooks failed", queued(failedDeliveries), "webhooks"],
  ];
  return (
    <>
      <div class="tiles">
        {tiles.map(([title, figure, link]) => (
          <a key={title} class="panel" href={`#/${link}`}>
            <small>{title}</small> <strong>{figure}</strong>
          </a>
        ))}
      </div>
      <div class="columns">
        <LineChart title="Tables in play" values={samples.value} since="up to 5 min ago" />
        <BarChart title="Tables ended each minute" values={endingsByMinute} since="1 h ago" />
      </div>
      <div class="columns">
        <section class="panel" aria-label="Engines">
          <h2 class="label">Engines and shards</h2>
          <Shards engines={engines} />
          <Grid rows={engines} columns={ENGINES} empty="No engine is running." />
        </section>
        <section class="panel" aria-label="Games">
          <h2 class="label">Games</h2>
          <Grid rows={games} columns={GAMES} empty="No game is offered." />
        </section>
      </div>
    </>
  );
}

function Shards({ engines }: { engines: EngineStatus[] }): VNode {
  const owners = Array.from({ length: SHARDS }, (_, shard) =>
    engines.find(({ shards }) => shards.includes(shard)),
  );
  return (
    <div
      class="shards"
      role="img"
      aria-label={`${owners.filter(Boolean).length} of ${SHARDS} shards are served`}
    >
      {owners.map((owner, shard) => (
        <span
          key={shard}
          class={owner ? "shard" : "shard free"}
          style={owner && hueOf(owner)}
          title={`Shard ${shard}`}
        />
      ))}
    </div>
  );
}
