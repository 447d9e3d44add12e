// One round of the calls of the AdminService.
const game = "hearts";
const LISTS = [
  ...["GetOverview", "ListPlayers", "ListTables", "ListFaults", "ListGameVersions"],
  ...["ListReports", "ListKeys", "ListDeliveries", "ListAuditEntries"],
];

async function moderate(call, player_id, reporter) {
  await call("InspectPlayer", { player_id });
  await call("GrantChips", { player_id, chips: 1 });
  await call("MutePlayer", { player_id, duration: { seconds: 60 } });
  const { report_id } = await reporter.ReportPlayer({ player_id, reason: "Rude" });
  await call("ResolveReport", { report_id, resolution: "Warned" });
  await call("ExportPlayer", { player_id });
  await call("BanPlayer", { player_id });
  await call("ErasePlayer", { player_id });
}

async function tables(call, player_id) {
  const seats = [{ player_id }, ...Array(3).fill({ bot: "BOT_LEVEL_RANDOM" })];
  const open = async () => (await call("OpenTable", { game, seats })).table.table_id;
  const table_id = await open();
  await call("InspectTable", { table_id });
  await call("AbortTable", { table_id, reason: "Benchmark" });
  await call("AbortTables", { table_ids: [await open()], reason: "Benchmark" });
}

/** `call` is a timed client with a service key, and `reporter` a player's. */
export async function adminCalls(call, reporter, name) {
  for (const method of LISTS) await call(method, {});
  const { player_id } = (await call("IssueTicket", { subject: name, player_name: name })).session.player;
  await tables(call, player_id);
  await moderate(call, player_id, reporter);
  const { key_id } = (await call("IssueKey", { name, scopes: ["SCOPE_READ"] })).key;
  await call("RevokeKey", { key_id });
}

/** Publishes a new version of a module's game, and goes back to the one before. */
export async function publishingCalls(call, rules) {
  const { version } = await call("PublishGame", { rules: `${rules}\n// Another version.` });
  await call("RollBackGame", { game: version.game });
}
