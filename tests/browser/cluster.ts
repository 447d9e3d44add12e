import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { Croupier } from "@croupier/client";
import { kill, type Listening, listening } from "../../clients/web/tools/process.ts";
import { setting } from "./setting.ts";
import { until } from "./tables.ts";

function sql(...statements: string[]): void {
  const commands = statements.flatMap((statement) => ["--command", statement]);
  const options = ["--quiet", "--no-psqlrc", "--set", "ON_ERROR_STOP=1"];
  execFileSync(`${setting("PG_BIN")}/psql`, [...options, ...commands, setting("CROUPIER_TEST_POSTGRES")]);
}

/** An engine and two HTTPS lobbies on a PostgreSQL database. Connections to `url` go to each lobby in turn. */
export class Cluster {
  url = "";
  readonly #binary: string;
  readonly #flags: string[];
  readonly #database = `browser_${randomBytes(8).toString("hex")}`;
  readonly #balancer = createServer({ noDelay: true }, (client) => this.#relay(client));
  #engine: Listening | undefined;
  #lobbies: Listening[] = [];
  #connections = 0;

  private constructor(binary: string, flags: string[]) {
    this.#binary = binary;
    this.#flags = flags;
  }

  static async start(binary: string, ...flags: string[]): Promise<Cluster> {
    const cluster = new Cluster(binary, flags);
    sql(`CREATE DATABASE ${cluster.#database}`);
    await once(cluster.#balancer.listen(0, "127.0.0.1"), "listening");
    cluster.url = `https://127.0.0.1:${(cluster.#balancer.address() as AddressInfo).port}`;
    await cluster.launch();
    return cluster;
  }

  get database(): string {
    return new URL(this.#database, setting("CROUPIER_TEST_POSTGRES")).href;
  }

  async launch(): Promise<void> {
    const shared = [
      "--listen",
      "127.0.0.1:0",
      "--database",
      this.database,
      "--cluster-secret",
      this.#database.repeat(2),
    ];
    const tls = [
      "--tls-cert",
      `${setting("TEST_TLS")}/cert.pem`,
      "--tls-key",
      `${setting("TEST_TLS")}/key.pem`,
    ];
    this.#engine = await listening(this.#binary, ["engine", ...shared]);
    const lobby = (): Promise<Listening> =>
      listening(this.#binary, ["lobby", ...shared, ...tls, ...this.#flags]);
    this.#lobbies = await Promise.all([lobby(), lobby()]);
    for (const { address } of this.#lobbies) {
      const caller = new Croupier({ url: `https://${address}` });
      await until(async () => (await caller.lobby.listGames({})).games.length > 0);
    }
  }

  async kill(): Promise<void> {
    await Promise.all([this.#engine, ...this.#lobbies.splice(0)].map(kill));
  }

  /** Gives a function that restores the database as it is now. Both need the processes to be dead. */
  backUp(): () => void {
    const [name, copy] = [this.#database, `${this.#database}_copy`];
    sql(`CREATE DATABASE ${copy} TEMPLATE ${name}`);
    return () => sql(`DROP DATABASE ${name} WITH (FORCE)`, `ALTER DATABASE ${copy} RENAME TO ${name}`);
  }

  async stop(): Promise<void> {
    await this.kill();
    this.#balancer.close();
    sql(`DROP DATABASE ${this.#database} WITH (FORCE)`);
  }

  #relay(client: Socket): void {
    const [host, port] = this.#lobbies[this.#connections++ % 2]?.address.split(":") ?? [];
    if (!port) {
      client.destroy();
      return;
    }
    const lobby = connect({ host, port: Number(port), noDelay: true });
    const close = (): void => {
      client.destroy();
      lobby.destroy();
    };
    for (const socket of [client, lobby]) socket.on("error", close).on("close", close);
    client.pipe(lobby).pipe(client);
  }
}
