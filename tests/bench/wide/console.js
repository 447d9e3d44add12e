import { Api, followToEnd } from "../lib/api.js";
import { startCluster } from "../lib/croupier.js";
import { scaled } from "../lib/settings.js";
import { median, timeOf } from "../lib/statistics.js";
import { fill } from "./stored.js";

/**
 * The rows that only staff list. What a filter picks lies among the first thousand, as a queue's oldest
 * failures do, so a list that scanned for them would slow down with the rest.
 */
const fillMore = ({ me }) => `
  UPDATE players SET search_key = 'needle ' || player_id WHERE player_id BETWEEN 1000000001 AND 1000000100;
  INSERT INTO external_ids (table_id, external_id) SELECT id, 'match ' || n FROM numbers;
  INSERT INTO faults (table_id, time, fault) SELECT id, n, '\\x1206686561727473' FROM numbers;
  INSERT INTO audit_log (time, actor, action, player_id, detail)
    SELECT n, 'Bench', 'IssueTicket', CASE WHEN n <= 200 THEN ${me} ELSE id END, '' FROM numbers;
  INSERT INTO reports (reporter_id, player_id, table_id, reason, evidence, created_at, resolved_at)
    SELECT ${me}, id, id, 'rude', '', n, CASE WHEN n % 5 > 0 OR n > 1000 THEN n END FROM numbers;
  INSERT INTO deliveries (receiver_id, webhook_id, event_type, data, state, time)
    SELECT 1, 'event_' || n, 'player.deleted', '{"player_id": 1}', CASE WHEN n <= 200 THEN 3 ELSE 2 END, ${Date.now()} FROM numbers;
  VACUUM ANALYZE;`;

/** A cluster with this many rows of each kind. Gives a call for each page of each list. */
async function pagesWith(rows) {
  const stack = await startCluster();
  const player = await new Api(stack.url).guest();
  const [waiting, finished] = [await player.newTable("hearts"), await player.newTable("hearts")];
  await player.JoinTable({ table_id: finished });
  await player.addBots(finished, 3);
  await player.Resign({ table_id: finished });
  await followToEnd(player, { table_id: finished, spectate: true });
  const api = stack.admin();

  const me = player.playerId;
  // Each with the rows that its page must have.
  const queries = {
    tables: ["ListTables", {}, 50],
    tables_of_game: ["ListTables", { game: "hearts", status: "TABLE_STATUS_FINISHED" }, 50],
    tables_that_none_fits: ["ListTables", { game: "dice" }, 0],
    tables_of_player: ["ListTables", { player_id: me }, 50],
    table_by_external_id: ["ListTables", { external_id: "match 7" }, 1],
    players: ["ListPlayers", {}, 50],
    players_by_common_name: ["ListPlayers", { query: "Play" }, 50],
    players_by_rare_name: ["ListPlayers", { query: "Needle" }, 50],
    open_reports: ["ListReports", {}, 50],
    resolved_reports: ["ListReports", { resolved: true }, 50],
    faults: ["ListFaults", {}, 50],
    deliveries: ["ListDeliveries", {}, 50],
    failed_deliveries: ["ListDeliveries", { state: "DELIVERY_STATE_FAILED" }, 50],
    audit_log: ["ListAuditEntries", {}, 50],
    audit_log_of_player: ["ListAuditEntries", { player_id: me }, 50],
  };
  // ListTables pages by the time in a table's info, which a copy keeps.
  const copies = fill({ from: 1, to: rows, waiting, finished, me, createdAt: "created_at" });
  stack.database.sql(copies + fillMore({ me }));
  const pages = {};
  for (const [name, [method, request, count]] of Object.entries(queries)) {
    const page = async (page_token) => {
      const answer = await api[method]({ ...request, page_token });
      if (Object.values(answer).find(Array.isArray).length !== count)
        throw new Error(`${name} gave a wrong page`);
      return answer.next_page_token;
    };
    const second = await page();
    pages[name] = () => page();
    if (second) pages[`${name}_page_2`] = () => page(second);
  }
  return pages;
}

export async function consoleLists() {
  const [few, many] = [await pagesWith(1000), await pagesWith(scaled(1_000_000, 2000))];
  const figures = {};
  for (const name of Object.keys(few)) {
    // By turns, so that other work on the machine slows both alike.
    const [short, long] = [[], []];
    for (let round = 0; round < scaled(50, 3); round++) {
      short.push(await timeOf(few[name], 1));
      long.push(await timeOf(many[name], 1));
    }
    figures[`many / few ${name}`] = median(long) / median(short);
    figures[`ms many ${name}`] = median(long);
  }
  return figures;
}
