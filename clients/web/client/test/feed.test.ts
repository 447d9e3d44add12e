import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { create, type MessageInitShape } from "@bufbuild/protobuf";
import { Feed, type FeedOptions, type Listener, NotifyUpdateResponseSchema, Refusal } from "../src/index.ts";

type Step = MessageInitShape<typeof NotifyUpdateResponseSchema> | Error | "silence";

function events(tableId: bigint, indexes: number[], stageId = "playing"): Step {
  const gameEvents = indexes.map((index) => ({ eventIndex: BigInt(index) }));
  return { tableId, gameEvents, gameState: { stageId }, ended: stageId === "finished" };
}

/** A feed whose streams follow the scripts in turn. `idle` settles once it has nothing left to follow. */
function scripted(scripts: Step[][], options: FeedOptions = {}) {
  const asked: string[] = [];
  let onIdle = (): void => {};
  const idle = new Promise<void>((resolve) => {
    onIdle = resolve;
  });
  const feed = new Feed(
    {
      async *notifyUpdate({ tables = [] }, call) {
        asked.push(tables.map(({ tableId, fromIndex }) => `${tableId}@${fromIndex}`).join(" "));
        call?.onHeader?.(new Headers());
        for (const step of scripts.shift() ?? assert.fail("one stream too many")) {
          if (step === "silence") throw await once(call?.signal as AbortSignal, "abort");
          if (step instanceof Error) throw step;
          yield create(NotifyUpdateResponseSchema, step);
        }
      },
    },
    { ...options, onConnection: (connection) => connection === "idle" && onIdle() },
  );
  return { feed, asked, idle };
}

function recorder(): Listener & { heard: string[] } {
  const heard: string[] = [];
  return {
    heard,
    update: ({ gameEvents }) => heard.push(...gameEvents.map(({ eventIndex }) => `${eventIndex}`)),
    refused: ({ reason }) => heard.push(reason),
  };
}

test("tables share one stream, and each resumes after its last event", async () => {
  const { feed, asked, idle } = scripted([
    [events(1n, [0, 1]), events(2n, [5], "finished"), new Error("cut")],
    [events(1n, [2], "finished")],
  ]);
  const first = recorder();
  feed.follow({ tableId: 1n }, first);
  feed.follow({ tableId: 2n, fromIndex: 5n }, recorder());
  await idle;
  assert.deepEqual(asked, ["1@0 2@5", "1@2"]);
  assert.deepEqual(first.heard, ["0", "1", "2"]);
});

test("two listeners to one table each get the events that they asked for", async () => {
  const { feed, asked, idle } = scripted([[events(1n, [1, 2, 3], "finished")]]);
  const [late, early] = [recorder(), recorder()];
  feed.follow({ tableId: 1n, fromIndex: 3n }, late);
  feed.follow({ tableId: 1n, fromIndex: 1n }, early);
  await idle;
  assert.deepEqual([asked, late.heard, early.heard], [["1@1"], ["3"], ["1", "2", "3"]]);
});

test("a silent stream is opened again", async () => {
  const scripts: Step[][] = [[events(1n, [0]), "silence"], [events(1n, [1], "finished")]];
  const { feed, asked, idle } = scripted(scripts, { silenceMs: 20 });
  feed.follow({ tableId: 1n }, recorder());
  await idle;
  assert.deepEqual(asked, ["1@0", "1@1"]);
});

test("one table's refusal drops that table alone, and a dead ticket drops all", async () => {
  const { feed, idle } = scripted([
    [
      { tableId: 1n, error: { reason: "ERROR_NOT_JOINED" } },
      events(2n, [0]),
      new Refusal({ reason: "ERROR_AUTHORIZATION", message: "expired", metadata: {} }),
    ],
  ]);
  const [first, second] = [recorder(), recorder()];
  feed.follow({ tableId: 1n }, first);
  feed.follow({ tableId: 2n }, second);
  await idle;
  assert.deepEqual([first.heard, second.heard], [["ERROR_NOT_JOINED"], ["0", "ERROR_AUTHORIZATION"]]);
});

test("a tab that may not hold a stream lets it go once it has caught up", async () => {
  const share = { mayHold: false, onChange: () => {} };
  const scripts = [[events(1n, [0]), events(1n, [99])], [events(1n, [1], "finished")]];
  const { feed, asked, idle } = scripted(scripts, { share });
  feed.follow({ tableId: 1n }, recorder());
  await idle;
  assert.deepEqual(asked, ["1@0", "1@1"]);
});

test("a listener that stays for the chat follows a finished table until the chat closes", async () => {
  const at = (seconds: bigint, index: bigint): Step => ({
    tableId: 1n,
    gameInfo: { chatEndTime: { seconds: 100n } },
    gameState: { stageId: "finished", serverTime: { seconds } },
    gameEvents: [{ eventIndex: index }],
    ended: seconds === 100n,
  });
  const { feed, asked, idle } = scripted([[at(99n, 0n), new Error("cut")], [at(100n, 1n)]]);
  const listener = recorder();
  feed.follow({ tableId: 1n, stayForChat: true }, listener);
  await idle;
  assert.deepEqual(
    [asked, listener.heard],
    [
      ["1@0", "1@1"],
      ["0", "1"],
    ],
  );
});

test("a listener gets whole views from patches, and a patch that does not fit opens the stream again", async () => {
  const patch = (path: string): Step => ({
    tableId: 1n,
    gameState: { viewPatchJson: JSON.stringify([{ op: "remove", path }]) },
  });
  const { feed, asked, idle } = scripted(
    [
      [{ tableId: 1n, gameState: { viewJson: '{"hand":[1,2,3]}' } }, patch("/hand/0"), patch("/deck/0")],
      [{ tableId: 1n, gameState: { viewJson: "{}" }, ended: true }],
    ],
    { viewPatches: true },
  );
  const views: unknown[] = [];
  feed.follow(
    { tableId: 1n },
    { update: ({ gameState }) => views.push(gameState?.viewJson), refused: assert.fail },
  );
  await idle;
  assert.deepEqual(views, ['{"hand":[1,2,3]}', '{"hand":[2,3]}', "{}"]);
  assert.equal(asked.length, 2);
});
