import assert from "node:assert/strict";
import { test } from "node:test";
import { Code, ConnectError, createClient, createRouterTransport } from "@connectrpc/connect";
import { backoffMs } from "../src/backoff.ts";
import { Refusal, TableService } from "../src/index.ts";
import { dependable } from "../src/transport.ts";

/** A service that fails its first `failures` calls. */
function flaky(failures: number, patienceMs = 60_000) {
  const requests: { requestId?: string; decisionId?: bigint; tableId: bigint }[] = [];
  const answer = (request: (typeof requests)[number]): object => {
    if (requests.push(request) <= failures) throw new ConnectError("cut", Code.Unavailable);
    return {};
  };
  const inner = createRouterTransport(({ service }) => {
    service(TableService, { playerTurn: answer, say: answer, resign: answer, getTable: answer });
  });
  return { requests, tables: createClient(TableService, dependable(inner, patienceMs)) };
}

const isUnavailable = (error: unknown): boolean => Refusal.is(error, "ERROR_UNAVAILABLE");

test("a move with a decision id is sent until it is answered", async () => {
  const { requests, tables } = flaky(2);
  await tables.playerTurn({ decisionId: 4n });
  assert.deepEqual(
    requests.map(({ decisionId }) => decisionId),
    [4n, 4n, 4n],
  );
});

test("a call that could take effect twice is sent once", async () => {
  const { requests, tables } = flaky(2);
  await assert.rejects(tables.resign({}), isUnavailable);
  assert.equal(requests.length, 1);
});

test("a retry keeps its request id, and the next request gets another", async () => {
  const { requests, tables } = flaky(1);
  await tables.say({ text: "hello" });
  await tables.say({ text: "hello" });
  const [first, retry, second] = requests.map(({ requestId }) => requestId);
  assert.equal(retry, first);
  assert.notEqual(second, first);
});

test("a retry waits as long as the server asks", () => {
  const busy = (metadata: Record<string, string>) =>
    new Refusal({ reason: "ERROR_UNAVAILABLE", message: "busy", metadata });
  assert.ok(backoffMs(0, busy({})) <= 50);
  assert.ok(backoffMs(0, busy({ retry_after_ms: "1000" })) >= 1000);
});

test("retries stop when patience runs out", async () => {
  const { requests, tables } = flaky(Number.POSITIVE_INFINITY, 0);
  await assert.rejects(tables.getTable({}), isUnavailable);
  assert.equal(requests.length, 1);
});
