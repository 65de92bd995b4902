// Moves between the lobby, a game and the viewer.

import { call, Refusal } from "./api.js";
import { drawNotice, notify, openMenu, openPlayers, openRules } from "./dialogs.js";
import { byId, download } from "./dom.js";
import { chosenGame, drawLobby } from "./lobby.js";
import { Play } from "./play.js";
import { onShow } from "./screen.js";
import { isFinished, keepWatched, looksLikeSave, readSave, SAVE_KEY, savedText, storeSave, watched } from "./storage.js";
import { learnLines } from "./talk.js";
import { readRecord, Viewer } from "./viewer.js";
import { known, language, switchLanguage, text, translatePage } from "./words.js";

let bots = [];
let current = null; // a Play, a Viewer, or null in the lobby
let game = null; // the last Play, which holds its save even if the browser will not

const app = {
  toLobby() {
    history.replaceState(null, "");
    enter(null);
  },
  saveRecord: () => withRecord(game.save, (record) => download(`zombi-${game.save.seed}.jsonl`, record)),
  watchGame: () => watchSave(game.save),
  cannotStore() {
    if (!app.warned) notify("save.unstored");
    app.warned = true;
  },
};

const unfinished = () => Boolean(game) && !game.story?.table.result && !isFinished(game.save);
const wouldBeLost = () => (game ? unfinished() : savedText() !== null);

function redraw() {
  translatePage();
  byId("language").textContent = language === "en" ? "RU" : "EN";
  drawNotice();
  document.body.dataset.mode = current ? "table" : "lobby";
  byId("lobby").hidden = Boolean(current);
  byId("resume").hidden = !unfinished();
  if (current) current.redraw();
  else drawLobby(bots, wouldBeLost(), watchSave);
}

function enter(next) {
  current?.stop();
  current = next;
  if (next && history.state !== "table") history.pushState("table", ""); // so Back finds the lobby
  if (!(next instanceof Viewer)) keepWatched("record", null);
  redraw();
  scrollTo(0, 0);
}

/** Run a task whose request may be refused, or dropped because the person has moved on. */
async function attempt(task, refused) {
  try {
    await task();
  } catch (error) {
    if (error instanceof Refusal) refused(error);
    else if (error.name !== "AbortError") throw error;
  }
}

/** The stored save stays as it is until the person starts another game. */
function reject(key, details, actions = {}) {
  const stored = savedText();
  if (stored !== null) actions["save.download"] = () => download("zombi-save.json", stored);
  game = null;
  enter(null);
  notify(key, { ...details, actions });
}

function play(save) {
  notify(null);
  game = new Play(save, app);
  enter(game);
  const refused = ({ message: cause }) => {
    const offered = bots.some((bot) => bot.toLowerCase() === String(save.bot).toLowerCase());
    if (offered || typeof save.bot !== "string") {
      reject("save.refused", { cause }, { "offline.retry": resume });
    } else {
      const values = { bot: save.bot.slice(0, 40), other: bots[0] };
      reject("save.botless", { values }, { "save.rebot": () => play({ ...save, bot: bots[0] }) });
    }
  };
  attempt(() => game.run(), refused);
}

function resume() {
  const { save, fault, version } = readSave();
  if (save && isFinished(save) && history.state !== "table") {
    game = new Play(save, app);
    enter(null);
  } else if (save) play(save);
  else if (fault === "newer") reject("save.newer", { values: { version } });
  else if (fault) reject("save.damaged", { more: `save.cause.${fault}` });
  else enter(null);
}

async function watch(record, name, seat = null, at = undefined) {
  const viewer = new Viewer(record, name);
  await viewer.load(seat, at);
  keepWatched("name", name);
  const notes = [
    viewer.disagreement && "record.disagrees",
    !viewer.story.table.result && "record.unfinished",
    !keepWatched("record", record) && "record.unstored",
  ].filter(Boolean);
  notify(notes[0], { more: notes[1], cause: viewer.disagreement });
  enter(viewer);
}

/** The page explains the kind of fault. The server's own words add detail, in English. */
const recordRefused = (name) => ({ message, code, line }) => {
  const more = `record.fault.${known(`record.fault.${code}`) ? code : "other"}`;
  const detailed = language === "en" || code === "field" || more.endsWith("other");
  notify("record.refused", { more, values: { name, line }, cause: detailed && message });
};

function withRecord(save, use) {
  attempt(async () => use((await call("record", save)).text), recordRefused(`zombi-${save.seed}.jsonl`));
}

function watchSave(save) {
  withRecord(save, (record) => watch(record, text("viewer.own", save)));
}

/** The stored game gives way only to a save that the server has played through, and by consent. */
async function openSave(content, name) {
  const { save, fault } = readSave(content);
  if (fault) return notify("record.refused", { more: `save.cause.${fault}`, values: { name } });
  await call("record", save);
  const replace = () => {
    storeSave(save);
    play(save);
  };
  if (wouldBeLost()) notify("save.replace", { values: { name }, actions: { "save.replace.yes": replace } });
  else replace();
}

async function openFile(file) {
  const content = await readRecord(file);
  await (looksLikeSave(content) ? openSave : watch)(content, file.name);
}

function menu() {
  const playing = current === game;
  const actions = {
    ...(unfinished() && !playing && { "game.back": () => play(game.save) }),
    "record.save": playing ? app.saveRecord : () => download("zombi-game.jsonl", current.record),
    ...(playing && { "save.download": () => download("zombi-save.json", JSON.stringify(game.save)) }),
    "record.open": () => byId("file").click(),
    "game.new": app.toLobby,
  };
  openMenu(actions, playing && text("record.spoils"));
}

const clicks = {
  "open-rules": openRules,
  "open-players": () => onShow() && openPlayers(onShow()),
  "open-menu": menu,
  "open-record": () => byId("file").click(),
  resume: () => play(game.save),
  language() {
    switchLanguage();
    redraw();
  },
};
for (const [id, action] of Object.entries(clicks)) byId(id).addEventListener("click", action);

byId("setup").addEventListener("submit", (event) => {
  event.preventDefault();
  play(chosenGame());
});

byId("file").addEventListener("change", async ({ target }) => {
  const [file] = target.files;
  if (file) await attempt(() => openFile(file), recordRefused(file.name));
  target.value = ""; // so that the same file can be chosen again
});

addEventListener("keydown", (press) => {
  const taken = press.target.closest("input:not([type=range]), dialog") || press.altKey || press.metaKey;
  if (!taken && current instanceof Viewer && current.press(press.key)) press.preventDefault();
});

addEventListener("popstate", ({ state }) => {
  byId("dialog").close();
  if (state !== "table") enter(null);
  else if (unfinished()) play(game.save);
});

// Another tab has moved the game on. This one steps aside, so that neither overwrites the other.
addEventListener("storage", ({ key }) => {
  const { save } = key === SAVE_KEY ? readSave() : {};
  if (!save) return;
  const playing = game && current === game;
  game = new Play(save, app);
  if (playing) {
    enter(null);
    notify("save.elsewhere");
  }
});

translatePage();
bots = await call("bots");
learnLines(await call("lines"));
const reopened = watched("record");
if (reopened === null) resume();
else {
  const { save } = readSave();
  game = save ? new Play(save, app) : null;
  await attempt(() => watch(reopened, watched("name") ?? "", ...JSON.parse(watched("place") ?? "[]")), resume);
}
