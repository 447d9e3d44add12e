import { applyPatch } from "rfc6902";
import type { NotifyUpdateResponse } from "./gen/croupier/v1/table_pb.ts";

type Message = Pick<NotifyUpdateResponse, "tableId" | "gameState" | "ended" | "error">;

/** The last view of each table on one stream. */
export class Views {
  readonly #last = new Map<bigint, string>();

  /** Fills in `viewJson` where the server has sent a patch in its place. It must see every message. */
  restore({ tableId, gameState, ended, error }: Message): void {
    if (gameState?.viewPatchJson) {
      const view: unknown = JSON.parse(this.#last.get(tableId) ?? "");
      const failure = applyPatch(view, JSON.parse(gameState.viewPatchJson)).find(Boolean);
      if (failure) throw failure;
      gameState.viewJson = JSON.stringify(view);
    }
    if (ended || error) this.#last.delete(tableId);
    else if (gameState) this.#last.set(tableId, gameState.viewJson);
  }
}
