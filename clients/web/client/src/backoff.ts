import { Refusal } from "./refusal.ts";

const FIRST_MS = 50;
const LONGEST_MS = 2000;

/** Doubles with each failure. Jittered, so that the clients of a restarted server do not return at once. */
export function backoffMs(failures: number, error: unknown): number {
  const askedMs = error instanceof Refusal ? error.retryAfterMs : 0;
  const ownMs = Math.min(FIRST_MS * 2 ** failures, LONGEST_MS) * (0.5 + Math.random() / 2);
  return Math.max(ownMs, askedMs * (1 + Math.random() / 2));
}

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(finish, signal?.aborted ? 0 : ms);
    signal?.addEventListener("abort", finish);
    function finish(): void {
      clearTimeout(timer);
      signal?.removeEventListener("abort", finish);
      resolve();
    }
  });
}
