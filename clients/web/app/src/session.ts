import { type Player, Refusal, type Session } from "@croupier/client";
import { computed, signal } from "@preact/signals";
import { croupier } from "./server.ts";

export const me = signal<Player | undefined>(undefined);
export const myId = computed(() => me.value?.playerId);

const MOODS = ["Lucky", "Bold", "Sly", "Merry", "Quiet", "Swift", "Dapper", "Keen"];
const ANIMALS = ["Otter", "Fox", "Heron", "Lynx", "Badger", "Wren", "Hare", "Marten"];
let arrival: Promise<unknown> | undefined;

/** Reads who the cookie belongs to, with their present chips and ratings. */
export async function refreshMe(): Promise<void> {
  const before = me.peek();
  const answer = await croupier.lobby.getPlayer({}).catch((error: unknown) => {
    if (!Refusal.is(error, "ERROR_AUTHORIZATION")) throw error;
    return undefined;
  });
  // A sign-in that overtook this call knows better.
  if (me.peek() === before) me.value = answer?.player;
}

/** For when the cookie may have changed hands in another tab. A failure shows on the next real call. */
export function recheckMe(): void {
  refreshMe().catch(() => {});
}

addEventListener("focus", recheckMe);

export function adopt({ session }: { session?: Session }): void {
  me.value = session?.player;
  croupier.feed.reconnect();
}

/** Makes a visitor a guest, so that nobody fills in a form before their first game. */
export async function ensureSignedIn(): Promise<void> {
  if (me.peek()) return;
  arrival ??= becomeGuest().finally(() => {
    arrival = undefined;
  });
  await arrival;
}

async function becomeGuest(): Promise<void> {
  // Another tab may have signed in since this one loaded, and a new guest would replace its cookie.
  await refreshMe();
  if (me.peek()) return;
  const any = (words: string[]): string | undefined => words[Math.floor(Math.random() * words.length)];
  const playerName = `${any(MOODS)} ${any(ANIMALS)}`;
  const session = await croupier.lobby.signInAsGuest({ playerName }).catch((error: unknown) => {
    if (!Refusal.is(error, "ERROR_NAME_TAKEN")) throw error;
    return croupier.lobby.signInAsGuest({ playerName: `${playerName} ${Date.now() % 10_000}` });
  });
  adopt(session);
}

/** Asks first if the player is a guest, who could never come back. */
export function mayLeaveAccount(): boolean {
  const question = "You are a guest: your seats, chips and ratings will be lost for good. Go on?";
  return me.peek()?.registered !== false || confirm(question);
}

export async function signOut(): Promise<void> {
  await croupier.lobby.signOut({});
  me.value = undefined;
}
