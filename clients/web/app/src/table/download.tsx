import type { VNode } from "preact";
import { pageOf } from "../games/catalog.ts";
import type { Scene } from "./scene.ts";

/** Saves the file that the game's page offers, such as a record of the game. */
export function Download({ scene }: { scene: Scene }): VNode | null {
  const { info, view } = scene;
  const { download } = pageOf(info);
  if (!download || view === undefined) return null;
  const save = (): void => {
    const link = document.createElement("a");
    link.download = `${info.game}-${info.tableId}.${download.extension}`;
    link.href = `data:application/octet-stream,${encodeURIComponent(download.text(scene))}`;
    link.click();
  };
  return (
    <button type="button" class="button small" onClick={save}>
      {download.title}
    </button>
  );
}
