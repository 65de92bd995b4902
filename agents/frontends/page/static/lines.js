// Each step of a story as a line of the feed: speech, narration or a tally of ballots.

import { h, icon, unseen } from "./dom.js";
import { forecastText } from "./house.js";
import { figure, nameOf, teamTag, who } from "./people.js";
import { cardRoom } from "./story.js";
import { talk } from "./talk.js";
import { listed, say, text } from "./words.js";

const cardText = (card) => text(card ? `a.${card}` : "a.card");
const everyone = (story, seats) => listed(seats.map((seat) => who(story, seat)));
const sentences = (...parts) => parts.filter(Boolean).map((part) => [part, " "]);

function narrate(classes, name, ...parts) {
  return h(`li.told.${classes}`, {}, name && icon(name), h("p", {}, sentences(...parts)));
}

function speech(story, step, words, classes = "") {
  const player = step.table.players[step.seat];
  const manner = step.whisper && ` ${text("whispers")}`;
  const name = h("span.speaker", {}, h("bdi", {}, nameOf(story, step.seat)), manner, ": ");
  const side = step.seat === story.seat ? "own" : "";
  const bubble = h("p", {}, name, h("span", {}, words));
  return h(`li.speech.team-${player.team}.${side}.${classes}`, {}, figure(player), bubble);
}

export function voteTitle({ kind, round }) {
  return [text(`ask.${kind}`), round === 2 && [" ", h("small", {}, text("revote"))]];
}

function tally(story, step) {
  const liars = step.broken.map((each) => each.seat);
  const rows = step.candidates.map((choice) => {
    const ballots = step.ballots.filter((ballot) => ballot.choice === choice);
    return { choice, ballots, n: ballots.reduce((sum, ballot) => sum + ballot.votes, 0) };
  });
  const ballot = (cast, place, { length }) => {
    const chip = h(
      `span.ballot${liars.includes(cast.seat) ? ".false" : ""}`,
      {},
      who(story, cast.seat),
      cast.votes > 1 && [icon("ammo"), `+${cast.votes - 1}`, unseen(` ${text("vote.ammo")}`)],
      liars.includes(cast.seat) && icon("broken"),
      unseen(place + 1 < length ? ", " : "."),
    );
    chip.style.setProperty("--turn", step.ballots.indexOf(cast) / step.ballots.length);
    return chip;
  };
  const row = ({ choice, ballots, n }) =>
    h(
      step.chosen.includes(choice) ? "div.row.chosen" : "div.row",
      {},
      who(story, choice),
      h("b", { "aria-hidden": true }, n),
      unseen(`, ${text("count.vote", { n })}: `),
      h("span.ballots", {}, ballots.map(ballot)),
    );
  const named = { who: everyone(story, step.chosen), n: step.chosen.length };
  const tied = step.chosen.length < step.places;
  const outcome = sentences(
    step.lot.length > 0 && text("vote.lot"),
    step.chosen.length > 0 && step.kind !== "block" && say(`chosen.${step.kind}`, named),
    tied && text(step.kind === "block" ? "vote.tie.block" : "vote.tie"),
    tied && story.rules.revote === "tied" && text("vote.tie.tied"),
  );
  return h(
    "li.tally",
    {},
    h("h3", {}, voteTitle(step)),
    rows.filter((each) => each.n > 0).sort((a, b) => b.n - a.n).map(row),
    outcome.length > 0 && h("p.outcome", {}, outcome),
  );
}

function brokenPromise(story, { seat, choice, pledge, betrayed }) {
  const names = { who: who(story, seat), choice: who(story, choice), pledge: who(story, pledge) };
  const cheated = betrayed.length > 0 && say("broken.deal", { who: everyone(story, betrayed) });
  const deed = say(pledge === null ? "broken.truce" : "broken.pledge", names);
  return h("p", {}, sentences(deed, cheated));
}

/** Why the scores are what they are. */
function verdictOn(story, evacuated) {
  const saved = story.teams.map((team) => team.filter((seat) => evacuated.includes(seat)).length);
  const n = Math.max(...saved);
  if (!n) return text("end.why.nobody");
  if (story.rules.victory === "majority" && 2 * n <= evacuated.length) return text("end.why.majority");
  return text(saved.filter((each) => each === n).length > 1 ? "end.why.level" : "end.why.most", { n });
}

/** "Team Red wins!" */
export function winnersLine(scores) {
  const best = Math.max(...scores);
  const winners = [...scores.keys()].filter((team) => scores[team] === best);
  const verdict = winners.length === scores.length ? "draw" : winners.length > 1 ? "shared" : "won";
  return say(`end.${verdict}`, { teams: listed(winners.map(teamTag)) });
}

function ending(story, { evacuated, scores, reason }) {
  const walkedOut = story.steps.findLast(({ type }) => type === "move")?.rooms.hall.length === 0;
  const why = !evacuated.length ? "nobody" : walkedOut ? "hall_left" : reason;
  const row = (members, team) => {
    const saved = members.filter((seat) => evacuated.includes(seat));
    const figures = members.map((seat) => figure({ seat, team, alive: saved.includes(seat) }));
    const count = h("span", {}, text("count.saved", { n: saved.length }));
    return h("div.row", {}, teamTag(team), h("span.figures", {}, figures), count);
  };
  return h(
    "li.ending",
    {},
    icon("car"),
    h("h3", {}, winnersLine(scores)),
    h("p", {}, text(`end.${why}`), " ", verdictOn(story, evacuated)),
    story.teams.map(row),
  );
}

function search(story, { seat, drawn, kept, given, to }) {
  const found = kept && { cards: drawn.map(cardText).join(", "), card: cardText(kept) };
  return narrate(
    kept ? "secret" : "",
    "card",
    say("search", { who: who(story, seat) }),
    kept && say("search.found", found),
    to !== null && say("search.gift", { to: who(story, to), card: cardText(given) }),
  );
}

function horde(story, { card, extra, table: { claim, scout } }) {
  const verdict = claim === card ? "horde.true" : "horde.false";
  const judged = claim && scout !== null;
  return narrate(
    "zombies",
    "zombie",
    h("b", {}, text(`horde.${cardRoom(card)}`, { n: card })),
    extra && text(`horde.extra.${extra}`),
    judged && say(verdict, { who: who(story, scout), forecast: forecastText(claim) }),
  );
}

function move(story, { rooms }) {
  const went = (room) =>
    rooms[room].length > 0 &&
    say(`move.${room}`, { who: everyone(story, rooms[room]), n: rooms[room].length });
  const nobody = rooms.attic.length + rooms.basement.length === 0;
  return narrate("", "hall", went("attic"), went("basement"), nobody && text("move.nobody"));
}

export function line(story, step) {
  const names = { who: who(story, step.seat ?? null) };
  if (step.to != null) names.to = who(story, step.to);
  if (step.choice != null) names.choice = who(story, step.choice);
  const self = step.seat === step.choice ? " self" : "";
  if (step.choice != null) names.target = who(story, step.choice);
  const says = (key) => talk(key, step.at, names);
  const reason = story.live && step.seat !== story.seat && step.grievance;
  const because = reason && [" ", says(step.type === "answer" ? `${reason} you` : reason)];
  switch (step.type) {
    case "dawn":
      return h("li.chapter", {}, h("h3", {}, text("day", { n: step.table.day })));
    case "night":
      return h("li.chapter.minor", {}, text("phase.night"));
    case "arrive":
    case "gather":
      return narrate("", "hall", text(step.type));
    case "deal":
      return narrate("", "weapon", say("deal", names));
    case "silent":
      return narrate("", "eye", say("silent", names));
    case "search":
      return search(story, step);
    case "forecast": {
      const seen = step.card && say("forecast.seen", { forecast: forecastText(step.card) });
      return narrate(seen ? "secret" : "", "eye", say("forecast", names), seen);
    }
    case "give":
      return narrate("", step.card ?? "card", say("give", { ...names, card: cardText(step.card) }));
    case "shoot":
      return narrate("shot", "weapon", say("shoot", names));
    case "claim": {
      const manner = step.whisper ? "whisper" : "claim";
      return speech(story, step, says(`claim ${step.card}`), manner);
    }
    case "say":
      return speech(story, step, h("q", {}, h("bdi", {}, step.text)), step.whisper ? "whisper" : "");
    case "react":
      return speech(story, step, says(`react ${step.feeling}`));
    case "apply":
      return speech(story, step, says(`apply ${step.room}`));
    case "call": {
      const words = step.kind === "victim" ? `call.victim.${step.room}` : `call.${step.kind}`;
      return narrate(step.kind === "victim" ? "call.grim" : "call", "vote", text(words));
    }
    case "pledge":
      return speech(story, step, [says(`pledge ${step.kind}${self}`), because]);
    case "offer": {
      if (step.to !== step.choice) return speech(story, step, says(`offer ${step.terms}`), "deal");
      const ask = says(step.kind === "victim" ? "ask victim" : "ask favourite");
      return speech(story, step, [ask, " ", says(`with ${step.terms}`)], "deal");
    }
    case "answer":
      return step.accepted
        ? speech(story, step, says("accept"), "deal")
        : speech(story, step, [says("decline"), because]);
    case "block": {
      const words = say(step.seat === null ? "block.nobody" : "block", names);
      return narrate("zombies", "zombie", words);
    }
    case "ballot": {
      const spent = step.extra > 0 && text("ballot.extra", { n: step.extra });
      return narrate("", "vote", say("ballot", names), spent);
    }
    case "vote":
      return tally(story, step);
    case "broken": {
      const promises = step.broken.map((each) => brokenPromise(story, each));
      return h("li.told.broken", {}, icon("broken"), h("div", {}, promises));
    }
    case "move":
      return move(story, step);
    case "horde":
      return horde(story, step);
    case "haunt":
      return narrate("", "zombie", say(`haunt.${step.room ?? "outside"}`, names));
    case "eaten":
      return narrate(
        "grim",
        "zombie",
        h("b", {}, say(`meal.${step.room}`, names)),
        text("meal.why", step.odds),
        text(`meal.why.${step.why}`),
      );
    default:
      return ending(story, step);
  }
}
