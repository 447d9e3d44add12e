import { Refusal } from "@croupier/client";
import { type ComponentChildren, createContext, type VNode } from "preact";
import { useContext, useEffect, useState } from "preact/hooks";
import { explain } from "./failure.ts";

const RETRY_MS = 2000;

/** What the first screen is called. */
export const HomeName = createContext("lobby");

export interface Load<T> {
  value?: T;
  error?: unknown;
}

const willPass = (error: unknown): boolean => Refusal.is(error, "ERROR_UNAVAILABLE", "ERROR_RATE_LIMITED");

/** Loads when `inputs` change, and again after a failure that will pass. With `everyMs`, it keeps loading. */
export function useLoad<T>(load: () => Promise<T>, inputs: unknown[], everyMs?: number): Load<T> {
  const [state, setState] = useState<Load<T>>({});
  useEffect(() => {
    let wanted = true;
    let timer: ReturnType<typeof setTimeout> | undefined;
    async function run(): Promise<void> {
      const outcome: Load<T> = await load().then(
        (value) => ({ value }),
        (error: unknown) => ({ error }),
      );
      if (!wanted) return;
      setState(outcome);
      if (everyMs || willPass(outcome.error)) later();
    }
    function later(): void {
      timer = setTimeout(() => (document.hidden ? later() : run()), everyMs ?? RETRY_MS);
    }
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, inputs);
  return state;
}

export function Loaded<T>({
  from,
  children,
}: {
  from: Load<T>;
  children: (value: T) => ComponentChildren;
}): ComponentChildren {
  if (from.error) return <Problem error={from.error} />;
  return from.value === undefined ? <Spinner /> : children(from.value);
}

export function Spinner(): VNode {
  return <div class="spinner" role="status" aria-label="Loading" />;
}

export function Problem({ error }: { error: unknown }): VNode {
  return (
    <section class="panel narrow centred" role="alert">
      <h1>That did not work</h1>
      <p>{explain(error)}</p>
      {willPass(error) && (
        <button type="button" class="button primary" onClick={() => location.reload()}>
          Try again
        </button>
      )}{" "}
      <a class="button" href="#/">
        {`Back to the ${useContext(HomeName)}`}
      </a>
    </section>
  );
}
