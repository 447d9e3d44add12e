import { type Player, Refusal, type Session } from "@croupier/client";
import { computed, effect, signal } from "@preact/signals";
import { guestName } from "./guest-names.ts";
import { croupier } from "./server.ts";
import { confirmed } from "./ui/confirm.tsx";

export const me = signal<Player | undefined>(undefined);
export const myId = computed(() => me.value?.playerId);

/** Counts the players who have left this page. A screen lasts no longer than the player whose data it shows. */
export const departures = signal(0);
effect(() => {
  if (myId.value === undefined) return;
  return () => {
    departures.value = departures.peek() + 1;
  };
});

/** Tells the origin's other tabs that the cookie has changed hands. */
const tabs = new BroadcastChannel("croupier-session");
tabs.onmessage = recheckMe;
addEventListener("focus", recheckMe);

interface Credentials {
  playerName: string;
  password: string;
}

/** Readings of the profile are numbered, so that a slow one cannot undo a later one, or a sign-in. */
let [begun, shown] = [0, 0];

/** Reads who the cookie belongs to, with their present chips, ratings and achievements. */
export async function refreshMe(): Promise<void> {
  const reading = ++begun;
  const answer = await croupier.lobby.getPlayer({}).catch((error: unknown) => {
    if (!Refusal.is(error, "ERROR_AUTHORIZATION")) throw error;
    return undefined;
  });
  show(answer?.player, reading);
}

function show(player: Player | undefined, reading = ++begun): void {
  if (reading < shown) return;
  shown = reading;
  me.value = player;
}

export async function updateMe(change: { playerName?: string; about?: string }): Promise<void> {
  show((await croupier.lobby.updatePlayer(change)).player);
}

/** For when the profile may have changed elsewhere. A failure shows on the next real call. */
export function recheckMe(): void {
  refreshMe().catch(() => {});
}

function adopt({ session }: { session?: Session }): void {
  show(session?.player);
  croupier.feed.reconnect();
  tabs.postMessage("changed");
}

let arrival: Promise<unknown> | undefined;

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
  const enter = (): Promise<{ session?: Session }> =>
    croupier.lobby.signInAsGuest({ playerName: guestName() });
  adopt(
    await enter().catch((error) => (Refusal.is(error, "ERROR_NAME_TAKEN") ? enter() : Promise.reject(error))),
  );
}

export async function signIn(credentials: Credentials): Promise<void> {
  const answer = await croupier.lobby.signIn(credentials).catch((error: unknown) => {
    throw Refusal.is(error, "ERROR_AUTHORIZATION") ? new Error(error.message) : error;
  });
  adopt(answer);
}

export async function register(credentials: Credentials): Promise<void> {
  try {
    adopt(await croupier.lobby.register(credentials));
  } catch (error) {
    if (!Refusal.is(error, "ERROR_UNAVAILABLE", "ERROR_NAME_TAKEN")) throw error;
    // This try or an earlier one may have worked, and lost its reply. A guest then is registered under the
    // same cookie, and a visitor can sign in.
    await refreshMe();
    if (!me.peek()) await signIn(credentials).catch(() => {});
    if (!me.peek()?.registered) throw error;
  }
}

/** Asks first if the player is a guest, who could never come back. */
export async function mayLeaveAccount(agree: string): Promise<boolean> {
  const text =
    "Your seats, chips and ratings as a guest will be lost for good. Register instead to keep them.";
  return me.peek()?.registered !== false || confirmed({ title: "Leave this guest behind?", text, agree });
}

export async function signOut(): Promise<void> {
  await croupier.lobby.signOut({});
  adopt({});
}

export async function deleteMe(password: string): Promise<void> {
  await croupier.lobby.deletePlayer({ password });
  adopt({});
}
