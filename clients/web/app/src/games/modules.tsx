// Pages that games bring as modules. The shipped pages are drawn through the same `draw` and `leave`.
import "./modules.css";
import { render, type VNode } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { GamePage, Scene } from "../table/scene.ts";
import { Seat } from "../table/seat.tsx";
import { genericPage } from "./generic/page.tsx";

/** What a module exports by default. `@croupier/rules/page` documents it for games. */
export interface PageModule extends Partial<Omit<GamePage, "Art" | "Board">> {
  art?: string;
  draw?(element: HTMLElement, scene: Scene): void;
  leave?(element: HTMLElement): void;
  drawsSeats?: boolean;
}

function boardOf(page: PageModule, css = ""): GamePage["Board"] {
  function Drawing({ scene }: { scene: Scene }): VNode {
    const element = useRef<HTMLDivElement>(null);
    // The styles last only as long as the board, so that no other game or version meets them.
    useLayoutEffect(() => {
      const [drawnOn, sheet] = [element.current as HTMLElement, new CSSStyleSheet()];
      sheet.replaceSync(css);
      if (css) document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
      return () => {
        if (css) document.adoptedStyleSheets = document.adoptedStyleSheets.filter((it) => it !== sheet);
        page.leave?.(drawnOn);
      };
    }, []);
    useLayoutEffect(() => {
      // A page that throws must leave the prompt under it working.
      try {
        page.draw?.(element.current as HTMLElement, scene);
      } catch (error) {
        reportError(error);
      }
    });
    return <div ref={element} class={page.drawsSeats ? "whole-drawing" : "drawing"} />;
  }
  if (page.drawsSeats) return Drawing;
  return ({ scene }) => (
    <div class="seated-drawing">
      <div class="seats">
        {scene.info.slots.map(({ slotIndex }) => (
          <Seat key={slotIndex} scene={scene} slot={slotIndex} />
        ))}
      </div>
      <Drawing scene={scene} />
    </div>
  );
}

/** A page that is written in Preact and bundled with the client. */
export function shipped(page: GamePage): GamePage {
  const Board = boardOf({
    drawsSeats: true,
    draw: (element, scene) => render(<page.Board scene={scene} />, element),
    leave: (element) => render(null, element),
  });
  return { ...page, Board };
}

/** A function of the page's that throws gives way to the generic page's, so that the table stays playable. */
function guarded(page: PageModule, generic: GamePage): PageModule {
  const members = Object.entries(page).map(([name, member]) => {
    if (typeof member !== "function") return [name, member];
    const fallback = generic[name as keyof GamePage] as typeof member | undefined;
    function call(...given: unknown[]): unknown {
      try {
        return member.apply(page, given);
      } catch (error) {
        reportError(error);
        return fallback?.(...given);
      }
    }
    return [name, call];
  });
  return Object.fromEntries(members);
}

/** The generic page stands in for whatever the module leaves out. `null` if it is empty, or fails to load. */
export async function importPage(game: string, path: string): Promise<GamePage | null> {
  const generic = genericPage(game);
  try {
    const { default: brought, css }: { default: PageModule; css?: string } = await import(
      new URL(path, location.href).href
    );
    if (Object.keys(brought).length === 0) return null;
    const page = guarded(brought, generic);
    const Art = page.art ? () => <img class="emblem" src={page.art} alt="" /> : generic.Art;
    return { ...generic, ...page, Art, Board: page.draw ? boardOf(page, css) : generic.Board };
  } catch (error) {
    reportError(error);
    return null;
  }
}
