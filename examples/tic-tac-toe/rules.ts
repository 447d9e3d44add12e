import { defineGame } from "@croupier/rules";

const wins = (cells: string[], slot: number): boolean =>
  "012 345 678 036 147 258 048 246".split(" ").some((row) => [...row].every((n) => cells[+n] === "XO"[slot]));
const free = (cells: string[]): number[] => [...cells.keys()].filter((cell) => !cells[cell]);

export default defineGame({
  name: "tic_tac_toe",
  slots: 2,
  equalSlots: true,
  start: ({ random }) => ({ cells: Array<string>(9).fill(""), turn: random.int(0, 1) }),
  view: (state) => state,
  score: (state, slot) => Number(wins(state.cells, slot)),
  stages: (move) => ({
    marking: {
      next: ["finished"],
      awaits: (state) => state.turn,
      moves: {
        mark: move({
          build: (view, ask) => ask.pick("cell", free(view.cells)),
          apply(state, slot, cell, cx) {
            cx.announceMove();
            [state.cells[cell], state.turn] = ["XO"[slot], 1 - slot];
            if (wins(state.cells, slot) || !state.cells.includes("")) return "finished";
          },
        }),
      },
    },
  }),
});
