import { labelOf } from "@croupier/client";
import type { VNode } from "preact";
import type { Scene } from "../../table/scene.ts";
import { humanize } from "../../words.ts";

export const NOTHING = "–";

const isPlain = (value: unknown): boolean => value === null || typeof value !== "object";

/** Any part of a view: a list as tiles, and an object as its fields. */
export function Value({ value, scene }: { value: unknown; scene: Scene }): VNode {
  if (isPlain(value)) return <bdi class="value">{String(value ?? "")}</bdi>;
  if (Array.isArray(value)) return <List items={value} scene={scene} />;
  return (
    <dl>
      {Object.entries(value as object).map(([key, item]) => (
        <div key={key}>
          <dt>{humanize(key)}</dt>
          <dd>
            <Value value={item ?? NOTHING} scene={scene} />
          </dd>
        </div>
      ))}
    </dl>
  );
}

function List({ items, scene }: { items: unknown[]; scene: Scene }): VNode {
  // Nine, sixteen or sixty-four plain values are most likely a square board, and positions its cells.
  const side = Math.sqrt(items.length);
  const isSquare = side >= 3 && Number.isInteger(side) && items.every(isPlain);
  const words = isSquare ? items.flatMap((item) => String(item ?? "").split(" ")) : [];
  const longest = words.reduce((most, word) => Math.max(most, word.length), 1);
  return (
    <ol class={isSquare ? "square" : undefined} style={{ "--side": `${side}`, "--letters": `${longest}` }}>
      {[...items.entries()].map(([position, item]) => (
        <li key={position} data-position={position}>
          <Value value={item} scene={scene} />
          {isSquare && <CellButton items={items} position={position} scene={scene} />}
        </li>
      ))}
    </ol>
  );
}

/** A cell answers a question whose options are all positions of its board, or all words on it. */
function CellButton({
  items,
  position,
  scene,
}: {
  items: unknown[];
  position: number;
  scene: Scene;
}): VNode | null {
  const inputs = [
    [scene.command?.question, scene.builder],
    [scene.sideCommand?.question, scene.builder?.side],
  ] as const;
  for (const [question, builder] of inputs) {
    if (!question || question.amounts) continue;
    const { name, options } = question;
    const byWord = options.every((option) => items.includes(option));
    const key = byWord ? String(items[position]) : `${position}`;
    if (!options.includes(key) || !(byWord || options.every((option) => option in items))) continue;
    const label = `${humanize(name)} ${labelOf(question, key) ?? key}`;
    return <button type="button" aria-label={label} onClick={() => builder?.choose(key)} />;
  }
  return null;
}
