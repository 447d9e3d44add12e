import { type Connection, Croupier, TabShare } from "@croupier/client";
import { signal } from "@preact/signals";
import { reconnections } from "./connection.ts";

export const connection = signal<Connection>("idle");

const share = new TabShare();
export const croupier = new Croupier({
  url: new URL(".", location.href).href,
  cookie: true,
  share,
  viewPatches: true,
  onConnection: (state) => {
    if (state === "live" && connection.peek() === "reconnecting") reconnections.value++;
    connection.value = state;
  },
});

for (const type of ["focus", "pointerdown", "keydown"]) addEventListener(type, () => share.use());
addEventListener("pagehide", ({ persisted }) => persisted || share.close());
addEventListener("online", () => {
  reconnections.value++;
  croupier.feed.reconnect();
});
