// The bots and the prompts of Hearts, in Rust and in TypeScript.
import { Api } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { threadMicros } from "../lib/probe.js";
import { inParallel } from "../lib/processes.js";
import { scaled, settings } from "../lib/settings.js";
import { mapValues, prefixed } from "../lib/statistics.js";
import { publish } from "../lib/typescript.js";

/** Plays hands among four bots, one table at a time so that none thinks less for a queue. */
async function botMicrosPerCard({ url, servers }, game, level, seconds) {
  const host = await new Api(url).guest();
  const [end, before] = [performance.now() + seconds * 1000, threadMicros(servers.engine.pid)];
  for (let cards = 0; ; ) {
    const table_id = await host.newTable(game, { options_json: JSON.stringify({ max_hands: 1 }) });
    await host.addBots(table_id, 4, level);
    for await (const { game_events } of host.NotifyEvents({ tables: [{ table_id, spectate: true }] })) {
      cards += game_events.filter(({ event_type }) => event_type === "card_played").length;
      // Early cards take more thought than late ones, so only a bot that is very slow is cut short.
      if (!cards || performance.now() < end + 2 * settings.window * 1000) continue;
      const micros = threadMicros(servers.engine.pid) - before;
      await host.CloseTable({ table_id });
      return { micros: micros / cards, cards };
    }
    if (performance.now() > end)
      return { micros: (threadMicros(servers.engine.pid) - before) / cards, cards };
  }
}

async function measure(stack, game) {
  const players = await inParallel(4, () => new Api(stack.url).guest());
  const [host] = players;
  const table_id = await host.newTable(game);
  for (const player of players) await player.JoinTable({ table_id });
  const microsOf = async (method, times) => {
    await host[method]({ table_id });
    const before = threadMicros(stack.servers.engine.pid);
    for (let i = 0; i < times; i++) await host[method]({ table_id });
    return (threadMicros(stack.servers.engine.pid) - before) / times;
  };
  const prompt_us = await microsOf("BuildMove", scaled(1000, 5));
  const list_of_passes_us = await microsOf("ListMoves", scaled(100, 5));
  const simple = await botMicrosPerCard(stack, game, "BOT_LEVEL_SIMPLE", settings.window / 10);
  const strong = await botMicrosPerCard(stack, game, "BOT_LEVEL_STRONG", settings.window / 5);
  return {
    strong_bot_us_per_card: strong.micros,
    strong_bot_cards: strong.cards,
    simple_bot_us_per_card: simple.micros,
    prompt_us,
    list_of_passes_us,
  };
}

export async function languages() {
  const stack = await startCluster();
  const rust = await measure(stack, "hearts");
  const typescript = await measure(stack, await publish(stack, "hearts"));
  const { strong_bot_cards: _, ...times } = typescript;
  const ratios = mapValues(times, (micros, figure) => micros / rust[figure]);
  return {
    ...prefixed("typescript / rust ", ratios),
    ...prefixed("typescript ", typescript),
    ...prefixed("rust ", rust),
  };
}
