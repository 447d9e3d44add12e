import { atEnd } from "./processes.js";

/** A server's SQLite file, with `run` and `count` as for PostgreSQL. Those need Node.js 22. */
export function sqlite(file) {
  let connection;
  const run = async (statement) => {
    if (!connection) {
      connection = new (await import("node:sqlite")).DatabaseSync(file);
      connection.exec("PRAGMA busy_timeout = 10000");
      atEnd(() => connection.close());
    }
    return Object.values(connection.prepare(statement).get() ?? {})[0];
  };
  return { url: `sqlite:${file}`, run, count: (rows) => run(`SELECT count(*) FROM ${rows}`) };
}
