// One player counts up to five. The tests make its other versions by replacing words, and rely on its lines.
const STEP = 1;
export default {
  name: "counting",
  slots: 1,
  start: () => ({ count: 0 }),
  view: (state) => ({ shown: state.count }),
  score: (state) => state.count,
  kit: { vary() {} },
  stages: {
    counting: {
      next: ["finished"],
      awaits: () => 0,
      moves: {
        add: {
          apply(state) {
            state.count += STEP;
            return state.count >= 5 * STEP ? "finished" : undefined;
          },
        },
        slip: { when: () => globalThis.hasBugs, apply: (state) => state.hand.pop() },
        spin: { when: () => globalThis.hasBugs, apply: () => spin() },
      },
    },
  },
};
function spin() {
  for (;;) {}
}
