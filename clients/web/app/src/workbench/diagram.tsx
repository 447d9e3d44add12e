import type { VNode } from "preact";

const [ROW, WIDTH, BOX] = [46, 300, 170];

/** Draws the Mermaid text of `croupier games`: the stages in a column, with ways on at the right and back at the left. */
export function Diagram({ mermaid, current }: { mermaid: string; current?: string }): VNode {
  const edges = [...mermaid.matchAll(/^\s*([^[\s]\S*) --> (\S+)$/gm)].map(([, from = "", to = ""]) => [
    from,
    to,
  ]);
  const stages = [...new Set([...edges.map(([from]) => from), "finished"])];
  const middleOf = (stage?: string): number => (stages.indexOf(stage) + 0.5) * ROW;
  const verbsOf = (stage?: string): string | undefined =>
    mermaid.split(`${stage}: ${stage} (`)[1]?.split(")")[0];

  function arrow([from, to]: string[]): VNode {
    const [start, end] = [middleOf(from), middleOf(to)];
    const side = end > start ? 1 : -1;
    const edge = (WIDTH + side * BOX) / 2;
    const bend = edge + side * Math.min(80, 24 + Math.abs(end - start) / 3);
    const path = `M${edge} ${start + 6} C${bend} ${start + 6} ${bend} ${end - 6} ${edge} ${end - 6}`;
    return <path key={`${from} ${to}`} d={path} marker-end="url(#tip)" />;
  }
  return (
    <svg
      class="diagram"
      viewBox={`0 0 ${WIDTH} ${stages.length * ROW}`}
      role="img"
      aria-label={`Stage ${current}`}
    >
      <marker id="tip" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto">
        <polygon points="0,0 6,3 0,6" />
      </marker>
      {edges.map(arrow)}
      {stages.map((stage) => (
        <g
          key={stage}
          class={stage === current ? "current" : ""}
          transform={`translate(${WIDTH / 2} ${middleOf(stage)})`}
        >
          <rect x={-BOX / 2} y={-19} width={BOX} height={38} rx={8} />
          <text y={verbsOf(stage) ? -2 : 5}>{stage}</text>
          <text y={12} class="verbs">
            {verbsOf(stage)}
          </text>
        </g>
      ))}
    </svg>
  );
}
