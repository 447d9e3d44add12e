import type { ComponentChildren, VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import { Stake, termsOf, titleOf } from "../lobby/table-row.tsx";
import { Download } from "./download.tsx";
import { Log } from "./log.tsx";
import type { Scene } from "./scene.ts";
import { ScoreSheet } from "./score-sheet.tsx";

interface LayoutProps {
  scene: Scene;
  /** Takes the board's place. */
  instead?: VNode;
  overlay?: ComponentChildren;
  tutor?: ComponentChildren;
  bar: ComponentChildren;
  actions?: ComponentChildren;
  chat?: ComponentChildren;
}

/** A game's board on the felt, its controls, and the log beside them. */
export function Layout({ scene, instead, overlay, tutor, bar, actions, chat }: LayoutProps): VNode {
  const { Board, help } = pageOf(scene.info);
  return (
    <div class="table">
      <div class={scene.command ? "stage my-turn" : "stage"}>
        {tutor}
        <section class="surface felt" aria-label="Table" data-stage={scene.stage}>
          {instead ?? (scene.view !== undefined && <Board scene={scene} />)}
          {overlay}
        </section>
        {bar}
      </div>
      <section class="panel side" aria-label="About this table">
        <div>
          <h1>
            <bdi>{titleOf(scene.info)}</bdi>
          </h1>
          <small>{termsOf(scene.info)}</small> <Stake info={scene.info} />
        </div>
        <div class="buttons">
          {actions}
          <Download scene={scene} />
        </div>
        {help && (
          <details>
            <summary>How to play</summary>
            <p>{help}</p>
          </details>
        )}
        <ScoreSheet scene={scene} />
        <Log scene={scene} />
        {chat}
      </section>
    </div>
  );
}
