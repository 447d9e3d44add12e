import type { Croupier, Game, TableInfo } from "@croupier/client";
import { signal } from "@preact/signals";
import { STORED_KEY } from "../stored-key.ts";
import type { GamePage } from "../table/scene.ts";
import { backgammon } from "./backgammon/page.tsx";
import { chess } from "./chess/page.tsx";
import { dice } from "./dice/page.tsx";
import { genericPage } from "./generic/page.tsx";
import { hearts } from "./hearts/page.tsx";
import { importPage, shipped } from "./modules.tsx";
import { spades } from "./spades/page.tsx";

/** Each page is given only its own game's JSON, which is what makes the cast sound. */
const SHIPPED = new Map(
  Object.entries({ hearts, spades, chess, backgammon, dice }).map(([game, page]) => [
    game,
    shipped(page as unknown as GamePage),
  ]),
);

/** The pages that games bring, by their paths. `null` is one that gives way to the client's own. */
const loaded = signal<ReadonlyMap<string, GamePage | null>>(new Map());
const loading = new Map<string, Promise<void>>();

let runsBroughtPages = false;

/** Without this call no game's own code is loaded. The console leaves it out, since it holds a service key. */
export function runBroughtPages(): void {
  // The console may have run in this tab, on the same origin.
  sessionStorage.removeItem(STORED_KEY);
  runsBroughtPages = true;
}

export const games = signal<Game[]>([]);

/** The games with shipped pages come first. */
export async function loadGames(lobby: Croupier["lobby"]): Promise<void> {
  const order = [...SHIPPED.keys()].reverse();
  const listed = (await lobby.listGames({})).games;
  await Promise.all(listed.map(({ game, pagePath }) => pagePath && load(game, pagePath)));
  games.value = listed.toSorted((a, b) => order.indexOf(b.game) - order.indexOf(a.game));
}

export function gameNamed(name: string): Game | undefined {
  return games.value.find(({ game }) => game === name);
}

function load(game: string, path: string): Promise<void> {
  if (!runsBroughtPages) return Promise.resolve();
  const keep = (page: GamePage | null): void => {
    loaded.value = new Map(loaded.peek()).set(path, page);
  };
  if (!loading.has(path)) loading.set(path, importPage(game, path).then(keep));
  return loading.get(path) as Promise<void>;
}

type Version = Pick<TableInfo, "game" | "module">;

/** Loads the page of the version that a table is on. */
export async function loadPage({ game, module }: Version): Promise<void> {
  if (module) await load(game, `games/${module}.js`);
}

/** The page of a game as it is offered now; or, given a table, of the version that the table is on. */
export function pageOf(of: string | Version): GamePage {
  const { game, module } = typeof of === "string" ? { game: of, module: "" } : of;
  const brought = loaded.value.get(module ? `games/${module}.js` : (gameNamed(game)?.pagePath ?? ""));
  const isSettled = brought !== undefined || !module || !runsBroughtPages;
  if (isSettled) return brought ?? SHIPPED.get(game) ?? genericPage(game);
  // Another version's page might fail on this one's view, so there is no board until the right one has come.
  void loadPage({ game, module });
  return { ...genericPage(game), title: pageOf(game).title, Board: NoBoard };
}

const NoBoard = (): null => null;

export function usualSlots({ game, minSlots, maxSlots }: Game): number {
  return Math.min(maxSlots, Math.max(minSlots, pageOf(game).slots ?? 2));
}
