import "./page.css";
import type { ViewOf } from "@croupier/rules";
import { definePage } from "@croupier/rules/page";
import type game from "./rules.ts";

export default definePage<ViewOf<typeof game>>({
  blurb: "Three in a row wins.",
  ask: () => "Choose a square",
  draw(element, { view, command, builder }) {
    // The buttons are made once, so that the keyboard keeps its place.
    if (!element.firstChild)
      element.innerHTML = `<div class="squares">${"<button></button>".repeat(9)}</div>`;
    element.querySelectorAll("button").forEach((button, cell) => {
      button.textContent = view.cells[cell];
      button.ariaLabel = `Square ${cell + 1}: ${view.cells[cell] || "empty"}`;
      button.disabled = !command?.question?.options.includes(`${cell}`);
      button.onclick = () => builder?.choose(`${cell}`);
    });
  },
});
