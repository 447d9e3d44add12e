import type { VNode } from "preact";
import { tableLink } from "../route.ts";
import { Loaded, useLoad } from "../ui/loading.tsx";
import { Layout } from "./layout.tsx";
import { Playback } from "./playback.tsx";
import { type Recording, record, sceneAt } from "./recording.ts";

/** A game step by step, as this viewer saw it. */
export function Replay({ tableId, invite }: { tableId: bigint; invite: string }): VNode {
  const recording = useLoad(() => record(tableId, invite), [tableId, invite]);
  return <Loaded from={recording}>{(value) => <Player recording={value} />}</Loaded>;
}

function Player({ recording }: { recording: Recording }): VNode {
  const { tableId, inviteCode } = recording.source;
  const back = (
    <a class="button small" href={tableLink(tableId, inviteCode)}>
      Leave the replay
    </a>
  );
  return (
    <Playback
      steps={recording.stops.length}
      bookmark={`croupier-replay-${tableId}`}
      first={0}
      sceneAt={(step) => sceneAt(recording, step)}
    >
      {(scene, controls) => <Layout scene={scene} bar={controls} actions={back} />}
    </Playback>
  );
}
