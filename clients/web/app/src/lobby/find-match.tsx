import { findMatch } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { gameNamed, pageOf } from "../games/catalog.ts";
import { tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { Select } from "../ui/fields.tsx";
import { Problem, Spinner } from "../ui/loading.tsx";
import { span } from "../words.ts";
import { SlotCountField } from "./options.tsx";

interface Search {
  game: string;
  slotCount: number;
  /** Zero to wait for people only. */
  fillSeconds: number;
}

const FILL_CHOICES: [number, string][] = [
  [15, "After 15 seconds"],
  [60, "After a minute"],
  [0, "Never: wait for people"],
];

export function FindMatch({ game: name }: { game: string }): VNode {
  const [search, setSearch] = useState<Search>();
  const game = gameNamed(name);
  if (!game) return <Problem error="this server has no such game" />;
  if (search) return <Queue search={search} leave={() => setSearch(undefined)} />;
  async function begin(field: (name: string) => string): Promise<void> {
    await ensureSignedIn();
    setSearch({ game: name, slotCount: Number(field("slots")), fillSeconds: Number(field("fill")) });
  }
  return (
    <section class="panel narrow">
      <h1>Find a {pageOf(name).title} match</h1>
      <p>You will meet players near your rating. A game with no bots in it is rated.</p>
      <Form run={begin} submit="Search">
        <SlotCountField game={game} />
        <Select label="Fill empty seats with bots" name="fill" options={FILL_CHOICES} />
      </Form>
    </section>
  );
}

/** The player is in the queue for as long as this is shown. */
function Queue({ search, leave }: { search: Search; leave: () => void }): VNode {
  const { game, slotCount, fillSeconds } = search;
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    const left = new AbortController();
    const fillAfter = fillSeconds > 0 ? { seconds: BigInt(fillSeconds) } : undefined;
    findMatch(croupier.lobby, { game, slotCount, fillAfter }, left.signal).then(
      (tableId) => location.replace(tableLink(tableId)),
      (cause: unknown) => left.signal.aborted || setError(cause),
    );
    return () => left.abort();
  }, [game, slotCount, fillSeconds]);
  if (error) return <Problem error={error} />;
  return (
    <section class="panel narrow centred">
      <h1>Looking for players</h1>
      <Spinner />
      <p>
        {fillSeconds > 0 ? `Bots take the empty seats after ${span(fillSeconds)}.` : "Keep this page open."}
      </p>
      <button type="button" class="button" onClick={leave}>
        Stop searching
      </button>
    </section>
  );
}
