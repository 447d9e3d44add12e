import type { Game } from "@croupier/client";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pageOf, usualSlots } from "../games/catalog.ts";
import { Action } from "../ui/action.tsx";
import { plural } from "../words.ts";
import { hasTutorial } from "./options.tsx";
import { playBots } from "./seating.ts";

export function GameCard({ game }: { game: Game }): VNode {
  const { title, blurb, Art, lesson, colours } = pageOf(game.game);
  const { minSlots, maxSlots } = game;
  const [slot, setSlot] = useState(colours && 0);
  return (
    <section class="game-card" aria-label={title}>
      <div class="art felt">
        <Art />
        {hasTutorial(game) && (
          <Action class="small corner" run={() => playBots(game, { ...lesson, tutorial: true })}>
            Learn to play
          </Action>
        )}
        {colours && (
          <div class="corner colours" role="radiogroup" aria-label="Your colour against bots">
            <span>Play as</span>
            {colours.slice(0, usualSlots(game)).map(([name, colour], index) => (
              <input
                key={name}
                type="radio"
                name={`${game.game} colour`}
                aria-label={name}
                title={name}
                style={{ background: colour }}
                checked={index === slot}
                onChange={() => setSlot(index)}
              />
            ))}
          </div>
        )}
      </div>
      <h2>
        {title}{" "}
        <small>
          {minSlots === maxSlots ? plural(minSlots, "player") : `${minSlots}–${maxSlots} players`}
        </small>
      </h2>
      <p>{blurb}</p>
      <div class="buttons">
        <Action class="primary wide" run={() => playBots(game, {}, slot)}>
          Play against bots
        </Action>
        <a class="button" href={`#/match/${game.game}`}>
          Find a match
        </a>
        <a class="button" href={`#/new/${game.game}`}>
          New table
        </a>
      </div>
    </section>
  );
}
