import { toJson } from "@bufbuild/protobuf";
import { type PlayerData, PlayerDataSchema } from "@croupier/client";

type PageOf = (pageToken: string) => Promise<{ data?: PlayerData; nextPageToken: string }>;

/** Joins the pages of a player's export, and saves them as one file of JSON. */
export async function saveExport(pageOf: PageOf): Promise<void> {
  let page = await pageOf("");
  const { data } = page;
  if (!data) throw new Error("the server sent no data");
  while (page.nextPageToken) {
    page = await pageOf(page.nextPageToken);
    data.tables.push(...(page.data?.tables ?? []));
  }
  const file = new Blob([JSON.stringify(toJson(PlayerDataSchema, data), null, 2)], {
    type: "application/json",
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `player-${data.player?.playerId}.json`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
