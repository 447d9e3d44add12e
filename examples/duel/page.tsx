// A page in Preact. Any framework will do, since `draw` only has to fill its element.
import "./page.css";
import { definePage, type Scene } from "@croupier/rules/page";
import { render, type VNode } from "preact";
import art from "./art.svg";
import { type Card, faceOf } from "./cards.ts";
import { type Events, playable, type View } from "./view.ts";

function effectOf(card: Card): string {
  const { power, damage, healing } = faceOf(card);
  if (power) return `Strikes for ${power}`;
  if (damage) return `Deals ${damage}`;
  return healing ? `Heals ${healing}` : "Stops a spell";
}

function Face({ card, play }: { card: Card; play?: () => void }): VNode {
  const { title, cost, power } = faceOf(card);
  return (
    <button type="button" class={power ? "duel-card creature" : "duel-card"} disabled={!play} onClick={play}>
      <span class="duel-cost">{cost}</span>
      <b>{title}</b>
      <span>{effectOf(card)}</span>
    </button>
  );
}

function Board({ view, seat, stage, info, command, builder }: Scene<View, Events>): VNode {
  const near = seat ?? 0;
  const mayMove = Boolean(command) && stage === "playing";
  const moveIf = (isOpen: boolean, ...keys: string[]): (() => void) | undefined =>
    isOpen ? () => builder?.start(keys) : undefined;
  const moveFor = (card: Card): (() => void) | undefined =>
    card === "ward"
      ? moveIf(Boolean(command) && stage === "warding", "ward")
      : moveIf(mayMove && playable(view).includes(card), "play", card);

  function side(slot: number): VNode {
    const { life, creatures, handSize, deckSize } = view.sides[slot];
    const name = info.slots.find(({ slotIndex }) => slotIndex === slot)?.playerName;
    return (
      <section class="duel-row" aria-label={`The side of ${name}`}>
        <p class="duel-life">
          <b>{life}</b> life
          <small>{`${handSize} in hand, ${deckSize} in the deck`}</small>
        </p>
        {[...creatures.entries()].map(([at, { card, isReady }]) => (
          <Face key={at} card={card} play={moveIf(mayMove && slot === seat && isReady, "strike", `${at}`)} />
        ))}
      </section>
    );
  }
  return (
    <div class="duel">
      {side(1 - near)}
      <p class="duel-middle">{view.spell ? `${faceOf(view.spell).title} is cast` : `${view.mana} mana`}</p>
      {side(near)}
      <section class="duel-row duel-hand" aria-label="Your hand">
        {[...view.hand.entries()].map(([at, card]) => (
          <Face key={at} card={card} play={moveFor(card)} />
        ))}
      </section>
    </div>
  );
}

export default definePage<View, Events>({
  title: "Duel",
  blurb: "Bring your own deck, and wear your rival down with creatures and spells.",
  help: "Each turn you draw a card and get one more mana, up to six. Tap a card to play it, and a creature to strike with it. A ward stops a rival's spell. You lose when your life is gone.",
  art,
  verbs: { end: "End the turn" },
  draw: (element, scene) => render(<Board {...scene} />, element),
  leave: (element) => render(null, element),
  tell({ type, data, slot }, name) {
    if (type === "drew") return data.card && `You drew ${faceOf(data.card).title}`;
    if (type === "tired") return `${name(slot)} has no cards left, and loses ${data.damage}`;
    if (type === "played") return data.card && `${name(slot)} played ${faceOf(data.card).title}`;
    if (type === "struck") return `${name(slot)} struck for ${data.damage}`;
    return type === "warded" ? `${name(slot)} warded the spell off` : undefined;
  },
  score: (view, slot) => `${view.sides[slot].life} life`,
});
