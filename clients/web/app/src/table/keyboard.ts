import type { CommandBuilder } from "@croupier/client";

const STEPS: Record<string, number> = { ArrowRight: 1, ArrowLeft: -1 };
const BAR_BUTTONS = ".turn button:enabled";

const all = (selector: string): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(selector)];

/**
 * Left and Right walk the legal choices and then the prompt's buttons. Down goes to its main button, and Up back
 * to the board. Backspace goes back and Escape cancels. Returns how to stop.
 */
export function onTableKey(builder: CommandBuilder): () => void {
  function listener(event: KeyboardEvent): void {
    const { key, target, altKey, metaKey } = event;
    if ((target as Element).closest("input, select, dialog, [role=log]") || altKey || metaKey) return;
    if (key === "Escape") builder.cancel();
    if (key === "Backspace") builder.back();
    const next = targetOf(key, target as HTMLElement);
    if (!next) return;
    event.preventDefault();
    next.focus();
  }
  addEventListener("keydown", listener);
  return () => removeEventListener("keydown", listener);
}

function targetOf(key: string, from: HTMLElement): HTMLElement | undefined {
  if (key === "ArrowDown") return all(`${BAR_BUTTONS}.primary`)[0] ?? all(BAR_BUTTONS)[0];
  if (key === "ArrowUp") return all("[data-choice]")[0];
  const step = STEPS[key];
  if (!step) return undefined;
  const stops = all(`[data-choice], ${BAR_BUTTONS}`);
  const at = stops.indexOf(from);
  return stops.at(at < 0 ? Math.min(step, 0) : (at + step) % stops.length);
}
