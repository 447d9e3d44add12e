import "./cards.css";
import type { ComponentChildren, VNode } from "preact";
import type { Scene } from "../../table/scene.ts";
import { Seat } from "../../table/seat.tsx";
import { Card, inHandOrder } from "./card.tsx";
import { Hand } from "./hand.tsx";

interface Trick {
  leader: number;
  cards: string[];
}

/** What the view of every trick-taking game has. */
interface View {
  hand: string[];
  hand_number: number;
  hand_sizes: number[];
  trick: Trick;
  last_trick: Trick | null;
}

interface TableProps {
  scene: Scene<View, { type: string }>;
  /** Lines for the corner, under the hand's number. */
  facts: ComponentChildren;
  /** A player's figures, under their name. */
  plate(slot: number): ComponentChildren;
  /** The order of the suits in the hand. Their colours should alternate. */
  suits: string;
  /** Cards of the hand to point out, such as those just received. */
  marked?: string[];
  /** Shown in the middle of the table. */
  children: ComponentChildren;
}

/** Clockwise from the viewer. */
const SIDES = ["south", "west", "north", "east"];

const sideOf = (slot: number, seat = 0): string => SIDES[(slot - seat + 4) % 4] ?? "";

/** Four players around a trick, with the viewer's hand below. */
export function CardTable({ scene, facts, plate, suits, marked = [], children }: TableProps): VNode {
  const { view, seat, stage, info } = scene;
  const { max_hands: hands }: { max_hands?: number } = JSON.parse(info.optionsJson || "{}");
  return (
    <div class={`card-table ${info.game}`}>
      <p class="facts">
        <b>{`Hand ${view.hand_number}${hands ? ` of ${hands}` : ""}`}</b> {facts}
      </p>
      {view.hand_sizes.map((size, slot) => (
        <div key={sideOf(slot, seat)} class={`player ${sideOf(slot, seat)}`}>
          <Seat scene={scene} slot={slot}>
            {plate(slot)}
          </Seat>
          {slot !== seat && <Backs count={size} />}
        </div>
      ))}
      <section class="middle" aria-label="Trick">
        <Tricks scene={scene} />
        {children}
      </section>
      {view.last_trick && stage === "playing" && (
        <section class="last-trick" aria-label="Last trick">
          <span>Last trick</span>
          {view.last_trick.cards.map((card) => (
            <Card key={card} card={card} />
          ))}
        </section>
      )}
      {seat !== undefined && <Hand scene={scene} cards={inHandOrder(view.hand, suits)} marked={marked} />}
    </div>
  );
}

function Backs({ count }: { count: number }): VNode {
  const places = Array.from({ length: count }, (_, place) => place - (count - 1) / 2);
  return (
    <div class="backs" role="img" aria-label={`${count} cards`}>
      {places.map((place) => (
        <i key={place} style={{ "--place": `${place}` }} />
      ))}
    </div>
  );
}

/** The trick in play, over the one that has just been taken. */
function Tricks({ scene: { view, seat, events } }: Pick<TableProps, "scene">): VNode {
  const news = events.findLast(({ type }) => type === "trick_taken" || type === "hand_dealt");
  const swept = news?.type === "trick_taken" && news.fresh && view.last_trick;
  // A trick keeps its key when it is taken, so its cards stay in place until they are swept away.
  const pile = ({ leader, cards }: Trick, kind: string): VNode => (
    <div key={cards[0] ?? "none"} class={`trick ${kind}`}>
      {cards.map((card, turn) => (
        <div key={card} class={`played ${sideOf(leader + turn, seat)}`}>
          <Card card={card} />
        </div>
      ))}
    </div>
  );
  const mayOverlap = swept && view.trick.leader !== seat;
  return (
    <>
      {[
        swept && pile(swept, `swept ${sideOf(view.trick.leader, seat)}`),
        pile(view.trick, mayOverlap ? "following" : ""),
      ]}
    </>
  );
}
