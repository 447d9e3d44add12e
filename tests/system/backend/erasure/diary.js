// One player writes lines, which the game joins to words of its own. "slip" throws with them all.
export default {
  name: "diary",
  slots: 1,
  start: () => ({ lines: [] }),
  view: (state) => state,
  score: () => 0,
  kit: { vary() {} },
  stages: {
    writing: {
      next: ["finished"],
      awaits: () => 0,
      moves: {
        write: {
          build: (_, ask) => ask.text("line", { min: 1, max: 40, samples: ["rain"] }),
          apply(state, _, line) {
            if (line === "slip") throw new Error(state.lines.join());
            state.lines.push(`Today: ${line}.`);
            return state.lines.length === 3 ? "finished" : undefined;
          },
        },
      },
    },
  },
};
