// The words in which tutorials, hints, achievements and remarks are written. They build data, which the server runs.
import type { Slot } from "./ask.ts";

/** Matches the cues that begin with its words, in any letter case. `*` stands for any one word. */
export type Pattern = readonly [kind: "command" | "event" | "refused", words: string];

/** Something that runs until it is done. */
export type Script = { readonly [kind: string]: unknown };

export interface Scripts<View, Options> {
  /** By event type: words to add to its cue, from what the player sees after the move. */
  notice?: Record<string, (view: View, slot: Slot) => string | undefined>;
  /** By name: runs the script for a person whenever they hear the cue, unless it is running for them already. */
  watch?: Record<string, readonly [Pattern, Script]>;
  /** Like `watch`, for each built-in bot. */
  remark?: Record<string, readonly [Pattern, Script]>;
  /** What `expand(name)` stands for. */
  define?: Record<string, Script>;
  /** Hints for a move that is refused twice running. The first that matches wins. */
  whenRefusedAgain?: readonly (readonly [Pattern, hint: string])[];
  /** A table whose options are `wanted` opens with the position that `seed` gives, and runs `script` for slot 0. */
  tutorial?: { wanted(options: Options): boolean; seed: number; script: Script };
}

/** The keys of the player's own move. */
export const command = (words: string): Pattern => ["command", words];
/** An event's type; `mine`, `theirs` or `none`, by its slot; then what `notice` adds. */
export const event = (words: string): Pattern => ["event", words];
/** A refusal's rule, and then the move's keys. */
export const refused = (words: string): Pattern => ["refused", words];

/** One after another. */
export const sequence = (...steps: Script[]): Script => ({ sequence: steps });
/** Side by side, until all are done. */
export const parallel = (...parts: Script[]): Script => ({ parallel: parts });
/** Side by side, until one is done. */
export const race = (...parts: Script[]): Script => ({ race: parts });
export const repeat = (times: number, body: Script): Script => ({ repeat: [times, body] });
export const forever = (body: Script): Script => ({ repeat: [null, body] });
export const nothing = (): Script => sequence();
export const never = (): Script => race();
export const wait = (milliseconds: number): Script => ({ wait: milliseconds });
export const waitFor = (pattern: Pattern): Script => ({ wait_for: pattern });
/** Waits for a cue that some rule matches, and becomes the first such rule's script. */
export const choose = (...rules: (readonly [Pattern, Script])[]): Script => ({ choose: rules });
/** Becomes what `define` has under this name. */
export const expand = (name: string): Script => ({ expand: name });

/** Runs a script as the driver of an activity of the player's, in place of its present driver if that agrees. */
export const drive = (activity: string, script: Script): Script => ({
  drive: ["replace", null, activity, script],
});
/** Like `drive`, but done at once if the activity has a driver. */
export const driveIfFree = (activity: string, script: Script): Script => ({
  drive: ["if_free", null, activity, script],
});

/** The context of the table as a whole. */
const GLOBAL = -1;

/** Like `drive`, for an activity of another slot's, or with `null` of the table as a whole. */
export const driveOn = (slot: Slot | null, activity: string, script: Script): Script => ({
  drive: ["replace", slot ?? GLOBAL, activity, script],
});

/** A line from the script's own slot. */
export const say = (text: string): Script => drive("say", { line: text });
/** A line from no slot, as a tutor's. */
export const narrate = (text: string): Script => driveOn(null, "say", { line: text });
/** Shows to the player alone, until their next move or another hint. */
export const hint = (text: string): Script =>
  drive("hint", race({ do: { hint: text } }, waitFor(command("*"))));
/** Gives the player an achievement, once. */
export const award = (name: string): Script => ({ do: { award: name } });
