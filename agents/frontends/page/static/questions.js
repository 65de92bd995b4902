// The person's question, as a few small choices that narrow the legal moves down to one.
// A page is {title, hint, options}; an option has a label and the moves that it leaves.

import { h, icon } from "./dom.js";
import { voteTitle } from "./lines.js";
import { teamOf, who, whoInFull } from "./people.js";
import { cardRoom } from "./story.js";
import { talk } from "./talk.js";
import { say, text } from "./words.js";

const only = (moves, type) => moves.filter((move) => move.type === type);

/** One option for each value of a field. */
function split(moves, name, describe) {
  const values = [...new Set(moves.map((move) => move[name]))];
  return values.map((value) => ({
    moves: moves.filter((move) => move[name] === value),
    ...describe(value),
  }));
}

function plain(moves, key, more = {}) {
  return moves.length ? [{ moves, label: text(key), ...more }] : [];
}

class Pages {
  constructor(story, view) {
    Object.assign(this, { story, view, question: view.question });
  }

  seats(moves, name, describe = () => ({})) {
    const { story } = this;
    const options = split(moves, name, (seat) => {
      return { seat, label: whoInFull(story, seat), ...describe(seat) };
    });
    return options.sort((a, b) => teamOf(story, a.seat) - teamOf(story, b.seat) || a.seat - b.seat);
  }

  cards(moves) {
    return split(moves, "card", (card) => ({ label: [icon(card), text(`card.${card}`)] }));
  }

  /** What is worth knowing of a candidate: my own word, my truces, and others' pledges. */
  standing(choice) {
    const { story, view } = this;
    const { pledges } = view.talk;
    const n = pledges.filter((pledge) => pledge === choice).length;
    if (story.breaksTruce.includes(choice)) return { detail: text("option.truce"), tone: "risky" };
    if (pledges[view.seat] === choice) return { detail: text("option.pledged"), tone: "promised" };
    return { detail: n > 0 && text("count.pledge", { n }) };
  }

  drawn() {
    const cards = this.question.drawn.map((card) => text(`a.${card}`)).join(", ");
    return text("hint.drawn", { cards });
  }

  keep(moves) {
    return { title: text("ask.keep"), hint: this.drawn(), options: this.cards(moves) };
  }

  share(moves, hint = this.drawn()) {
    const sole = moves.every((move) => move.card === moves[0].card);
    const next = (left) => ({
      title: say("ask.gift", { to: who(this.story, left[0].to) }),
      options: this.cards(left),
    });
    return {
      title: text("ask.receiver", { card: text(sole ? `a.${moves[0].card}` : "a.card") }),
      hint,
      options: this.seats(moves, "to", () => ({ next })),
    };
  }

  window(moves) {
    const { players, seat, zombies } = this.view;
    const { room } = players[seat];
    const inside = players.filter((player) => player.alive && player.room === room).length;
    const n = zombies[room] - inside;
    const { night } = this.question;
    return {
      title: text(night ? "ask.night" : "ask.window"),
      hint: [
        night ? text(n > 0 ? "hint.overrun" : "hint.safe", { n }) : text("hint.window"),
        night && n > 0 && inside === 1 && room === "hall" && ` ${text("hint.last")}`,
      ],
      options: [
        ...plain(only(moves, "shoot"), "option.shoot", { symbol: "weapon" }),
        ...plain(only(moves, "give"), "option.give", {
          symbol: "card",
          next: (left) => this.share(left, null),
          always: true,
        }),
        ...plain(only(moves, "pass"), "option.done", { tone: "quiet" }),
      ],
    };
  }

  claim(moves, type = "claim") {
    const { forecast } = this.view;
    const describe = (card) => ({
      label: text("count.zombie", { n: card }),
      detail: [text(`in.${cardRoom(card)}`), card === forecast && [h("br"), text("option.truth")]],
      tone: card === forecast ? "promised" : "",
    });
    return {
      title: text(`ask.${type}`),
      hint: text(`hint.${type}`),
      options: [
        ...split(only(moves, type), "card", describe),
        ...plain(only(moves, "pass"), "option.silence", { tone: "quiet" }),
      ],
    };
  }

  whisper(moves) {
    return this.claim(moves, "whisper");
  }

  rooms(moves, detail) {
    const order = ["attic", "hall", "basement"];
    return split(moves, "room", (room) => {
      return { label: [icon(room), text(`room.${room}`)], detail: detail(room) };
    }).sort((a, b) => order.indexOf(a.moves[0].room) - order.indexOf(b.moves[0].room));
  }

  risk(room) {
    const risk = this.story.risks[room];
    if (!risk) return false;
    const part = (grave, words) => [h("br"), h(grave ? "b.danger" : "b", {}, words)];
    return [
      part(2 * risk.fewest >= risk.cards, talk(risk.line, 0, risk)),
      risk.ends && part(true, text(`option.ends.${risk.ends}`)),
    ];
  }

  apply(moves) {
    const options = this.rooms(moves, (room) => [text(`option.${room}`), this.risk(room)]);
    const counted = Object.values(this.story.risks).some(({ line }) => line.includes("cards"));
    return { title: text("ask.apply"), hint: [text("hint.apply"), counted && ` ${text("hint.cards")}`], options };
  }

  haunt(moves) {
    const count = (room) => this.view.players.filter((p) => p.alive && p.room === room).length;
    const detail = (room) => text(room === "attic" ? "option.novote" : "count.survivor", { n: count(room) });
    const inside = moves.filter((move) => move.room);
    const outside = moves.filter((move) => !move.room);
    return {
      title: text("ask.haunt"),
      hint: text("hint.haunt"),
      options: [
        ...this.rooms(inside, detail),
        ...plain(outside, "option.outside", { tone: "quiet" }),
      ],
    };
  }

  block(moves) {
    const named = moves.filter((move) => move.choice !== undefined);
    const nobody = moves.filter((move) => move.choice === undefined);
    return {
      title: voteTitle({ kind: "block", round: this.question.round }),
      hint: text("hint.block", { vote: text(`ask.${this.question.kind}`) }),
      options: [
        ...this.seats(named, "choice"),
        ...plain(nobody, "option.nobody", { tone: "quiet" }),
      ],
    };
  }

  talk(moves) {
    const next = (left) => this.listener(left);
    const deal = (left) => ({
      title: text("ask.deal"),
      options: this.seats(left, "choice", (seat) => ({ ...this.standing(seat), next, always: true })),
    });
    return {
      title: voteTitle(this.question),
      hint: text(this.story.rules.binding ? "hint.talk.binding" : "hint.talk"),
      options: [
        ...this.seats(only(moves, "pledge"), "choice", (seat) => this.standing(seat)),
        ...plain(only(moves, "offer"), "option.deal", { next: deal, always: true }),
        ...plain(only(moves, "pass"), "option.silence", { tone: "quiet" }),
      ],
    };
  }

  listener(moves) {
    const { choice } = moves[0];
    const describe = (seat) => ({
      detail: this.view.talk.pledges[seat] === choice && text("option.agrees"),
      next: (left) => this.terms(left),
    });
    return {
      title: say("ask.listener", { choice: who(this.story, choice) }),
      hint: text("hint.listener"),
      options: this.seats(moves, "to", describe),
    };
  }

  terms(moves) {
    const symbols = { request: "speech" };
    const describe = (terms) => ({
      label: [icon(symbols[terms] ?? terms), text(`terms.${terms}`)],
      detail: terms === "truce" && text("terms.truce.means"),
    });
    const names = { to: who(this.story, moves[0].to), choice: who(this.story, moves[0].choice) };
    return { title: say("ask.terms", names), options: split(moves, "terms", describe) };
  }

  answer(moves) {
    const { seat, choice, terms } = this.question.offer;
    const names = { who: who(this.story, seat), choice: who(this.story, choice) };
    return {
      title: say("ask.answer", names),
      hint: [say(`hint.answer.${this.question.kind}`, names), " ", text(`hint.terms.${terms}`)],
      options: [
        ...plain(only(moves, "accept"), "option.accept", { tone: "promised" }),
        ...plain(only(moves, "decline"), "option.decline"),
      ],
    };
  }

  vote(moves) {
    const label = (n) => (n ? [icon("ammo"), text("option.extra", { n })] : text("option.noextra"));
    const next = (left) => ({
      title: say("ask.extra", { choice: who(this.story, left[0].choice) }),
      hint: text("hint.extra"),
      options: split(left, "extra", (n) => ({ label: label(n) })),
    });
    const pledge = this.view.talk.pledges[this.view.seat];
    const kept = moves.filter((move) => move.choice === pledge);
    const keep = () => ({
      moves: kept,
      seat: pledge,
      label: say("option.keep", { choice: who(this.story, pledge) }),
      detail: this.story.breaksTruce.includes(pledge) ? text("option.truce") : kept.length > 1 && text("option.keep.ammo"),
      tone: "main",
      next,
    });
    const others = moves.filter((move) => !kept.includes(move));
    return {
      title: voteTitle(this.question),
      hint: h("b", {}, text(`hint.vote.${this.story.rules.ballots}`)),
      options: [
        ...kept.slice(0, 1).map(keep),
        ...this.seats(others, "choice", (seat) => ({ ...this.standing(seat), next })),
      ],
    };
  }
}

/** The move that lets a question go by, if nothing is at stake in it; else undefined. */
export function shrug({ question, players, seat, zombies, legal_moves }) {
  const { kind, candidates, offer } = question;
  const { room, team } = players[seat];
  const ours = (other) => players[other].team === team;
  const crowd = players.filter((player) => player.alive && player.room === room).length;
  const atDoor = ["attic", "basement"].includes(kind) && candidates.includes(seat);
  const matters = atDoor || (kind === "victim" && candidates.some(ours));
  const worthless = offer?.terms === "request" && !ours(offer.seat) && !ours(offer.choice);
  const idle = {
    window: !question.night || zombies[room] <= crowd,
    talk: !matters,
    answer: !matters && worthless,
  }[question.type];
  return idle ? legal_moves.find((move) => move.type === "pass" || move.type === "decline") : undefined;
}

/** The first page of the view's question. */
export function firstPage(story, view) {
  return new Pages(story, view)[view.question.type](view.legal_moves);
}

/** The page that an option leads to, or null if it has settled the move. */
export function nextPage({ moves, next, always }) {
  return moves.length > 1 || always ? next(moves) : null;
}
