// What the game's page has thrown, with the lines of its source.
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import { signal } from "@preact/signals";

/** A line of a stack trace that lies in a game's page: its URL, line and column. */
const FRAME = /(https?:\S+\/games\/\S+\.js):(\d+):(\d+)/g;

export const pageError = signal("");

/** The first error since the latest build. Later ones often only follow from it. */
let first: ErrorEvent | undefined;
let latestBuild = 0;

export function forgetErrorsBefore(build: number): void {
  first = undefined;
  latestBuild = build;
  pageError.value = "";
}

/** The server ends the page's module with its source map. A Rust game's page has none. */
async function sourceMapOf(url: string): Promise<TraceMap | undefined> {
  const [, base64] = (await (await fetch(url)).text()).match(/sourceMappingURL=\S+,(\S+)\n$/) ?? [];
  if (!base64) return undefined;
  return new TraceMap(new TextDecoder().decode(Uint8Array.from(atob(base64), (it) => it.charCodeAt(0))));
}

async function placesOf(stack: string): Promise<string[]> {
  const frames = [...stack.matchAll(FRAME)];
  const map = frames[0]?.[1] && (await sourceMapOf(frames[0][1]));
  return frames.flatMap(([, , line, column]) => {
    if (!map) return [`the page's line ${line}`];
    const at = originalPositionFor(map, { line: Number(line), column: Number(column) - 1 });
    return at.source && !at.source.includes("node_modules") ? [`${at.source}:${at.line}`] : [];
  });
}

export function watchPageErrors(): void {
  addEventListener("error", async (event) => {
    const stack: string = event.error?.stack ?? "";
    // The previous build's page is still drawn while the next one loads.
    const isStale = Number(stack.match(/\/games\/(\d+)\//)?.[1]) < latestBuild;
    if (first || isStale) return;
    first = event;
    const places = await placesOf(stack).catch(() => []);
    const lines = [`The page has failed: ${event.error ?? event.message}`, ...new Set(places)];
    if (first === event) pageError.value = lines.join("\n    at ");
  });
}
