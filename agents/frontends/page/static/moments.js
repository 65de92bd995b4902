// Why a game went as it did: each team's chances over time, the key moments, and search.

import { open } from "./dialogs.js";
import { byId, fill, h, svg } from "./dom.js";
import { line } from "./lines.js";
import { teamName, teamTag } from "./people.js";
import { text } from "./words.js";

const TURNING_POINTS = 5;
const LEAST_SWING = 0.15; // about three times the noise in a difference
const MOST_FOUND = 100;

const percent = (chance) => Math.round(100 * chance);

/** From chances by the events that have passed, to [{at, scores}] by step. */
export function bySteps(story, chances) {
  return Object.entries(chances).map(([passed, scores]) => {
    return { at: story.steps.findLastIndex((step) => step.origin <= passed), scores };
  });
}

/** `points` is undefined while they are awaited, and null if there are none. */
export function drawChances(story, points, at, go) {
  const box = byId("chances");
  if (!points) return fill(box, h("figcaption", {}, text(points === null ? "viewer.unknown" : "viewer.estimating")));
  const last = Math.max(story.steps.length - 1, 1);
  const curve = (_, team) => {
    const corners = points.map((point) => `${point.at},${1 - point.scores[team]}`);
    return svg("polyline", { class: `team-${team}`, points: corners.join(" ") });
  };
  const onclick = ({ clientX, currentTarget }) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    go(Math.round((last * (clientX - left)) / width));
  };
  const frame = { viewBox: `0 -0.05 ${last} 1.1`, preserveAspectRatio: "none", role: "img" };
  const now = points.findLast((point) => point.at <= at) ?? points[0];
  fill(
    box,
    svg(
      "svg",
      { ...frame, "aria-label": text("viewer.chances"), onclick },
      story.teams.map(curve),
      svg("line", { x1: at, x2: at, y1: -1, y2: 2 }),
    ),
    h("figcaption", {}, now.scores.map((chance, team) => h("span", {}, teamTag(team), ` ${percent(chance)}%`))),
  );
}

function turningPoints(story, points) {
  const swings = points.slice(1).map(({ at, scores }, index) => {
    const { at: from, scores: before } = points[index];
    const changes = scores.map((after, team) => Math.abs(after - before[team]));
    const team = changes.indexOf(Math.max(...changes));
    const between = story.steps.slice(from + 1, at + 1);
    const cause = ["eaten", "horde", "move"].map((type) => between.findLast((step) => step.type === type));
    const figures = { team: teamName(team), before: percent(before[team]), after: percent(scores[team]) };
    return { size: changes[team], step: cause.find(Boolean) ?? story.steps[at], note: text("viewer.swing", figures) };
  });
  const largest = swings.filter(({ size }) => size >= LEAST_SWING).sort((a, b) => b.size - a.size);
  return largest.slice(0, TURNING_POINTS).sort((a, b) => a.step.at - b.step.at);
}

/** Claims and whispers that this viewer heard, and that the horde then proved false. */
function falseClaims({ steps }) {
  const cards = new Map(steps.filter(({ type }) => type === "horde").map((s) => [s.table.day, s.card]));
  return steps.filter(({ type, card, table }) => type === "claim" && card !== (cards.get(table.day) ?? card));
}

export function openMoments(story, points, go) {
  const words = story.steps.map((step) => line(story, step).textContent);
  const button = ({ step, note }) => {
    const onclick = () => {
      byId("dialog").close();
      go(step.at);
    };
    const day = h("small", {}, text("day", { n: step.table.day }));
    return h("button", { onclick }, day, note && h("b", {}, `${note} `), words[step.at].slice(0, 200));
  };
  const list = (moments) => h("div.moments", {}, moments.length ? moments.map(button) : text("viewer.none"));
  const plain = (steps) => list(steps.map((step) => ({ step })));
  const found = h("div", { id: "found", "aria-live": "polite" });
  const oninput = ({ target }) => {
    const wanted = target.value.toLowerCase().split(/\s+/).filter(Boolean);
    const steps = story.steps.filter(({ at }) => wanted.every((word) => words[at].toLowerCase().includes(word)));
    const count = h("p.hint", {}, text("viewer.found", { n: steps.length }));
    fill(found, wanted.length > 0 && [count, steps.length > 0 && plain(steps.slice(0, MOST_FOUND))]);
  };
  const label = text("viewer.search");
  const part = (name, content) => h("section", { id: name }, h("h3", {}, text(`viewer.${name}`)), content);
  open(
    text("viewer.moments"),
    h("input", { type: "search", placeholder: label, "aria-label": label, oninput }),
    found,
    points && part("turns", [list(turningPoints(story, points)), h("p.hint", {}, text("viewer.method"))]),
    part("broken", plain(story.steps.filter(({ type }) => type === "broken"))),
    part("lies", plain(falseClaims(story))),
  );
}
