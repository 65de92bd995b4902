// From events to steps, each with the table as it then stands. Nothing here asks the engine, so
// any well-formed record can be shown. A card that the viewer did not see is null.

const ROOMS = ["attic", "hall", "basement"];
const ARRIVING = { alive: true, room: "hall", entered: 0 };
const UNMARKED = { pledge: null, applied: null, admitted: false, blocked: false, caught: false };
const EMPTY_HAND = { cards: 0, weapon: 0, ammo: 0, shown: 0 };
const CLEAN_LEDGER = { claims: 0, lies: 0, pledges: 0, brokenPledges: 0, deals: 0, brokenDeals: 0 };

export const cardRoom = (card) => (card === 1 ? "attic" : card <= 3 ? "basement" : "hall");

export function survivors(table, room) {
  return table.players.filter((player) => player.alive && (!room || player.room === room));
}

export function haunters(table, room) {
  return table.players.filter((player) => !player.alive && player.room === room);
}

export function partners(pairs, seat) {
  return pairs.filter((pair) => pair.includes(seat)).map(([a, b]) => (a === seat ? b : a));
}

export class Story {
  /** `seat` is whose eyes these are; null sees every secret. Only in a `live` game do bots react. */
  constructor({ rules, teams, names, seat, bots, live }) {
    Object.assign(this, { rules, teams, names, seat, bots, live, steps: [], origin: 0 });
    const players = Array.from({ length: rules.players }, (_, seat) => {
      const team = teams.findIndex((members) => members.includes(seat));
      return { seat, team, ...ARRIVING, ...UNMARKED, ...EMPTY_HAND, ...CLEAN_LEDGER };
    });
    this.table = {
      players,
      day: 1,
      phase: "day",
      zombies: { hall: 0, attic: 0, basement: 0 },
      deck: 2 * rules.players + Math.floor(rules.players / 2),
      ...{ scout: null, forecast: null, claim: null, whisper: null, horde: null },
      ...{ vote: null, round: 1, deals: [], truces: [], betrayals: [], result: null },
    };
    this.tell("arrive");
  }

  /** `origin` is the event's place in its record, by which two seats' steps are matched. */
  add(event, origin = 0) {
    this.origin = origin;
    const { type, day, ...fields } = event;
    this.table.day = day;
    this[`on_${type}`](fields, this.table.players[fields.seat]);
    this.last = event;
  }

  /** Bring the table up to a question that the person is about to be asked. */
  expect(question, breaksTruce = [], risks = {}) {
    Object.assign(this, { breaksTruce, risks });
    if (question.kind) this.call(this.table.players[question.candidates[0]].room);
  }

  tell(type, fields = {}) {
    const players = this.table.players.map((player) => ({ ...player }));
    const table = { ...this.table, players, zombies: { ...this.table.zombies } };
    this.steps.push({ ...fields, type, table, origin: this.origin, at: this.steps.length });
  }

  /** The first bot among these seats says how it feels. */
  react(feeling, seats) {
    const seat = seats.find((each) => each !== this.seat);
    if (this.live && seat !== undefined) this.tell("react", { seat, feeling });
  }
  everyone(change) {
    for (const player of this.table.players) Object.assign(player, change);
  }

  hold(player, card, count) {
    player.cards += count;
    if (card) player[card] += count;
  }

  spend(player, ammo) {
    if (ammo < 1) return;
    this.hold(player, "ammo", -ammo);
    player.shown = Math.max(player.shown, 1);
  }

  /** No event announces a vote, so its kind is worked out when its first sign appears. */
  call(room, kind) {
    const { table } = this;
    if (table.vote) return;
    const hopeful = table.players.filter((player) => player.applied === "attic");
    const door = hopeful.length > 1 && !hopeful.some((p) => p.admitted) ? "attic" : "basement";
    table.vote = kind ?? { morning: "search", night: "victim" }[table.phase] ?? door;
    this.tell("call", { kind: table.vote, room: room ?? "hall" });
  }

  gather() {
    if (this.table.phase !== "morning") return;
    this.table.phase = "day";
    for (const player of survivors(this.table)) player.room = "hall";
    this.tell("gather");
  }

  gatherUnlessScouting() {
    if (!survivors(this.table, "attic").length) this.gather();
  }

  fallNightIfHaunted() {
    if (this.haunts < this.table.players.length - survivors(this.table).length) return;
    this.table.phase = "night";
    this.tell("night");
  }

  on_deal(event, player) {
    this.hold(player, "weapon", 1);
    player.shown = 1;
    this.table.deck -= 1;
    this.tell("deal", event);
  }

  on_dawn() {
    const { table } = this;
    Object.assign(table, { scout: null, claim: null, whisper: null, horde: null, truces: [] });
    this.everyone({ caught: false });
    table.phase = table.day === 1 ? "day" : "morning";
    this.tell("dawn");
    if (!table.deck || !survivors(table, "basement").length) this.gatherUnlessScouting();
  }

  on_search(event, player) {
    this.hold(player, event.kept, 1);
    if (event.to !== null) this.hold(this.table.players[event.to], event.given, 1);
    this.table.deck -= event.to === null ? 1 : 2;
    this.tell("search", event);
    this.gatherUnlessScouting();
  }

  on_forecast(event) {
    Object.assign(this.table, { scout: event.seat, forecast: event.card });
    this.tell("forecast", event);
    this.gather();
  }

  on_give(event, giver) {
    const receiver = this.table.players[event.to];
    const paid = this.last?.accepted && this.last.terms === event.card;
    this.hold(giver, event.card, -1);
    this.hold(receiver, event.card, 1);
    if (!paid || event.card === "weapon") giver.shown = Math.max(giver.shown - 1, 0);
    if (paid && event.card === "weapon") receiver.shown += 1;
    this.tell("give", event);
  }

  on_shoot(event, player) {
    const { zombies } = this.table;
    const inside = haunters(this.table, event.room).sort((a, b) => b.entered - a.entered);
    if (inside.length && inside.length >= zombies[event.room]) inside[0].room = null;
    zombies[event.room] = Math.max(zombies[event.room] - 1, 0);
    this.spend(player, 1);
    this.tell("shoot", event);
  }

  on_claim(event) {
    this.table[event.whisper ? "whisper" : "claim"] = event.card;
    this.tell("claim", event);
  }

  on_say(event) {
    this.tell("say", event);
  }

  on_apply(event, player) {
    const { scout, claim, players } = this.table;
    const first = players.every((other) => other.applied === null);
    if (first && scout !== null && !claim && this.rules.talk !== "none") {
      this.tell("silent", { seat: scout });
    }
    player.applied = event.room;
    this.tell("apply", event);
  }

  on_pledge(event, player) {
    this.call(this.table.players[event.choice].room);
    player.pledge = event.choice;
    this.tell("pledge", { ...event, kind: this.table.vote });
  }

  on_offer(event, speaker) {
    const { table } = this;
    const pair = [event.seat, event.to];
    if (event.terms === "weapon") speaker.shown = Math.max(speaker.shown, 1);
    this.tell("offer", { ...event, kind: table.vote });
    if (event.accepted) {
      table.players[event.to].pledge = event.choice;
      table.deals = [...table.deals, pair];
      if (event.terms === "truce") table.truces = [...table.truces, pair];
    }
    this.tell("answer", { ...event, seat: event.to, to: event.seat });
  }

  on_block(event, player) {
    this.call(event.room);
    if (player) player.blocked = true;
    this.tell("block", event);
  }

  on_ballot({ seat, choice, extra = 0 }, player) {
    this.call(this.table.players[choice].room);
    this.spend(player, extra);
    this.tell("ballot", { seat, choice, extra });
  }

  /** Enter the server's verdict on a ballot in the ledger, and give what it broke, if anything. */
  enter({ seat, choice, pledge, strayed, partners, betrayed }) {
    const player = this.table.players[seat];
    player.pledges += pledge !== null;
    player.brokenPledges += strayed;
    player.deals += new Set([...partners, ...betrayed]).size;
    player.brokenDeals += betrayed.length;
    this.table.betrayals = [...this.table.betrayals, ...betrayed.map((other) => [seat, other])];
    if (!strayed && !betrayed.length) return [];
    player.caught = true;
    return [{ seat, choice, betrayed, pledge: strayed ? pledge : null }];
  }

  on_vote(event) {
    const { table } = this;
    if (event.kind === "block") {
      this.call(event.room);
      this.tell("vote", { ...event, broken: [] });
      return;
    }
    this.call(event.room, event.kind);
    for (const { seat, votes } of this.rules.ballots === "sealed" ? event.ballots : []) {
      this.spend(table.players[seat], votes - 1);
    }
    const broken = event.verdicts.flatMap((verdict) => this.enter(verdict));
    this.everyone({ pledge: null });
    table.deals = [];
    for (const player of table.players) player.admitted ||= event.chosen.includes(player.seat);
    if (event.chosen.length >= event.places) {
      table.vote = null;
      this.everyone({ blocked: false });
    }
    if (event.kind === "search") this.everyone({ admitted: false });
    this.tell("vote", { ...event, broken });
    if (broken.length) this.tell("broken", { broken });
    this.react("betrayed", broken.flatMap((each) => each.betrayed));
  }

  on_move(event) {
    this.everyone({ applied: null, admitted: false });
    for (const room of ROOMS) {
      for (const seat of event.rooms[room]) this.table.players[seat].room = room;
    }
    this.tell("move", event);
  }

  on_horde(event) {
    const { table } = this;
    Object.assign(table, { phase: "evening", horde: event.card, forecast: null });
    table.zombies = { ...event.zombies };
    for (const player of table.players) if (!player.alive) player.room = null;
    if (table.claim && table.scout !== null) {
      const [scout, lied] = [table.players[table.scout], table.claim !== event.card];
      scout.claims += 1;
      scout.lies += lied;
      scout.caught ||= lied;
    }
    this.haunts = 0;
    this.tell("horde", event);
    this.fallNightIfHaunted();
  }

  on_haunt(event, player) {
    this.haunts += 1;
    Object.assign(player, { room: event.room, entered: this.haunts });
    this.tell("haunt", event);
    this.fallNightIfHaunted();
  }

  on_eaten(event, player) {
    const odds = { zombies: this.table.zombies[event.room], n: survivors(this.table, event.room).length };
    const vote = this.last?.type === "vote" && this.last.kind === "victim" ? this.last : null;
    Object.assign(player, { alive: false, room: null, ...EMPTY_HAND });
    for (const other of haunters(this.table, event.room)) other.room = null;
    this.everyone({ admitted: false });
    this.table.zombies[event.room] = 0;
    this.tell("eaten", { ...event, odds, why: !vote ? "alone" : vote.lot.length ? "lot" : "vote" });
    this.react("eaten", [event.seat]);
    const named = vote?.ballots.map((ballot) => ballot.choice) ?? [];
    this.react("saved", named.filter((seat) => seat !== event.seat));
  }

  on_end(event) {
    this.react("won", event.evacuated.filter((s) => event.scores[this.table.players[s].team] === 1));
    Object.assign(this.table, { phase: "over", result: event });
    this.tell("end", event);
  }
}
