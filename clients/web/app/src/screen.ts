import { effect, signal } from "@preact/signals";
import { awaitingMe } from "./my-tables.ts";

/** The server puts it in the page's title. */
export const SITE_NAME = document.title;

/** The `h1` of the screen on show. */
export const screenTitle = signal("");

/** Names each screen after its heading, and puts the focus on it whenever the focused control goes away. */
export function watchScreen(root: HTMLElement): void {
  let known: HTMLElement | null = null;
  const observer = new MutationObserver(() => {
    const main = root.querySelector("main");
    screenTitle.value = main?.querySelector("h1")?.textContent ?? "";
    if (main !== known || document.activeElement?.matches("body, :disabled"))
      main?.focus({ preventScroll: true });
    known = main;
  });
  observer.observe(root, {
    subtree: true,
    childList: true,
    characterData: true,
    attributeFilter: ["disabled"],
  });

  effect(() => {
    const myTurn = awaitingMe.value.length > 0;
    document.title = [myTurn && "Your turn", screenTitle.value, SITE_NAME].filter(Boolean).join(" · ");
    document.querySelector("link[rel=icon]")?.setAttribute("href", myTurn ? "turn.svg" : "icon.svg");
  });
}
