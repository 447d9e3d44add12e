import { signal } from "@preact/signals";

/** How many times a lost connection has come back. */
export const reconnections = signal(0);
