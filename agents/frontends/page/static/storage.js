// What the browser keeps: the game and the person's preferences.

export const SAVE_KEY = "zombi.save";
const FORMAT = "zombi-save";
const VERSION = 2;
const FINISHED_KEY = "zombi.finished";
const FINISHED_KEPT = 5;
const WATCHED_KEY = "zombi.watched";

function read(key) {
  try {
    return localStorage.getItem(key);
  } catch {
    return null; // the browser forbids storage; writing will say so
  }
}

function write(key, text) {
  try {
    localStorage.setItem(key, text);
    return true;
  } catch {
    return false;
  }
}

export const preference = (name) => read(`zombi.${name}`);
export const prefer = (name, value) => write(`zombi.${name}`, value);

export const newSave = (game) => ({ format: FORMAT, version: VERSION, ...game, actions: [] });
export const storeSave = (save) => write(SAVE_KEY, JSON.stringify(save));
export const savedText = () => read(SAVE_KEY);

/** The saves of the last few games that were played to their end, the latest first. */
export function finishedGames() {
  try {
    return JSON.parse(read(FINISHED_KEY)).filter((save) => save.format === FORMAT && save.rules);
  } catch {
    return [];
  }
}

export function keepFinished(save) {
  const others = finishedGames().filter((old) => JSON.stringify(old) !== JSON.stringify(save));
  write(FINISHED_KEY, JSON.stringify([save, ...others].slice(0, FINISHED_KEPT)));
}

/** What this tab's viewer has open, so that a reload finds it. Gives whether it could be kept. */
export function keepWatched(part, value) {
  try {
    sessionStorage.removeItem(`${WATCHED_KEY}.${part}`);
    if (value !== null) sessionStorage.setItem(`${WATCHED_KEY}.${part}`, value);
    return true;
  } catch {
    return false;
  }
}

export function watched(part) {
  try {
    return sessionStorage.getItem(`${WATCHED_KEY}.${part}`);
  } catch {
    return null;
  }
}

/** {save}, {fault} or, with nothing stored, {}. The server checks the rest of a save. */
export function loadSave() {
  const text = savedText();
  if (text === null) return {};
  let save;
  try {
    save = JSON.parse(text);
  } catch {
    return { fault: "damaged" };
  }
  if (save?.format !== FORMAT) return { fault: "damaged" };
  if (save.version > VERSION) return { fault: "newer", version: String(save.version) };
  return Array.isArray(save.actions) ? { save } : { fault: "damaged" };
}
