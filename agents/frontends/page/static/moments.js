// A game's key moments, and search.

import { open } from "./dialogs.js";
import { byId, fill, h } from "./dom.js";
import { line } from "./lines.js";
import { teamName, teamOf } from "./people.js";
import { known, text } from "./words.js";

const MOST_FOUND = 100;
const LONGEST_ENTRY = 400;

/** A step's line as it is read aloud, so without the figures that are only drawn. */
export function wordsOf(story, step) {
  const drawn = line(story, step);
  for (const figure of drawn.querySelectorAll("[aria-hidden]")) figure.remove();
  for (const block of drawn.querySelectorAll("h3, p, div")) block.append(" ");
  return drawn.textContent.replace(/\s+/g, " ").trim();
}

/** Words in lower case. "Day 3", "Seat 3" and "re-vote" each become one, so that no part finds others. */
function terms(words) {
  const numbered = ["day", "seat"].map((key) => text(key, { n: "" }).trim().toLowerCase()).join("|");
  const joints = new RegExp(`(?<=${numbered})\\s+(?=\\d)|-`, "g");
  const plain = words.toLowerCase().replaceAll("ё", "е").replace(joints, "");
  return plain.match(/[\p{L}\p{M}\p{N}]+|\p{So}/gu) ?? [];
}

/** What a step is found by: its words, its kind and day, and its players' teams and bots. */
function termsOf(story, step) {
  const named = [step.seat, step.to, step.choice, step.chosen, step.broken?.map(({ seat }) => seat)];
  const seats = named.flat().filter((seat) => seat != null);
  const kinds = [`find.${step.whisper ? "whisper" : step.type}`, `terms.${step.terms}`].filter(known);
  const about = seats.flatMap((seat) => [teamName(teamOf(story, seat)), story.bots?.[seat]]);
  const day = text("day", { n: step.table.day });
  return terms([wordsOf(story, step), ...kinds.map((kind) => text(kind)), day, ...about].join(", "));
}

/** Gives a function from a query to the steps that have all its terms. A word may be cut short. */
export function searchOf(story) {
  const index = story.steps.map((step) => termsOf(story, step));
  const fits = (wanted) => (term) => (/\d$/.test(wanted) ? term === wanted : term.startsWith(wanted));
  return (query) => {
    const wanted = terms(query).map(fits);
    return wanted.length ? story.steps.filter(({ at }) => wanted.every((each) => index[at].some(each))) : [];
  };
}

/** Claims and whispers that this viewer heard, and that the horde then proved false. */
function falseClaims({ steps }) {
  const cards = new Map(steps.filter(({ type }) => type === "horde").map((s) => [s.table.day, s.card]));
  return steps.filter(({ type, card, table }) => type === "claim" && card !== (cards.get(table.day) ?? card));
}

/** A button for each {step, words, note}. */
export function listMoments(moments, go) {
  const button = ({ step, words, note }) => {
    const onclick = () => {
      byId("dialog").close();
      go(step.at);
    };
    const day = h("small", {}, text("day", { n: step.table.day }));
    return h("button", { onclick }, day, " ", note && h("b", {}, `${note} `), words.slice(0, LONGEST_ENTRY));
  };
  return h("div.moments", {}, moments.length ? moments.map(button) : text("viewer.none"));
}

/** The turning points are left for whoever has the chances to fill in. */
export function openMoments(story, go) {
  const list = (steps) => listMoments(steps.map((step) => ({ step, words: wordsOf(story, step) })), go);
  const found = h("div", { id: "found", "aria-live": "polite" });
  const search = searchOf(story);
  const oninput = ({ target }) => {
    const steps = search(target.value);
    const count = h("p.hint", {}, text("viewer.found", { n: steps.length }));
    fill(found, target.value.trim() && [count, steps.length > 0 && list(steps.slice(0, MOST_FOUND))]);
  };
  const label = text("viewer.search");
  const part = (name, content) => h("section", { id: name }, h("h3", {}, text(`viewer.${name}`)), content);
  open(
    text("viewer.moments"),
    h("input", { type: "search", placeholder: label, "aria-label": label, oninput }),
    found,
    part("turns", h("div", { id: "turning", "aria-live": "polite" })),
    part("broken", list(story.steps.filter(({ type }) => type === "broken"))),
    part("lies", list(falseClaims(story))),
  );
}
