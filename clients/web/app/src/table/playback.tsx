import type { Event } from "@croupier/client";
import type { ComponentChildren, VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { Loaded, useLoad } from "../ui/loading.tsx";
import type { Scene } from "./scene.ts";

const STEP_MS = 900;

/** The last index of each run of events that happened together, from the start of play. */
export function stopsOf(events: Event[]): bigint[] {
  const begin = events.findIndex(({ eventType }) => eventType === "stage_changed");
  const stops = events.filter(({ time }, at) => {
    const next = events[at + 1]?.time;
    return begin >= 0 && at >= begin && (next?.seconds !== time?.seconds || next?.nanos !== time?.nanos);
  });
  return stops.map(({ eventIndex }) => eventIndex);
}

interface PlaybackProps<S> {
  steps: number;
  /** The key under which the tab remembers the step. */
  bookmark: string;
  /** The step to show when there is no bookmark. */
  first: number;
  sceneAt: (step: number) => Promise<S>;
  children: (scene: S, controls: VNode) => ComponentChildren;
}

/** Steps through a game, by hand or by itself. */
export function Playback<S extends Scene>({
  steps,
  bookmark,
  first,
  sceneAt,
  children,
}: PlaybackProps<S>): VNode {
  const last = steps - 1;
  const [wanted, setWanted] = useState(() =>
    Math.min(Number(sessionStorage.getItem(bookmark) ?? first), last),
  );
  const [playing, setPlaying] = useState(false);

  // One position is fetched at a time, and then the latest that is wanted, so the board keeps up with the slider.
  const [asked, setAsked] = useState(wanted);
  const loaded = useLoad(async () => ({ step: asked, scene: await sceneAt(asked) }), [asked]);
  const shown = loaded.value?.step;
  useEffect(() => {
    if (shown === asked) setAsked(wanted);
    sessionStorage.setItem(bookmark, `${wanted}`);
  }, [shown, asked, wanted]);

  const running = playing && shown !== last;
  useEffect(() => {
    const timer = running && shown === wanted ? setTimeout(() => setWanted(wanted + 1), STEP_MS) : undefined;
    return () => clearTimeout(timer);
  }, [running, shown, wanted]);
  function toggle(): void {
    if (shown === last) setWanted(0);
    setPlaying(!running);
  }

  const stepper = (by: number, label: string, sign: string): VNode => (
    <button
      type="button"
      class="button"
      aria-label={label}
      data-steady="step"
      disabled={wanted + by < 0 || wanted + by > last}
      onClick={() => setWanted(wanted + by)}
    >
      {sign}
    </button>
  );
  const controls = (
    <div class="bar replay" aria-busy={shown !== wanted}>
      <div class="buttons">
        {stepper(-1, "Previous step", "‹")}
        <button type="button" class="button primary" onClick={toggle}>
          {running ? "Pause" : "Play"}
        </button>
        {stepper(1, "Next step", "›")}
      </div>
      <input
        type="range"
        aria-label="Step"
        max={last}
        value={wanted}
        onInput={({ currentTarget }) => setWanted(currentTarget.valueAsNumber)}
      />
      <small class="counter">{`${(shown ?? 0) + 1} / ${last + 1}`}</small>
    </div>
  );
  return <Loaded from={loaded}>{({ scene }) => children(scene, controls)}</Loaded>;
}
