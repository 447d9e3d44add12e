// `croupier load` against a running stack.
import { hasFlag, toFlags } from "./flags.js";
import { start } from "./processes.js";
import { settings } from "./settings.js";
import { isAtOnce, isInTurns, waitForOtherSides } from "./turn.js";

/** Reports this short let a benchmark wait for a count of moves, and cannot give a window's latency. */
export const SHORT_REPORTS = { "report-every": "500ms" };

const duration = (seconds) => `${Math.round(seconds * 1000)}ms`;

export class Load {
  /** By default it reports on its warm-up, and then once a window until it is stopped. */
  constructor(stack, { warmUp = settings.warmUp / (isInTurns ? 1 : 2), ...options }) {
    const isByWindow = !options["report-every"] && !isAtOnce && hasFlag("load", "first-report");
    const reports = isByWindow
      ? { "first-report": duration(warmUp), "report-every": duration(settings.window) }
      : SHORT_REPORTS;
    const defaults = { json: true, seconds: 3600, "turn-time": "2h", ...reports };
    const flags = toFlags({ url: stack.url, ca: stack.ca, ...defaults, ...options });
    Object.assign(this, start(settings.loadCore, [settings.binary, "load", ...flags]));
    Object.assign(this, { stack, warmUp, isByWindow });
  }

  nextReport = async () => JSON.parse(await this.nextLine());

  /** The sums of the next reports, until they are enough, and the last of them. */
  async reportsUntil(isEnough) {
    const sums = { seconds: 0, moves: 0, games: 0, errors: 0 };
    for (;;) {
      const last = await this.nextReport();
      for (const key in sums) sums[key] += last[key];
      if (isEnough(sums)) return { ...sums, last };
    }
  }

  /** Waits for any other sides, and skips the reports that were printed while this process was not reading. */
  async catchUp() {
    await waitForOtherSides();
    for (let waited = 0; waited < 20; ) {
      const start = performance.now();
      await this.nextReport();
      waited = performance.now() - start;
    }
  }

  /**
   * At first all players follow their tables and pass cards at once, which are not moves. Of 100,000 tables, the
   * last is through that only when the average table has played six cards.
   */
  async passFirstCards(tables) {
    await this.reportsUntil(({ moves }) => moves >= 8 * tables);
    // One side may have taken much longer than another to seat its players.
    if (isInTurns) await this.catchUp();
  }

  /** Lets the warm-up pass, and measures a window. */
  async measure({ allowErrors = false, atStart } = {}) {
    // A report can be a little shorter than its period.
    const hasLasted = (wanted, { seconds }) => seconds > 0.95 * wanted;
    await this.reportsUntil((sums) => this.isByWindow || hasLasted(this.warmUp, sums));
    if (isAtOnce) await this.catchUp();
    atStart?.();
    const closeWindow = this.stack.openWindow(this.pid);
    // A short window on a busy machine can pass without a move.
    const isOver = (sums) => hasLasted(settings.window, sums) && (sums.moves || sums.seconds > 30);
    const { moves, errors, last } = await this.reportsUntil(isOver);
    if (errors && !allowErrors) throw new Error(`the load met ${errors} errors`);
    const { p50_ms, p99_ms, max_ms, told_per_event: told, stalled_tables } = last;
    return {
      ...closeWindow(moves),
      ...(this.isByWindow && { p50_ms, p99_ms, max_ms, told, stalled_tables }),
    };
  }
}
