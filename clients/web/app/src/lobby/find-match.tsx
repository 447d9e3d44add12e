import { findMatch, type Game, newRequestId } from "@croupier/client";
import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { gameNamed, pageOf, usualSlots } from "../games/catalog.ts";
import { route, tableLink } from "../route.ts";
import { croupier } from "../server.ts";
import { ensureSignedIn } from "../session.ts";
import { Form } from "../ui/action.tsx";
import { explain } from "../ui/failure.ts";
import { Select } from "../ui/fields.tsx";
import { Invitation } from "../ui/invitation.tsx";
import { Problem, Spinner } from "../ui/loading.tsx";
import { plural, span } from "../words.ts";
import { CLOCK_FIELDS, ClockFields, readClock, timeControlOf } from "./clock-fields.tsx";
import { SlotCountField } from "./options.tsx";
import type { Fields } from "./schema-form.tsx";
import { readSetup, SetupFields, teamsOf } from "./seat-fields.tsx";

/** The controls on which a party must agree. Its link carries them, with its code. */
const TERMS = ["slots", "fill", "friends", ...CLOCK_FIELDS];
/** The server's own default, so that the page's players meet those of other clients. */
const TURN_SECONDS = 30;

const FILL_CHOICES: [number, string][] = [
  [15, "After 15 seconds"],
  [60, "After a minute"],
  [0, "Never: wait for people"],
];

interface Search {
  game: string;
  terms: URLSearchParams;
  setupJson: string;
}

export function FindMatch({ game: name }: { game: string }): VNode {
  const [search, setSearch] = useState<Search>();
  const game = gameNamed(name);
  if (!game) return <Problem error="this server has no such game" />;
  const invited = route.value.invite ? new URLSearchParams(route.value.invite) : undefined;
  const begin = async (field: Fields): Promise<void> => {
    const own = new URLSearchParams(TERMS.map((term) => [term, field(term)]).filter(([, text]) => text));
    if (Number(field("friends")) > 0) own.set("party", newRequestId());
    const setupJson = readSetup(game, field);
    await ensureSignedIn();
    setSearch({ game: name, terms: invited ?? own, setupJson });
  };
  return (
    <>
      {search && <Queue search={search} leave={() => setSearch(undefined)} />}
      {/* The form keeps what was typed, for a search that is stopped or refused. */}
      <section class="panel narrow" hidden={Boolean(search)}>
        <h1>Find a {pageOf(name).title} match</h1>
        <p>
          {invited
            ? `A friend has asked you to search together, at ${timeControlOf(readClock(fieldsOf(invited)))}.`
            : "You will meet players near your rating who chose the same clock. A game with no bots in it is rated."}
        </p>
        <Form run={begin} submit={invited ? "Join the party" : "Search"}>
          {!invited && <TermFields game={game} />}
          <SetupFields game={game} />
        </Form>
      </section>
    </>
  );
}

const fieldsOf =
  (terms: URLSearchParams): Fields =>
  (name) =>
    terms.get(name) ?? "";

function TermFields({ game }: { game: Game }): VNode {
  const [slotCount, setSlotCount] = useState(usualSlots(game));
  // A party shares a team. In a game with no teams, it needs at least one stranger to find.
  const teams = teamsOf({ game: game.game, slotCount });
  const largest = teams
    ? Math.max(...teams.map((team) => teams.filter((it) => it === team).length))
    : slotCount - 1;
  const parties = Array.from({ length: largest }, (_, friends): [number, string] => [
    friends,
    friends === 0 ? "Just me" : `Me and ${plural(friends, "friend")}`,
  ]);
  return (
    <>
      <SlotCountField game={game} onChange={setSlotCount} />
      {largest > 1 && <Select label="Party" name="friends" options={parties} />}
      <ClockFields game={game} turnSeconds={TURN_SECONDS} />
      <Select label="Fill empty seats with bots" name="fill" options={FILL_CHOICES} />
    </>
  );
}

/** The player is in the queue for as long as this is shown. */
function Queue({ search, leave }: { search: Search; leave: () => void }): VNode {
  const { game, terms, setupJson } = search;
  const field = fieldsOf(terms);
  const count = (name: string): number => Number.parseInt(field(name), 10) || 0;
  const [party, fillSeconds] = [field("party"), count("fill")];
  const [error, setError] = useState<unknown>();
  useEffect(() => {
    const left = new AbortController();
    const fillAfter = fillSeconds > 0 ? { seconds: BigInt(fillSeconds) } : undefined;
    const partySize = party ? count("friends") + 1 : 0;
    const wish = {
      game,
      slotCount: count("slots"),
      fillAfter,
      ...readClock(field),
      setupJson,
      party,
      partySize,
    };
    findMatch(croupier.lobby, wish, left.signal).then(
      (tableId) => location.replace(tableLink(tableId)),
      (cause: unknown) => left.signal.aborted || setError(cause),
    );
    return () => left.abort();
  }, [search]);
  const link = new URL(`#/match/${game}?${new URLSearchParams({ invite: `${terms}` })}`, location.href);
  return (
    <section class="panel narrow centred stack">
      <h1>{error ? "The search has stopped" : "Looking for players"}</h1>
      {error ? (
        <p class="failure" role="alert">
          {explain(error)}
        </p>
      ) : (
        <>
          <Spinner />
          {party && <Invitation label="Your friends join with this link" url={link.href} />}
          <p>
            {fillSeconds > 0
              ? `Bots take the empty seats after ${span(fillSeconds)}.`
              : "Keep this page open."}
          </p>
        </>
      )}
      <button type="button" class="button" onClick={leave}>
        {error ? "Back" : "Stop searching"}
      </button>
    </section>
  );
}
