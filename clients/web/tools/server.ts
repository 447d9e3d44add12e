import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { kill, type Listening, listening } from "./process.ts";

/** A real `serve` process on a free port, with a database of its own. */
export class Server {
  url = "";
  readonly #binary: string;
  readonly #flags: string[];
  readonly #folder = mkdtempSync(join(tmpdir(), "croupier-"));
  readonly database = `sqlite:${join(this.#folder, "croupier.db")}`;
  #process: Listening | undefined;

  private constructor(binary: string, flags: string[]) {
    this.#binary = resolve(binary);
    this.#flags = flags;
  }

  static async start(binary: string, ...flags: string[]): Promise<Server> {
    const server = new Server(binary, flags);
    await server.launch();
    return server;
  }

  /** Starts the process: after `kill`, on the same port and database. */
  async launch(): Promise<void> {
    const listen = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const flags = ["--listen", listen, "--database", this.database, ...this.#flags];
    this.#process = await listening(this.#binary, ["serve", ...flags]);
    this.url = `http://${this.#process.address}`;
  }

  kill(): Promise<void> {
    return kill(this.#process);
  }

  /** Gives a function that restores the database as it is now. Both need the process to be dead. */
  backUp(): () => void {
    const paths = (): string[] => readdirSync(this.#folder).map((name) => join(this.#folder, name));
    const files = paths().map((path) => [path, readFileSync(path)] as const);
    return () => {
      for (const path of paths()) rmSync(path);
      for (const [path, bytes] of files) writeFileSync(path, bytes);
    };
  }

  async stop(): Promise<void> {
    await this.kill();
    rmSync(this.#folder, { recursive: true });
  }
}
