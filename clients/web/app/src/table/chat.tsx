import { Audience } from "@croupier/client";
import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { croupier } from "../server.ts";
import { useExplanation } from "../ui/failure.ts";
import { Field } from "../ui/fields.tsx";

export function Chat({ tableId, hasTeam }: { tableId: bigint; hasTeam: boolean }): VNode {
  const [isToTeam, setToTeam] = useState(false);
  const [error, setError] = useState<unknown>();
  const failure = useExplanation(error);
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  /** The box is free for the next line at once. Lines go in order, and one that fails comes back. */
  function say(event: SubmitEvent): void {
    event.preventDefault();
    const box = (event.currentTarget as HTMLFormElement).elements[0] as HTMLInputElement;
    const text = box.value;
    const audience = hasTeam && isToTeam ? Audience.TEAM : Audience.ALL;
    box.value = "";
    setError(undefined);
    sending.current = sending.current
      .then(() => croupier.tables.say({ tableId, text, audience }))
      .catch((cause: unknown) => {
        box.value = `${text} ${box.value}`.trim();
        setError(cause);
      });
  }
  return (
    <form class="inline chat" onSubmit={say}>
      <input
        aria-label="Message"
        placeholder={hasTeam && isToTeam ? "Tell your team" : "Say something"}
        autocomplete="off"
        required
      />
      <button type="submit" class="button primary">
        Say
      </button>
      {hasTeam && (
        <Field
          label="To my team only"
          type="checkbox"
          checked={isToTeam}
          onChange={() => setToTeam(!isToTeam)}
        />
      )}
      {failure && (
        <p class="failure" role="alert">
          {failure}
        </p>
      )}
    </form>
  );
}
