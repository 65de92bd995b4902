// The dialog (rules, ledger, menu) and the notice above the table.

import { byId, fill, h, icon } from "./dom.js";
import { teamTag, who, whoInFull } from "./people.js";
import { listed, say, text } from "./words.js";

const RULE_ICONS = {
  goal: "hall", house: "eye", day: "zombie", votes: "vote", cards: "weapon", talk: "speech",
  eaten: "blocked",
};
const SIGN_WORDS = {
  eye: "scout", attic: "badge.attic", basement: "badge.basement", vote: "sign.pledges",
  card: "sign.cards", weapon: "badge.armed", broken: "badge.caught", blocked: "badge.blocked",
};

const dialog = byId("dialog");

export function open(title, ...content) {
  const close = h("button", { onclick: () => dialog.close() }, text("close"));
  const header = h("header", {}, h("h2", { id: "dialog-title" }, title), close);
  fill(dialog, h("div.sheet", {}, header, content)).showModal();
}

dialog.addEventListener("click", (click) => click.target === dialog && dialog.close());

export function openRules() {
  const part = ([name, symbol]) => [
    h("h3", {}, icon(symbol), text(`rules.${name}`)),
    text(`rules.${name}.text`).split("\n").map((paragraph) => h("p", {}, paragraph)),
  ];
  const drawn = (symbol) => (symbol === "vote" ? h("span.badge.pledged", {}, 2) : icon(symbol));
  const sign = ([symbol, key]) => h("li", {}, drawn(symbol), text(key));
  open(
    text("rules.title"),
    Object.entries(RULE_ICONS).map(part),
    h("h3", {}, text("rules.signs")),
    h("ul.signs", {}, Object.entries(SIGN_WORDS).map(sign)),
  );
}

export function openPlayers({ story, step: { table } }) {
  const kept = story.seat === null || story.rules.ledger !== false;
  const cell = (made, broken) =>
    kept && h(broken ? "td.false" : "td", {}, made ? text("ledger.of", { n: made - broken, made }) : "–");
  const betrayal = ({ seat }) => {
    const wronged = new Set(table.betrayals.filter(([by]) => by === seat).map(([, other]) => other));
    const others = listed([...wronged].map((other) => who(story, other)));
    return wronged.size > 0 && h("p", {}, say("ledger.betrayed", { who: who(story, seat), others }));
  };
  const row = (player) =>
    h(
      player.alive ? "tr" : "tr.gone",
      {},
      h("th", { scope: "row" }, whoInFull(story, player.seat), story.bots && h("small", {}, story.bots[player.seat])),
      h("td", {}, player.alive ? player.cards : text("eaten")),
      cell(player.pledges, player.brokenPledges),
      cell(player.deals, player.brokenDeals),
      cell(player.claims, player.lies),
    );
  const group = (members, team) =>
    h(
      "tbody",
      {},
      h("tr", {}, h("th", { colspan: columns.length, scope: "rowgroup" }, teamTag(team))),
      members.map((seat) => row(table.players[seat])),
    );
  const columns = ["player", "cards", ...(kept ? ["pledges", "deals", "claims"] : [])];
  const head = columns.map((name) => h("th", { scope: "col" }, text(`ledger.${name}`)));
  open(
    text("players"),
    h("table", {}, h("thead", {}, h("tr", {}, head)), story.teams.map(group)),
    kept ? table.players.map(betrayal) : h("p.hint", {}, text("ledger.hidden")),
    h("p.hint", {}, text("ledger.deck", { n: table.deck })),
  );
}

function buttons(actions, close) {
  return Object.entries(actions).map(([key, action]) => {
    const onclick = () => {
      close();
      action();
    };
    return h("button", { onclick, "data-action": key }, text(key));
  });
}

/** `actions` maps the key of each button's words to what it does. */
export function openMenu(actions, hint) {
  const list = h("div.menu", {}, buttons(actions, () => dialog.close()));
  open(text("menu"), list, hint && h("p.hint", {}, hint));
}

let notice = null;

export function drawNotice() {
  const banner = byId("notice");
  banner.hidden = !notice;
  if (!notice) return;
  const { key, more, values, cause, actions } = notice;
  fill(
    banner,
    h("p", {}, text(key, values), more && ` ${text(more, values)}`, cause && h("small", {}, cause)),
    buttons(actions ?? {}, () => {}),
    h("button.plain", { onclick: () => notify(null) }, text("close")),
  );
}

export function notify(key, details = {}) {
  notice = key && { key, ...details };
  drawNotice();
}
