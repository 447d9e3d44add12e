import { type Timestamp, timestampDate } from "@bufbuild/protobuf/wkt";
import { signal } from "@preact/signals";
import type { ComponentChildren, VNode } from "preact";
import { Paged } from "../ui/paged.tsx";

const changes = signal(0);

/** A key or an input that changes whenever this console has changed something. */
export const revision = (): number => changes.value;

/** Makes a change, and has the screen read again what it shows. */
export async function change(work: Promise<unknown>): Promise<void> {
  await work;
  changes.value++;
}

export function Screen({
  title,
  tools,
  children,
}: {
  title: string;
  tools?: ComponentChildren;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="page">
      <div class="heading">
        <h1>{title}</h1>
        {tools}
      </div>
      {children}
    </div>
  );
}

export function Time({ at }: { at: Timestamp | undefined }): VNode | null {
  if (!at) return null;
  const date = timestampDate(at);
  return (
    <time dateTime={date.toISOString()}>
      {date.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "medium" })}
    </time>
  );
}

export function TableLink({ tableId }: { tableId: bigint | undefined }): VNode | null {
  return tableId ? <a href={`#/table/${tableId}`}>{`Table ${tableId}`}</a> : null;
}

export type Tone = "good" | "bad" | "stake" | "";

export function Tag({ tone = "", children }: { tone?: Tone; children: ComponentChildren }): VNode {
  return <span class={`tag ${tone}`}>{children}</span>;
}

interface ChoiceProps<T> {
  label: string;
  options: [value: T, title: string][];
  chosen: T;
  choose: (value: T) => void;
}

export function Choice<T>({ label, options, chosen, choose }: ChoiceProps<T>): VNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a fieldset would bring its own frame and width
    <div class="buttons" role="group" aria-label={label}>
      {options.map(([value, title]) => (
        <button
          key={`${value}`}
          type="button"
          class="button small"
          aria-pressed={value === chosen}
          onClick={() => choose(value)}
        >
          <bdi>{title}</bdi>
        </button>
      ))}
    </div>
  );
}

export type Columns<T> = Record<string, (row: T) => ComponentChildren>;

interface GridProps<T> {
  rows: T[];
  columns: Columns<T>;
  empty: string;
  /** For rows that hold state, in a list that changes by itself. */
  keyOf?: (row: T) => bigint;
}

export function Grid<T>({ rows, columns, empty, keyOf }: GridProps<T>): VNode {
  if (rows.length === 0) return <p class="empty">{empty}</p>;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <div class="listing" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {Object.keys(columns).map((title) => (
              <th key={title}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, index) => (
            <tr key={keyOf?.(row) ?? index}>
              {Object.entries(columns).map(([title, cell]) => (
                <td key={title}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

interface ListProps<P, T> extends Omit<GridProps<T>, "rows"> {
  /** What the list depends on. When it changes, the list starts again at its first page. */
  query?: string;
  load: (pageToken: string) => Promise<P>;
  rowsOf: (page: P) => T[];
  /** Keeps the page current. */
  everyMs?: number;
}

export function List<P extends { nextPageToken: string }, T>({
  query,
  load,
  rowsOf,
  everyMs,
  ...grid
}: ListProps<P, T>): VNode {
  return (
    <Paged key={`${query}/${revision()}`} load={load} everyMs={everyMs}>
      {(page) => <Grid rows={rowsOf(page)} {...grid} />}
    </Paged>
  );
}
