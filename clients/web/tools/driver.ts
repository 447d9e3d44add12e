// The package, driven by tests/clients/test_scenarios.py, which describes the arguments and the lines.
import { createInterface } from "node:readline";
import { Croupier, type CroupierOptions, type Refusal } from "../client/src/index.ts";

const [way, url = "", ticket, table = "", fromIndex = "", stays, silence] = process.argv.slice(2);
const transport = way as CroupierOptions["transport"];
const { tables, feed } = new Croupier({ url, ticket, transport, silenceMs: 1000 * Number(silence) });
const tableId = BigInt(table);
const input = createInterface(process.stdin);
const moves = input[Symbol.asyncIterator]();

async function answer(decisionId: bigint): Promise<void> {
  console.log(`decision ${decisionId}`);
  const move = String((await moves.next()).value).split(" ");
  await tables.playerTurn({ tableId, decisionId, move }).then(
    () => console.log("moved"),
    ({ reason }: Refusal) => console.log(`refused ${reason}`),
  );
}

/** One move at a time, as the other drivers make them. */
let busy = Promise.resolve();
let answered = 0n;

function finish(line: string): void {
  busy.then(() => {
    console.log(line);
    input.close();
  });
}

feed.follow(
  { tableId, fromIndex: BigInt(fromIndex), stayForChat: stays === "stay" },
  {
    refused: ({ reason }) => finish(`lost ${reason}`),
    update({ gameEvents, gameDecision, ended }) {
      for (const { eventIndex, eventType } of gameEvents) console.log(`event ${eventIndex} ${eventType}`);
      if (ended) finish("ended");
      if (!gameDecision || gameDecision.decisionId <= answered) return;
      answered = gameDecision.decisionId;
      busy = busy.then(() => answer(gameDecision.decisionId));
    },
  },
);
