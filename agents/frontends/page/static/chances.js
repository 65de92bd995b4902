// Each team's chances over a game, and what moved them.

import { byId, fill, h, svg } from "./dom.js";
import { listMoments, wordsOf } from "./moments.js";
import { nameOf, teamName, teamTag } from "./people.js";
import { listed, text } from "./words.js";

const TURNING_POINTS = 5;
const LEAST_SWING = 0.15; // over three times the noise in a difference
// The server puts a point between a vote and a card, so the first of these that is there decided.
const CAUSES = ["vote", "horde", "move", "search", "shoot", "block", "forecast", "apply"];

const percent = (chance) => Math.round(100 * chance);

/** From chances by the events that have passed, to [{at, scores, cause}], each at its cause. */
export function bySteps(story, chances) {
  let from = 0;
  const points = Object.entries(chances).map(([passed, scores]) => {
    const last = story.steps.findLastIndex((step) => step.origin <= passed);
    const between = story.steps.slice(from + 1, last + 1);
    // A long game's first days have no points, and so no one cause.
    const single = between.filter((step) => step.type === "horde").length < 2;
    const found = CAUSES.map((type) => between.findLast((step) => step.type === type));
    const cause = single ? found.find(Boolean) : undefined;
    from = last;
    return { at: cause?.at ?? last, scores, cause };
  });
  return [...points, { at: from, scores: points.at(-1).scores }];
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

/** What happened, with the promises that a vote kept and broke. */
function account(story, step) {
  const named = (key, seats, more = {}) =>
    seats.length > 0 && text(key, { who: listed(seats.map((seat) => nameOf(story, seat))).join(""), ...more });
  const wanting = (room) => step.table.players.filter((p) => p.applied === room).map((p) => p.seat);
  if (step.type === "apply") {
    const rooms = ["attic", "basement"].map((room) => named("viewer.wanted", wanting(room), { room: text(`room.${room}`) }));
    return [text("viewer.applied"), ...rooms];
  }
  const broke = step.broken?.map(({ seat }) => seat) ?? [];
  const kept = step.verdicts?.filter(({ seat, pledge }) => pledge !== null && !broke.includes(seat)) ?? [];
  return [wordsOf(story, step), named("viewer.kept", kept.map(({ seat }) => seat)), named("viewer.broke", broke)];
}

export function turningPoints(story, points) {
  const swings = points.slice(1).map(({ scores, cause }, index) => {
    const before = points[index].scores;
    const size = Math.max(...scores.map((after, team) => Math.abs(after - before[team])));
    const swing = (after, team) =>
      text("viewer.swing", { team: teamName(team), before: percent(before[team]), after: percent(after) });
    return { size, step: cause, note: scores.map(swing).join(" ") };
  });
  const large = swings.filter(({ size, step }) => step && size >= LEAST_SWING);
  const largest = large.sort((a, b) => b.size - a.size).slice(0, TURNING_POINTS);
  const told = largest.map((swing) => ({ ...swing, words: account(story, swing.step).filter(Boolean).join(" ") }));
  return told.sort((a, b) => a.step.at - b.step.at);
}

export function drawTurningPoints(story, points, go) {
  const note = points ? "viewer.method" : points === null ? "viewer.unknown" : "viewer.estimating";
  fill(byId("turning"), points && listMoments(turningPoints(story, points), go), h("p.hint", {}, text(note)));
}
