import { type Delivery, DeliveryState } from "@croupier/client/admin";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { Action } from "../ui/action.tsx";
import { Fold } from "../ui/fold.tsx";
import { plural } from "../words.ts";
import { Choice, type Columns, change, List, Screen, Tag, Time, type Tone } from "./parts.tsx";
import { admin, mayWrite } from "./session.tsx";

const STATES: [DeliveryState, string, Tone][] = [
  [DeliveryState.UNSPECIFIED, "All", ""],
  [DeliveryState.PENDING, "Pending", "stake"],
  [DeliveryState.DELIVERED, "Delivered", "good"],
  [DeliveryState.FAILED, "Failed", "bad"],
];

const COLUMNS: Columns<Delivery> = {
  Event: ({ eventType, webhookId, body }) => (
    <Fold title={eventType}>
      <pre>{`${webhookId}\n${JSON.stringify(JSON.parse(body), null, 2)}`}</pre>
    </Fold>
  ),
  Receiver: ({ receiver, error }) => (
    <>
      {receiver || "No longer set"}
      <small class="failure">{error}</small>
    </>
  ),
  State: ({ state, attempts }) => {
    const [, title, tone] = STATES.find(([other]) => other === state) ?? [];
    return (
      <>
        <Tag tone={tone}>{title}</Tag>
        <small>{plural(attempts, "attempt")}</small>
      </>
    );
  },
  Time: ({ createTime, nextAttemptTime }) => (
    <>
      <Time at={createTime} />
      {nextAttemptTime && (
        <small>
          Next: <Time at={nextAttemptTime} />
        </small>
      )}
    </>
  ),
  Action: ({ deliveryId }) =>
    mayWrite() && (
      <Action class="small" run={() => change(admin().retryDelivery({ deliveryId }))}>
        Retry
      </Action>
    ),
};

export function Deliveries(): VNode {
  const [state, setState] = useState(DeliveryState.UNSPECIFIED);
  const options = STATES.map(([value, title]): [DeliveryState, string] => [value, title]);
  return (
    <Screen
      title="Webhooks"
      tools={<Choice label="State" options={options} chosen={state} choose={setState} />}
    >
      <section class="panel">
        <List
          query={`${state}`}
          load={(pageToken) => admin().listDeliveries({ state, pageToken })}
          rowsOf={({ deliveries }) => deliveries}
          columns={COLUMNS}
          keyOf={({ deliveryId }) => deliveryId}
          everyMs={3000}
          empty="There are none. A server sends webhooks once it is given --webhook-url."
        />
      </section>
    </Screen>
  );
}
