// What the browser keeps: the game and the person's preferences.

export const SAVE_KEY = "zombi.save";
const FORMAT = "zombi-save";
const VERSION = 3;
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

/** The saves of the last few finished games, the latest first. One may have an `ending` too. */
export function finishedGames() {
  try {
    return JSON.parse(read(FINISHED_KEY)).filter((save) => save.format === FORMAT && save.rules);
  } catch {
    return [];
  }
}

export function isFinished({ seed, actions }) {
  return finishedGames().some((old) => old.seed === seed && String(old.actions) === String(actions));
}

export function keepFinished(save, ending) {
  const games = [{ ...save, ending }, ...finishedGames()].slice(0, FINISHED_KEPT);
  if (!isFinished(save)) write(FINISHED_KEY, JSON.stringify(games));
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

/** {save}, {fault} or, with no text, {}. The server checks the rest of a save. */
export function readSave(text = savedText()) {
  if (text === null) return {};
  let save;
  try {
    save = JSON.parse(text);
  } catch {
    return { fault: "json" };
  }
  if (save?.format !== FORMAT) return { fault: "format" };
  if (save.version > VERSION) return { fault: "newer", version: String(save.version) };
  return Array.isArray(save.actions) ? { save } : { fault: "actions" };
}

/** Whether a file's text is meant as a save, even a damaged one. A record escapes its quotes. */
export const looksLikeSave = (text) => /"format"\s*:\s*"zombi-save"/.test(text);
