import type { Croupier, Game, TableInfo } from "@croupier/client";
import { VIEW_FIELDS as BACKGAMMON } from "@croupier/client/games/backgammon";
import { VIEW_FIELDS as CHESS } from "@croupier/client/games/chess";
import { VIEW_FIELDS as DICE } from "@croupier/client/games/dice";
import { VIEW_FIELDS as HEARTS } from "@croupier/client/games/hearts";
import { VIEW_FIELDS as SPADES } from "@croupier/client/games/spades";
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

/** Each page is given only views that have all of its `fields`, which is what makes the cast sound. */
const SHIPPED = new Map(
  (
    [
      ["hearts", hearts, HEARTS],
      ["spades", spades, SPADES],
      ["chess", chess, CHESS],
      ["backgammon", backgammon, BACKGAMMON],
      ["dice", dice, DICE],
    ] as const
  ).map(([game, page, fields]) => [game as string, { page: shipped(page as unknown as GamePage), fields }]),
);

/** A studio's own games that only share a name with a shipped one, whose page could not draw them. */
const namesakes = signal<ReadonlySet<string>>(new Set());

/** Tells whether a game is such a namesake. `view` is one of its views, or anything with the same keys. */
export function noteView(game: string, view: unknown): void {
  const isNamesake = SHIPPED.get(game)?.fields.some((field) => !Object.hasOwn(Object(view), field)) ?? false;
  if (isNamesake === namesakes.peek().has(game)) return;
  const others = [...namesakes.peek()].filter((name) => name !== game);
  namesakes.value = new Set(isNamesake ? [...others, game] : others);
}

function shippedPage({ game, module }: Version): GamePage | undefined {
  // A published game's tables outlive it, if a later server has a game of that name compiled in.
  const isPublished = module !== "" && gameNamed(game) !== undefined;
  return isPublished || namesakes.value.has(game) ? undefined : SHIPPED.get(game)?.page;
}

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
  for (const { game, viewSchema } of listed) noteView(game, viewSchema && JSON.parse(viewSchema).properties);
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
  if (isSettled) return brought ?? shippedPage({ game, module }) ?? genericPage(game);
  // Another version's page might fail on this one's view, so there is no board until the right one has come.
  void loadPage({ game, module });
  return { ...genericPage(game), title: pageOf(game).title, Board: NoBoard };
}

const NoBoard = (): null => null;

export function usualSlots({ game, minSlots, maxSlots }: Game): number {
  return Math.min(maxSlots, Math.max(minSlots, pageOf(game).slots ?? 2));
}
