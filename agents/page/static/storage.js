// What the browser keeps: the game and the person's preferences.

export const SAVE_KEY = "zombi.save";
const FORMAT = "zombi-save";
const VERSION = 1;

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
