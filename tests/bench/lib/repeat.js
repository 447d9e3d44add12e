import { cleanUp } from "./processes.js";

const measured = new Map();

export const startRepeat = () => measured.clear();

/** A measurement that several benchmarks of one repeat share. Nothing else may be running. */
export async function oncePerRepeat(key, measure) {
  if (!measured.has(key)) measured.set(key, await measure().finally(cleanUp));
  return measured.get(key);
}
