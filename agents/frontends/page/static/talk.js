// The table talk that the service gives other frontends too, with names as elements.

import { language, withValues } from "./words.js";

let lines = {};

export function learnLines(given) {
  lines = given;
}

/** One of a key's lines. The same `luck` always picks the same. */
export function talk(key, luck, values = {}) {
  const choices = lines[language][key];
  const spread = Math.imul(luck ^ (luck >>> 3), 0x9e3779b1) >>> 16;
  return withValues(choices[spread % choices.length], values);
}
