// The stage: the house with everyone in it, the time of day, and the viewer's own cards.

import { byId, calm, fill, h, icon, unseen } from "./dom.js";
import { figure, mark, nameOf, teamName, teamTag, who } from "./people.js";
import { cardRoom, haunters, partners, survivors } from "./story.js";
import { say, text } from "./words.js";

const MOST_DRAWN = 12;

const byTeam = (a, b) => a.team - b.team || a.seat - b.seat;

/** A symbol, with a count if one is given, that a screen reader gets in words. */
function badge(classes, name, label, count) {
  const shown = h("span", { "aria-hidden": true }, count);
  return h(`span.badge.${classes}`, { title: label }, icon(name), shown, unseen(`, ${label}`));
}

function cardBadges(story, player) {
  const { weapon, ammo, cards, shown } = player;
  const counted = (kind, n) => n > 0 && badge(kind, kind, text(`count.${kind}`, { n }), n);
  if (story.seat === null) return [counted("weapon", weapon), counted("ammo", ammo)];
  if (story.seat === player.seat) return [];
  return [shown > 0 && badge("weapon", "weapon", text("badge.armed")), counted("card", cards)];
}

function token(story, table, player, active) {
  const { seat, team, applied } = player;
  const n = table.players.filter((other) => other.pledge === seat).length;
  const mine = seat === story.seat;
  const states = [mine && "me", seat === active && "active", player.blocked && "muted"];
  return h(
    ["li.token", `team-${team}`, ...states].filter(Boolean).join("."),
    { "data-seat": seat },
    figure(player),
    h("bdi.name", { title: story.bots?.[seat] ?? nameOf(story, seat) }, nameOf(story, seat)),
    unseen(`${mine ? ` ${text("you")}` : ""}, ${teamName(team)}`),
    !player.alive && unseen(`, ${text("eaten")}`),
    h(
      "span.badges.left",
      {},
      seat === table.scout && player.alive && badge("scout", "eye", text("scout")),
      applied && applied !== "hall" && badge("wish", applied, text(`badge.${applied}`)),
      player.blocked && badge("bad", "blocked", text("badge.blocked")),
      player.caught && story.rules.ledger !== false && badge("liar", "broken", text("badge.caught")),
    ),
    n > 0 && h("span.badges.right", {}, badge("pledged", "vote", text("count.pledge", { n }), n)),
    h("span.badges.held", {}, cardBadges(story, player)),
  );
}

function drawRoom(story, table, room, active) {
  const inside = survivors(table, room).sort(byTeam);
  const players = haunters(table, room).sort(byTeam);
  const n = table.zombies[room];
  const ordinary = Math.max(Math.min(n - players.length, MOST_DRAWN), 0);
  const overrun = inside.length > 0 && n > inside.length;
  const tokens = [...inside, ...players].map((player) => token(story, table, player, active));
  const horde = Array.from({ length: ordinary }, () => icon("zombie"));
  const count = [
    h("span.long", {}, text("count.zombie", { n })),
    h("span.short", { "aria-hidden": true }, icon("zombie"), n),
  ];
  byId(room).classList.toggle("overrun", overrun);
  fill(
    byId(room),
    h(
      "h2",
      {},
      h("span", {}, text(`room.${room}`)),
      n > 0 && h("span.threat", {}, count, overrun && unseen(`, ${text("overrun")}`)),
    ),
    h("ul.crowd", {}, tokens, ordinary > 0 && h("li.horde", { "aria-hidden": true }, horde)),
  );
}

/** "5 zombies in the hall" */
export const forecastText = (card) => text(`forecast.${cardRoom(card)}`, { n: card });

function drawMine(story, table, hand) {
  const me = table.players[story.seat];
  const note = (classes, name, ...words) => h(`p.${classes}`, {}, icon(name), h("span", {}, words));
  const told = (key, card) => say(key, { forecast: h("b", {}, forecastText(card)) });
  const card = (kind, n) =>
    h(
      `span.card.${kind}${n ? "" : ".none"}`,
      { role: "img", "aria-label": text(`count.${kind}`, { n }), title: text(`card.${kind}`) },
      icon(kind),
      h("b", {}, n),
    );
  const truces = me ? [...new Set(partners(table.truces, me.seat))] : [];
  const pending = !table.horde;
  fill(
    byId("mine"),
    me &&
      h(
        "div.self",
        {},
        figure(me),
        h("div", {}, h("bdi.name", {}, nameOf(story, me.seat)), teamTag(me.team)),
      ),
    me?.alive &&
      h(
        "div.hand",
        { role: "group", "aria-label": text("hand") },
        card("weapon", hand?.weapons ?? me.weapon),
        card("ammo", hand?.ammo ?? me.ammo),
      ),
    h(
      "div.notes",
      {},
      table.forecast && note("secret", "eye", told("note.secret", table.forecast)),
      pending && table.claim && note("heard", "speech", told("note.claim", table.claim)),
      pending && table.whisper && note("heard", "speech", told("note.whisper", table.whisper)),
      truces.map((seat) => note("heard", "truce", say("note.truce", { who: who(story, seat) }))),
      me?.alive === false && !table.result && note("heard", "zombie", text("note.zombie")),
    ),
  );
}

let focusRoom = "hall";

function roomOfAction({ type, table, seat, choice, room, card }) {
  if (type === "horde") return cardRoom(card);
  return table.players[choice ?? seat]?.room ?? room;
}

/** On a short screen the house scrolls, and follows the action. */
export function keepInSight() {
  const scene = byId("scene");
  const [frame, room] = [scene, byId(focusRoom)].map((each) => each.getBoundingClientRect());
  scene.scrollTop += room.top + room.height / 2 - (frame.top + frame.height / 2);
}

new ResizeObserver(keepInSight).observe(byId("scene"));

const tokens = () => [...byId("stage").querySelectorAll(".token")];

/** Tokens are drawn afresh each time; one that has moved slides over from where it stood. */
function slide(before) {
  for (const element of tokens()) {
    const [was, now] = [before.get(element.dataset.seat), element.getBoundingClientRect()];
    if (!was || Math.hypot(was.x - now.x, was.y - now.y) < 3) continue;
    const translate = [`${was.x - now.x}px ${was.y - now.y}px`, "0 0"];
    element.animate({ translate }, { duration: 450, easing: "ease-out" });
  }
}

/** `hand` overrides the table's, which lacks a searcher's kept card until the search ends. */
export function drawHouse(story, step, { hand, lively } = {}) {
  const { table, seat: active } = step;
  const moving = lively && !calm() ? tokens() : [];
  const before = new Map(moving.map((each) => [each.dataset.seat, each.getBoundingClientRect()]));
  byId("stage").classList.remove("vacant");
  byId("stage").dataset.phase = table.phase;
  byId("stage").classList.toggle("crowded", table.players.length > 10);
  fill(
    byId("clock"),
    h("b", {}, text("day", { n: table.day })),
    h("span", {}, text(`phase.${table.phase}`)),
  );
  fill(
    byId("standing"),
    story.teams.map((members, team) => {
      const n = members.filter((seat) => table.players[seat].alive).length;
      const label = `${teamName(team)}: ${text("count.survivor", { n })}`;
      const name = h("span.label", {}, teamName(team));
      const attributes = { role: "img", "aria-label": label, title: label };
      return h(`span.team-${team}`, attributes, mark(team), name, h("b", {}, n));
    }),
  );
  for (const room of ["attic", "hall", "basement"]) drawRoom(story, table, room, active);
  const outside = haunters(table, null).sort(byTeam);
  fill(
    byId("outside"),
    outside.length > 0 && [
      h("h2", {}, text("room.outside")),
      h("ul.crowd", {}, outside.map((player) => token(story, table, player, active))),
    ],
  );
  drawMine(story, table, hand);
  focusRoom = roomOfAction(step) ?? focusRoom;
  keepInSight();
  if (moving.length) slide(before);
}
