import type { VNode } from "preact";
import { Field } from "./fields.tsx";

/** A link to copy. */
export function Invitation({ label, url }: { label: string; url: string }): VNode {
  function copy(event: Event): void {
    const button = event.currentTarget as HTMLButtonElement;
    button.parentElement?.querySelector("input")?.select();
    // The newer clipboard API is missing on plain HTTP, which is how friends on one network play.
    if (document.execCommand("copy")) button.textContent = "Copied";
  }
  return (
    <div class="inline">
      <Field label={label} value={url} readOnly />
      <button type="button" class="button primary" onClick={copy}>
        Copy
      </button>
    </div>
  );
}
