import type { ComponentChildren, VNode } from "preact";

const [WIDTH, HEIGHT] = [600, 150];

/** The least round number that is at least `value`, and that halves evenly. */
function ceiling(value: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return [2, 4, 6, 8, 10].map((step) => step * magnitude).find((round) => round >= value) ?? value;
}

interface ChartProps {
  title: string;
  values: number[];
  /** The words under its left end. */
  since: string;
}

function Chart({
  title,
  values,
  since,
  children,
}: ChartProps & { children: (height: (value: number) => number) => ComponentChildren }): VNode {
  const top = ceiling(Math.max(0, ...values));
  const summary = `${title}: ${values.at(-1) ?? 0} now, and ${Math.max(0, ...values)} at most`;
  return (
    <section class="panel chart" aria-label={title}>
      <h2 class="label">{title}</h2>
      <div class="scale" aria-hidden="true">
        {[top, top / 2, 0].map((mark) => (
          <small key={mark}>{mark.toLocaleString()}</small>
        ))}
      </div>
      <svg viewBox={`0 0 ${WIDTH} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={summary}>
        <path class="rules" d={[0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${WIDTH}`).join("")} />
        {children((value) => (HEIGHT * value) / top)}
      </svg>
      <div class="times" aria-hidden="true">
        <small>{since}</small>
        <small>now</small>
      </div>
    </section>
  );
}

export function LineChart(chart: ChartProps): VNode {
  const values = chart.values.length === 1 ? [...chart.values, ...chart.values] : chart.values;
  return (
    <Chart {...chart}>
      {(height) => {
        const line = values
          .map((value, at) => `${(WIDTH * at) / (values.length - 1)},${HEIGHT - height(value)}`)
          .join(" ");
        return (
          <>
            <polygon class="area" points={`0,${HEIGHT} ${line} ${WIDTH},${HEIGHT}`} />
            <polyline class="line" points={line} />
          </>
        );
      }}
    </Chart>
  );
}

export function BarChart(chart: ChartProps): VNode {
  const width = WIDTH / chart.values.length;
  return (
    <Chart {...chart}>
      {(height) =>
        chart.values.map((value, at) => (
          <rect
            key={at}
            x={width * (at + 0.15)}
            y={HEIGHT - height(value)}
            width={width * 0.7}
            height={height(value)}
          >
            <title>{value}</title>
          </rect>
        ))
      }
    </Chart>
  );
}
