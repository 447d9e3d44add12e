import { BotLevel, type TableInfo } from "@croupier/client";
import type { VNode } from "preact";
import { gameNamed } from "../games/catalog.ts";
import { go } from "../route.ts";
import { croupier } from "../server.ts";
import { Action } from "../ui/action.tsx";
import { confirmed } from "../ui/confirm.tsx";
import { plural } from "../words.ts";

const LEVELS = { Random: BotLevel.RANDOM, Simple: BotLevel.SIMPLE, Strong: BotLevel.STRONG };

/** What only the host of a waiting table may do. A bot takes the slot `slotIndex`, if that is set. */
export function HostControls({ info, slotIndex }: { info: TableInfo; slotIndex?: number }): VNode {
  const { tableId, game, stake, slots } = info;
  const mayStart = slots.length >= (gameNamed(game)?.minSlots ?? Number.POSITIVE_INFINITY);
  async function close(): Promise<void> {
    const text = `Nobody will play at it${stake > 0n ? ", and every stake goes back" : ""}.`;
    if (!(await confirmed({ title: "Close this table?", text, agree: "Close it" }))) return;
    await croupier.lobby.closeTable({ tableId });
    go("#/");
  }
  return (
    <>
      {stake === 0n && (
        <div class="buttons">
          <span class="grow">
            {slotIndex === undefined ? "Add a bot" : `A bot for seat ${slotIndex + 1}`}
          </span>
          {Object.entries(LEVELS).map(([title, level]) => (
            <Action
              key={title}
              class="small"
              label={`Add a bot: ${title}`}
              run={() => croupier.lobby.addBot({ tableId, level, slotIndex })}
            >
              {title}
            </Action>
          ))}
        </div>
      )}
      <div class="buttons">
        <Action class="small" run={close}>
          Close the table
        </Action>
        {mayStart && (
          <Action class="primary small" run={() => croupier.lobby.startTable({ tableId })}>
            Start with {plural(slots.length, "player")}
          </Action>
        )}
      </div>
    </>
  );
}
