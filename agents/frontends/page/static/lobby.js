// The form that starts a game.

import { byId, field, fill, h, select } from "./dom.js";
import { drawHouse } from "./house.js";
import { finishedGames, newSave, prefer, preference } from "./storage.js";
import { Story } from "./story.js";
import { known, language, text } from "./words.js";

const MAX_NAME = 40;
const HOUSE_RULES = {
  talk: ["public", "whispers", "none"],
  ballots: ["sealed", "open"],
  binding: ["false", "true"],
  victory: ["plurality", "majority"],
  attic_deck: ["reshuffled", "drawn_down"],
  applications: ["open", "sealed"],
  revote: ["all", "tied"],
  ledger: ["true", "false"],
};

const form = byId("setup");
const entries = () => Object.fromEntries(new FormData(form));
const botNames = () => text("names").split(" ");

function freshSeed() {
  const [high, low] = crypto.getRandomValues(new Uint32Array(2));
  return (high % 2 ** 16) * 2 ** 32 + low;
}

/** The save of a game that begins with what the form now says. */
export function chosenGame() {
  const { name, bot, players, talk_rounds, seed: typed, ...options } = entries();
  const seed = typed === "" ? freshSeed() : Number(typed);
  const rules = {
    ...options,
    players: Number(players),
    talk_rounds: Number(talk_rounds),
    binding: options.binding === "true",
    ledger: options.ledger === "true",
  };
  const own = name.toWellFormed().replace(/\p{Cc}/gu, " ").trim();
  const me = own || text("lobby.stranger");
  const seat = seed % rules.players;
  // A bot that has the person's name takes the one that their seat would have had.
  const namesake = (other) => other.toLowerCase() === me.toLowerCase();
  const names = botNames().map((other, _, all) => (namesake(other) ? all[seat] : other));
  names[seat] = me;
  for (const [key, value] of Object.entries({ name: own, bot, players })) prefer(key, value);
  prefer("intro", "seen");
  form.elements.seed.value = ""; // or the next game would be dealt alike
  return newSave({ rules, seed, names: names.slice(0, rules.players), seat, bot });
}

/** A night in the house, as the lobby's picture. */
function drawScene() {
  const teams = [[0, 3, 6], [1, 4, 7], [2, 5, 8]];
  const story = new Story({ rules: { players: 9 }, teams, names: botNames(), seat: -1 });
  story.add({ type: "move", day: 1, rooms: { attic: [4], hall: [], basement: [2, 3] } });
  story.add({ type: "horde", day: 1, card: 4, zombies: { attic: 0, hall: 4, basement: 2 } });
  drawHouse(story, story.steps.at(-1));
}

function opponents(bots, chosen) {
  const levels = bots.filter((bot) => known(`level.${bot}`));
  const others = bots.filter((bot) => !levels.includes(bot));
  const choice = (bot) =>
    h(
      "label.level",
      {},
      h("input", { type: "radio", name: "bot", value: bot, checked: bot === chosen }),
      h("span", {}, levels.includes(bot) ? text(`level.${bot}`) : bot),
    );
  const group = (names) => h("div.levels", {}, names.map(choice));
  const open = !levels.includes(chosen);
  return h(
    "fieldset",
    {},
    h("legend", {}, text("lobby.bots")),
    group(levels.length ? levels : others),
    levels.length > 0 &&
      others.length > 0 &&
      h("details", { open }, h("summary", {}, text("lobby.others")), group(others)),
  );
}

function drawIntro() {
  const skip = () => {
    prefer("intro", "seen");
    drawIntro();
  };
  byId("intro").hidden = preference("intro") === "seen";
  fill(
    byId("intro"),
    h("h2", {}, text("intro.title")),
    text("intro.text").split("\n").map((paragraph) => h("p", {}, paragraph)),
    h("button.plain", { id: "skip-intro", onclick: skip }, text("intro.skip")),
  );
}

function drawFinished(watch) {
  const button = ({ ending, ...save }) => {
    const bot = known(`level.${save.bot}`) ? text(`level.${save.bot}`) : save.bot;
    const when = ending && new Date(ending.time).toLocaleString(language, { dateStyle: "medium", timeStyle: "short" });
    return h(
      "button",
      { onclick: () => watch(save) },
      h("b", {}, ending ? text(`lobby.ended.${ending.verdict}`, ending) : text("lobby.seed", save)),
      h("small", {}, [text("lobby.watch", { ...save.rules, bot }), when].filter(Boolean).join(" · ")),
    );
  };
  const games = finishedGames();
  fill(byId("finished"), games.length > 0 && h("p.hint", {}, text("lobby.finished")), games.map(button));
}

/** Draws the form again around what has been typed. `replacing` warns of a game that would go. */
export function drawLobby(bots, replacing, watch) {
  const remembered = ["name", "bot", "players"].map((key) => [key, preference(key)]);
  const now = { ...Object.fromEntries(remembered), ...entries() };
  const numbers = (from, to) =>
    Array.from({ length: to - from + 1 }, (_, at) => [String(from + at), String(from + at)]);
  const rule = ([name, values]) => {
    const options = values.map((value) => [value, text(`rule.${name}.${value}`)]);
    return field(text(`rule.${name}`), select({ name }, options, now[name]));
  };
  const name = h("input", {
    name: "name",
    value: now.name,
    maxlength: MAX_NAME,
    placeholder: text("lobby.stranger"),
    autocomplete: "nickname",
  });
  const range = { type: "number", min: 0, max: Number.MAX_SAFE_INTEGER };
  const seed = h("input", { name: "seed", value: now.seed, ...range });
  const rounds = select({ name: "talk_rounds" }, numbers(1, 3), now.talk_rounds);
  const seven = h("p.hint", { id: "seven", hidden: now.players !== "7" }, text("lobby.seven"));
  const onchange = ({ target }) => (seven.hidden = target.value !== "7");
  const players = select({ name: "players", onchange }, numbers(6, 16), now.players ?? "9");
  fill(
    form,
    h(
      "div.pair",
      {},
      field(text("lobby.name"), name),
      field(text("lobby.players"), players),
    ),
    seven,
    opponents(bots, bots.includes(now.bot) ? now.bot : bots[0]),
    h(
      "details",
      { id: "house-rules" },
      h("summary", {}, text("lobby.rules")),
      h(
        "div.pair",
        {},
        Object.entries(HOUSE_RULES).map(rule),
        field(text("rule.talk_rounds"), rounds),
        field(text("rule.seed"), seed),
      ),
    ),
    h(replacing ? "button" : "button.main", { id: "start" }, text("lobby.start")),
    replacing && h("p.hint", {}, text("lobby.replaces")),
    h("p.hint", {}, text("lobby.length")),
  );
  drawIntro();
  drawFinished(watch);
  drawScene();
}
