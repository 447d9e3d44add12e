// Writes client/src/gen, or the folder given: the API's code from the proto, and each game's types
// from the schemas that the server binary lists.
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { Croupier, type Game } from "../client/src/index.ts";
import { Server } from "./server.ts";

const [binary, out = "client/src/gen"] = process.argv.slice(2);
if (!binary) throw new Error("usage: npm run generate -- SERVER_BINARY [FOLDER]");

interface Branch {
  description?: string;
  properties?: Record<string, object>;
  const?: string;
  enum?: string[];
}

/** The schema has `{"name": data}` or `"name"` for each event; a client gets the name and data apart. */
function asTypeAndData(schema: Branch & { oneOf?: Branch[] }): object {
  const oneOf = (schema.oneOf ?? [schema]).flatMap(({ description, properties = {}, ...bare }) => {
    const names = [bare.const ?? bare.enum ?? []].flat();
    const events = [...Object.entries(properties), ...names.map((name) => [name, { type: "object" }])];
    return events.map(([name, data]) => ({
      description,
      type: "object",
      properties: { type: { const: name }, data },
      required: ["type", "data"],
    }));
  });
  return { oneOf };
}

/** A reference with a description beside it would become a numbered copy of the type that it names. */
function apartFromReference(_key: string, value: { $ref?: string; description?: string } | null): unknown {
  return value?.$ref ? { description: value.description, allOf: [{ $ref: value.$ref }] } : value;
}

/** One module with `Options`, `View` and `Event`, which share the definitions that they have in common. */
async function typesOf({ game, optionsSchema, viewSchema, eventSchema }: Game): Promise<string> {
  const $defs: Record<string, object> = {};
  const roots = { Options: optionsSchema, View: viewSchema, Event: eventSchema };
  for (const [name, json] of Object.entries(roots)) {
    const { $schema: _dialect, title: _title, $defs: own, ...root } = JSON.parse(json, apartFromReference);
    Object.assign($defs, own, { [name]: name === "Event" ? asTypeAndData(root) : root });
  }
  const properties = Object.fromEntries(
    Object.keys(roots).map((name) => [name.toLowerCase(), { $ref: `#/$defs/${name}` }]),
  );
  return compile({ type: "object", properties, required: Object.keys(properties), $defs }, "Types", {
    bannerComment: `// @generated from the schemas that ListGames gives for "${game}".`,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
  });
}

const server = await Server.start(binary);
const { games } = await new Croupier({ url: server.url }).lobby.listGames({}).finally(() => server.stop());

rmSync(out, { recursive: true, force: true });
execFileSync("buf", ["generate", "--output", out], { stdio: "inherit" });
mkdirSync(`${out}/games`);
for (const game of games) {
  const fields = `export const VIEW_FIELDS = ${JSON.stringify(JSON.parse(game.viewSchema).required)};`;
  writeFileSync(
    `${out}/games/${game.game}.ts`,
    `${await typesOf(game)}\n/** The fields that every view has. */\n${fields}\n`,
  );
}
