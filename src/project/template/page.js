export const css = `
  .squares { display: grid; grid-template: repeat(3, 6rem) / repeat(3, 6rem); gap: 0.5rem; margin: auto; }
  .squares button { border: 0; border-radius: 0.6rem; color: var(--text); background: var(--raised); font-size: 3rem; }
  .squares button:enabled { box-shadow: inset 0 0 0 2px var(--brass); cursor: pointer; }
`;

export default {
  blurb: "Three in a row wins.",
  ask: () => "Choose a square",
  draw(element, { view, command, builder }) {
    if (!element.firstChild)
      element.innerHTML = `<div class="squares">${"<button></button>".repeat(9)}</div>`;
    element.querySelectorAll("button").forEach((button, cell) => {
      button.textContent = "XO"[view.cells[cell]] ?? "";
      button.ariaLabel = `Square ${cell + 1}: ${button.textContent || "empty"}`;
      button.disabled = !command?.question?.options.includes(`${cell}`);
      button.onclick = () => builder.choose(`${cell}`);
    });
  },
};
