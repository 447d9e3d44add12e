// Croupier as shipped, with only its limits raised.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { Api } from "./api.js";
import { makeCertificate } from "./certificate.js";
import { limitOptions, toFlags } from "./flags.js";
import { Load } from "./load.js";
import { startPostgres } from "./postgres.js";
import { openWindow, rssKiB } from "./probe.js";
import { freePort, start, temporaryFolder, waitFor } from "./processes.js";
import { settings } from "./settings.js";
import { sqlite } from "./sqlite.js";
import { mapValues, sum } from "./statistics.js";
import { waitForOtherSides } from "./turn.js";

async function startServer(binary, command, options) {
  const metrics = `127.0.0.1:${await freePort()}`;
  const flags = toFlags({ listen: "127.0.0.1:0", "metrics-listen": metrics, ...options });
  const env = { ...process.env, RUST_LOG: process.env.RUST_LOG ?? "warn" };
  const server = start(settings.serverCore, [binary, command, ...flags], { env });
  const address = (await server.nextLine()).match(/[\d.]+:\d+/)[0];
  /** The sum of a metric over its labels. */
  const metric = async (name) => {
    const text = await (await fetch(`http://${metrics}/metrics`)).text();
    return sum([...text.matchAll(new RegExp(`^${name}(?:{.*})? (\\S+)$`, "gm"))].map((match) => match[1]));
  };
  return { ...server, url: `${options["tls-cert"] ? "https" : "http"}://${address}`, metric };
}

class Stack {
  /** `servers` has `lobby` and `engine`, or `serve`. `ca` is the file of the certificate to trust. */
  constructor(servers, database, ca) {
    Object.assign(this, { servers, database, ca, url: (servers.lobby ?? servers.serve).url });
  }

  async ready() {
    const api = new Api(this.url, { ca: this.ca });
    await waitFor("Croupier to be ready", async () => (await api.Check({})).status === "SERVING");
    api.close();
    return this;
  }

  /** A reading, summed over Croupier's own processes. */
  total = (reading) => sum(Object.values(this.servers).map(({ pid }) => reading(pid)));
  rssKiB = () => this.total(rssKiB);

  /** By name, with the database's if it has one. */
  pids() {
    const processes = { ...this.servers, ...(this.database.pid && { database: this.database }) };
    return mapValues(processes, ({ pid }) => pid);
  }

  /** Starts reading the kernel's counts; see `openWindow`. */
  openWindow = (loadPid) => openWindow(this.pids(), loadPid, new URL(this.url).port);

  load = (options) => new Load(this, options);

  /** Measures a load that ends with the measurement. */
  async measureLoad(options) {
    await waitForOtherSides();
    const load = this.load(options);
    return load.measure().finally(load.stop);
  }

  /** A client with a service key. */
  admin(options) {
    const issue = ["admin", "--database", this.database.url, "key", "issue", "Bench", "--service"];
    this.key ??= `${execFileSync(settings.binary, issue, { stdio: "pipe" })}`.trim();
    return new Api(this.url, { ticket: this.key, service: true, ...options });
  }
}

/** One process, on "sqlite" or "postgres". */
export async function startServe(store) {
  const database =
    store === "sqlite" ? sqlite(join(temporaryFolder(), "croupier.db")) : await startPostgres();
  const serve = await startServer(settings.binary, "serve", { database: database.url, ...limitOptions() });
  return new Stack({ serve }, database).ready();
}

/** A lobby, an engine and PostgreSQL. `crowd` is for more tables than one address may have by default. */
export async function startCluster(how = {}) {
  const { postgres, engineOptions, lobbyOptions, tls, crowd, binary = settings.binary } = how;
  const database = postgres ?? (await startPostgres());
  const { cert, key } = tls ? makeCertificate() : {};
  const shared = { database: database.url, "cluster-secret": randomUUID(), "tls-cert": cert, "tls-key": key };
  const startEngine = (more) => startServer(binary, "engine", { ...shared, ...engineOptions, ...more });
  const startLobby = (more) =>
    startServer(binary, "lobby", {
      ...shared,
      "link-ca": cert,
      ...limitOptions(crowd),
      ...lobbyOptions,
      ...more,
    });
  const engine = await startEngine();
  const lobby = await startLobby();
  await waitFor("the engine to take its shards", async () => (await engine.metric("croupier_shards")) === 64);
  return Object.assign(await new Stack({ lobby, engine }, database, cert).ready(), {
    startEngine,
    startLobby,
  });
}
