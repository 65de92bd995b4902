// How a player and a team are drawn. A team has a shape as well as a colour.

import { h, icon, svg, unseen } from "./dom.js";
import { text } from "./words.js";

export const teamOf = (story, seat) => story.table.players[seat].team;
export const teamName = (team) => text(`team.${team}`);
export const mark = (team) => icon(`team-${team}`, `mark team-${team}`);
export const nameOf = (story, seat) => story.names?.[seat] ?? text("seat", { n: seat });

export function teamTag(team) {
  return h(`span.who.team-${team}`, {}, mark(team), teamName(team));
}

/** A name within a sentence; null is "nobody". */
export function who(story, seat) {
  if (seat === null) return h("span.who", {}, text("nobody"));
  const team = teamOf(story, seat);
  const name = h("bdi", {}, nameOf(story, seat));
  return h(`span.who.team-${team}`, { title: teamName(team) }, mark(team), name);
}

/** For a button, where the team must be heard as well as seen. */
export function whoInFull(story, seat) {
  const you = seat === story.seat && h("small", {}, ` ${text("you")}`);
  return h("span", {}, who(story, seat), you, unseen(`, ${teamName(teamOf(story, seat))}`));
}

export function figure({ seat, team, alive }) {
  const use = (name, attributes) => svg("use", { href: `#i-${name}`, ...attributes });
  const looks = `figure team-${team} skin-${seat % 3} hair-${(seat + (seat >> 2)) % 4}`;
  return svg(
    "svg",
    { class: looks, viewBox: "0 0 40 48", "aria-hidden": true },
    alive ? [use("body"), use(`hair-${seat % 4}`, { class: "hair" })] : use("zombie"),
    use(`team-${team}`, { class: "emblem", x: alive ? 12 : 16, y: 29, width: 16, height: 16 }),
  );
}
