import type { ComponentChildren, VNode } from "preact";
import { useState } from "preact/hooks";

/** A section that is drawn, and so loads what it needs, only once it is opened. */
export function Fold({ title, children }: { title: string; children: ComponentChildren }): VNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>{title}</summary>
      {isOpen && <div class="stack">{children}</div>}
    </details>
  );
}
