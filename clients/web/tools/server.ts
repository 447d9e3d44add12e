import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";

/** A real `serve` process on a free port, with a database of its own. */
export class Server {
  url = "";
  readonly #binary: string;
  readonly #flags: string[];
  readonly #folder = mkdtempSync(join(tmpdir(), "croupier-"));
  #process: ChildProcess | undefined;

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
    const database = `sqlite:${join(this.#folder, "croupier.db")}`;
    const flags = ["--listen", listen, "--database", database, ...this.#flags];
    const child = spawn(this.#binary, ["serve", ...flags], { stdio: ["ignore", "pipe", "pipe"] });
    this.#process = child;
    let log = "";
    child.stderr.on("data", (chunk: Buffer) => {
      log = (log + chunk).slice(-4000);
    });
    this.url = await new Promise((found, failed) => {
      createInterface(child.stdout).once("line", (line) =>
        found(line.match(/http:\/\/[\d.:]+/)?.[0] ?? line),
      );
      child.once("error", failed);
      child.once("close", () => failed(new Error(`${this.#binary} did not start:\n${log}`)));
    });
  }

  /** As `kill -9` does. */
  async kill(): Promise<void> {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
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
