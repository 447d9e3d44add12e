import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { startPostgres } from "../lib/postgres.js";
import { freePort, start, temporaryFolder, waitFor } from "../lib/processes.js";
import { settings } from "../lib/settings.js";
import { isAtOnce, waitForOtherSides } from "../lib/turn.js";

/** Each peer's folder, and the variant that its server and client are told to be. */
export const PEERS = {
  "colyseus-messages": ["colyseus", "messages"],
  "colyseus-schema": ["colyseus", "schema"],
  "colyseus-postgres": ["colyseus", "postgres"],
  "colyseus-batched": ["colyseus", "batched"],
  "durable-objects": ["workerd", "sqlite"],
  boardgameio: ["boardgameio", "memory"],
  "boardgameio-delta": ["boardgameio", "delta"],
  "boardgameio-postgres": ["boardgameio", "postgres"],
};

async function isListening(port) {
  const socket = connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

const path = (...parts) => join(import.meta.dirname, ...parts);

async function serverCommand(folder, port) {
  if (folder !== "workerd") return [process.execPath, path(folder, "server.js")];
  const { default: workerd } = await import("workerd");
  const places = [`--socket-addr=http=127.0.0.1:${port}`, `--directory-path=disk=${temporaryFolder()}`];
  return [workerd.default, "serve", path(folder, "config.capnp"), ...places];
}

/** One phase, on a new server and a new database. */
export async function measurePeer(name, phase, workload) {
  if (Number.parseInt(process.versions.node, 10) < 22) throw new Error("the peers need Node.js 22 or newer");
  const [folder, variant] = PEERS[name];
  const database = ["postgres", "batched"].includes(variant) ? await startPostgres() : undefined;
  const port = await freePort();
  const env = {
    ...process.env,
    NODE_ENV: "production",
    PORT: port,
    VARIANT: variant,
    DATABASE_URL: database?.url,
  };
  const server = start(settings.serverCore, await serverCommand(folder, port), { env });
  await waitFor(name, () => isListening(port));
  const servers = { server: server.pid, ...(database && { database: database.pid }) };
  return runLoad(folder, { phase, variant, port, servers, ...workload });
}

/** Plays a phase with the client in `folder`, and gives its figures. */
export async function runLoad(folder, workload) {
  await waitForOtherSides();
  const { window: seconds, warmUp: warmUpSeconds } = settings;
  const options = { client: path(folder, "client.js"), seconds, warmUpSeconds, isAtOnce, ...workload };
  const command = [process.execPath, path("load.js"), JSON.stringify(options)];
  const load = start(settings.loadCore, command, {
    timeout: Math.round(120 + warmUpSeconds + seconds) * 1000,
  });
  if (isAtOnce) {
    await load.nextLine();
    await waitForOtherSides();
    process.kill(load.pid, "SIGUSR2");
  }
  return JSON.parse(await load.nextLine());
}
