import type { VNode } from "preact";
import { Field, Select } from "../ui/fields.tsx";
import { humanize } from "../words.ts";

/** The part of JSON Schema that a form can show. */
export interface Schema {
  type?: string | string[];
  description?: string;
  default?: unknown;
  minimum?: number;
  maximum?: number;
  enum?: unknown[];
  const?: unknown;
  oneOf?: Schema[];
  anyOf?: Schema[];
  properties?: Record<string, Schema>;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  $ref?: string;
  $defs?: Record<string, Schema>;
}

/** Gives the text of the form's control with this name. */
export type Fields = (name: string) => string;

/** The controls for one value, and how to read it from them. It reads as unset if they are empty. */
export interface Control {
  fields: VNode;
  read(field: Fields): unknown;
}

/** Where a value is: `name` in the form, and `label` for the player. */
interface Place {
  name: string;
  label: string;
  definitions: Schema["$defs"];
  depth: number;
}

/** Anything deeper is typed as JSON. This also ends a schema that refers to itself. */
const MAX_DEPTH = 3;
/** A list of a fixed length up to this has a control for each place, so that its order can be chosen. */
const MAX_PLACES = 8;

/** The controls for a value of this schema. Those of an object have no frame around them. */
export function controlFor(schema: Schema, name: string): Control {
  return control(schema, { name, label: humanize(name), definitions: schema.$defs, depth: 0 });
}

const has = ({ type }: Schema, wanted: string): boolean => [type].flat().includes(wanted);

/** Follows a reference, and looks through "this or null". */
function resolved(schema: Schema, { definitions }: Place): Schema {
  const branches = schema.anyOf?.filter(({ type }) => type !== "null") ?? [];
  const inner = branches.length === 1 ? { ...branches[0], ...schema } : schema;
  return { ...definitions?.[inner.$ref?.split("/").at(-1) ?? ""], ...inner };
}

function choicesOf({ enum: listed, oneOf }: Schema): unknown[] | undefined {
  const choices = listed ?? oneOf?.flatMap((choice) => choice.enum ?? choice.const ?? []);
  return choices?.length ? choices.filter((choice) => choice !== null) : undefined;
}

function control(given: Schema, place: Place): Control {
  const schema = resolved(given, place);
  const { properties, items, minItems, maxItems = Number.POSITIVE_INFINITY } = schema;
  if (place.depth >= MAX_DEPTH) return single(schema, place);
  if (properties) {
    return group(schema, place, Object.entries(properties), (values) => Object.fromEntries(values));
  }
  if (items && minItems === maxItems && maxItems <= MAX_PLACES && !schema.uniqueItems) {
    const places = Array.from({ length: maxItems }, (_, at): Part => [`${at + 1}`, items]);
    return group(schema, place, places, (values) => values.map(([, value]) => value));
  }
  const choices = items && choicesOf(resolved(items, place));
  return choices ? selection(schema, place, choices) : single(schema, place);
}

type Part = [key: string, schema: Schema];

function group(
  schema: Schema,
  place: Place,
  parts: Part[],
  join: (values: [string, unknown][]) => unknown,
): Control {
  const defaults = Object.values(schema.default ?? {});
  const controls = parts.map(([key, part], at): [string, Control] => {
    const initial = has(schema, "array") ? defaults[at] : (schema.default as Record<string, unknown>)?.[key];
    const inner = { ...place, name: `${place.name}.${key}`, label: humanize(key), depth: place.depth + 1 };
    return [key, control({ ...part, default: initial ?? part.default }, inner)];
  });
  const fields = <>{controls.map(([, it]) => it.fields)}</>;
  return {
    fields:
      place.depth === 0 && schema.properties ? (
        fields
      ) : (
        <fieldset key={place.name}>
          <legend>{place.label}</legend>
          {schema.description && <small>{schema.description}</small>}
          {fields}
        </fieldset>
      ),
    read(field) {
      const values = controls.map(([key, it]): [string, unknown] => [key, it.read(field)]);
      return values.some(([, value]) => value !== undefined) ? join(values) : undefined;
    },
  };
}

/** A list of known choices, such as a deck: how many of each, or for a set whether each is in. */
function selection(schema: Schema, place: Place, choices: unknown[]): Control {
  const initial: unknown[] = Array.isArray(schema.default) ? schema.default : [];
  const parts = choices.map((choice): Part => {
    const count = initial.filter((it) => it === choice).length;
    const counter = { type: "integer", minimum: 0, maximum: schema.maxItems ?? 1000, default: count };
    return [String(choice), schema.uniqueItems ? { type: "boolean", default: count > 0 } : counter];
  });
  return group({ description: schema.description }, place, parts, (counts) =>
    counts.flatMap(([, count], at) => Array(Number(count ?? 0)).fill(choices[at])),
  );
}

function single(schema: Schema, place: Place): Control {
  const { name, label } = place;
  const common = { key: name, label, name, note: schema.description };
  const reading = (parse: (text: string) => unknown, fields: VNode): Control => ({
    fields,
    read: (field) => (field(name).trim() === "" ? undefined : parse(field(name).trim())),
  });
  if (has(schema, "boolean")) {
    const fields = <Field {...common} type="checkbox" defaultChecked={schema.default === true} />;
    return { fields, read: (field) => field(name) !== "" };
  }
  const choices = choicesOf(schema)?.map((it): [string, string] => [
    JSON.stringify(it),
    humanize(String(it)),
  ]);
  if (choices) {
    if (schema.anyOf || has(schema, "null")) choices.unshift(["", "Not set"]);
    return reading(
      JSON.parse,
      <Select {...common} options={choices} initial={JSON.stringify(schema.default)} />,
    );
  }
  const initial = schema.default ?? "";
  if (has(schema, "integer") || has(schema, "number")) {
    const limits = { min: schema.minimum, max: schema.maximum, step: has(schema, "number") ? "any" : 1 };
    return reading(
      Number,
      <Field {...common} {...limits} type="number" placeholder="Not set" defaultValue={`${initial}`} />,
    );
  }
  if (has(schema, "string"))
    return reading(String, <Field {...common} dir="auto" defaultValue={`${initial}`} />);
  const item = resolved(schema.items ?? {}, place);
  if (["string", "integer", "number"].some((type) => has(item, type))) {
    const parts = (text: string): string[] => text.split(",").flatMap((part) => part.trim() || []);
    const parse = (text: string): unknown[] =>
      parts(text).map((part) => (has(item, "string") ? part : json(part, label)));
    const fields = (
      <Field {...common} placeholder="With commas between them" defaultValue={[initial].flat().join(", ")} />
    );
    return reading(parse, fields);
  }
  const fields = (
    <Field {...common} placeholder="JSON" defaultValue={initial === "" ? "" : JSON.stringify(initial)} />
  );
  return reading((text) => json(text, label), fields);
}

function json(text: string, label: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new Error(`${label}: "${text}" cannot be read`);
  }
}
