import type { Croupier, Game } from "@croupier/client";
import { signal } from "@preact/signals";
import type { GamePage } from "../table/scene.ts";
import { backgammon } from "./backgammon/page.tsx";
import { chess } from "./chess/page.tsx";
import { dice } from "./dice/page.tsx";
import { genericPage } from "./generic/page.tsx";
import { hearts } from "./hearts/page.tsx";
import { spades } from "./spades/page.tsx";

/** Each page is given only its own game's JSON, which is what makes the cast sound. */
const PAGES = new Map(Object.entries({ hearts, spades, chess, backgammon, dice })) as unknown as Map<
  string,
  GamePage
>;

export const games = signal<Game[]>([]);

/** The games with pages of their own come first. */
export async function loadGames(lobby: Croupier["lobby"]): Promise<void> {
  const order = [...PAGES.keys()].reverse();
  const listed = (await lobby.listGames({})).games;
  games.value = listed.toSorted((a, b) => order.indexOf(b.game) - order.indexOf(a.game));
}

export function gameNamed(name: string): Game | undefined {
  return games.value.find(({ game }) => game === name);
}

export function pageOf(game: string): GamePage {
  return PAGES.get(game) ?? genericPage(game);
}

export function usualSlots({ game, minSlots, maxSlots }: Game): number {
  return Math.min(maxSlots, Math.max(minSlots, pageOf(game).slots ?? 2));
}
