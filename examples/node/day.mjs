// The first day of a game of nine. This program keeps the rules; the service fills the seats.
// Start `zombi serve`, then (Node.js 18 or newer, nothing to install):
//
//   node examples/node/day.mjs http://127.0.0.1:8000 [bot] [seed] [en|ru]

// The comments' types come from the service's schema: `npm install`, `npm run types`, `npm run check`.
/** @typedef {import("./api.js").components["schemas"]} Api */
/** @typedef {Api["MoveRequest"]["view"]} View */
/** @typedef {Pick<Api["VoteQuestion"], "kind" | "candidates">} Vote */
/** @typedef {keyof View["zombies"]} Room */

const [address = "http://127.0.0.1:8000", bot, seed = Date.now(), language] = process.argv.slice(2);

/** @type {Room[]} */
const ROOMS = ["attic", "basement", "hall"];
const NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hana", "Ivo"];
/** @type {View["players"]} */
const players = NAMES.map((name, seat) => ({ name, team: seat % 3, alive: true, room: "hall" }));
const zombies = { hall: 0, attic: 0, basement: 0 };
/** @type {NonNullable<Api["MoveRequest"]["events"]>} */
const events = []; // nothing here is secret once it is told, so all seats share one list

let luck = (Number(seed) % 2147483646) + 1;
/** @param {number} count */
function below(count) {
  luck = (luck * 48271) % 2147483647;
  return luck % count;
}

const survivors = () => [...players.keys()].filter((seat) => players[seat].alive);
/** @param {Room} room */
const inRoom = (room) => survivors().filter((seat) => players[seat].room === room);
/** @param {number[]} seats */
const named = (seats) => seats.map((seat) => players[seat].name).join(", ") || "nobody";

/**
 * All that a frontend needs of the service is here.
 * @param {number} seat
 * @param {View["question"]} question
 */
async function ask(seat, question) {
  const hand = { weapons: 0, ammo: 0 }; // equal teams start without cards
  const view = { seat, players, zombies, hand, question };
  /** @type {Api["MoveRequest"]} */
  const request = { view, events, bot, language: language === "ru" ? "ru" : "en", seed: below(1e9) };
  const response = await fetch(`${address}/v1/move`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  });
  const body = await response.json();
  if (!response.ok) throw new Error(/** @type {Api["Refusal"]} */ (body).detail);
  const reply = /** @type {Api["MoveReply"]} */ (body);
  if (!reply.routine) console.log(`  ${players[seat].name}: ${reply.say}`);
  return reply.move;
}

/** Talk, then sealed ballots. @param {number[]} voters @param {Vote} vote */
async function holdRound(voters, vote) {
  for (const seat of voters) {
    const { choice, to, terms } = await ask(seat, { type: "talk", ...vote });
    if (choice != null) events.push({ type: "pledge", seat, choice });
    if (to == null || !terms) continue;
    const answer = await ask(to, { type: "answer", ...vote, offer: { seat, choice, terms } });
    events.push({ type: "offer", seat, to, choice, terms, accepted: answer.type === "accept" });
  }
  const ballots = [];
  for (const seat of voters) {
    ballots.push({ seat, choice: (await ask(seat, { type: "vote", ...vote })).choice ?? null });
  }
  return ballots;
}

/** @param {Vote["kind"]} kind @param {Room} room @param {number[]} candidates @param {number} places */
async function elect(kind, room, candidates, places) {
  const elected = [];
  for (let round = 1; places > 0 && candidates.length > places; round++) {
    console.log(`The ${kind} vote, round ${round}: ${named(candidates)}`);
    const ballots = await holdRound(round === 1 ? inRoom(room) : survivors(), { kind, candidates });
    const votes = players.map((_, seat) => ballots.filter(({ choice }) => choice === seat).length);
    console.log(`Votes: ${candidates.map((seat) => `${players[seat].name} ${votes[seat]}`).join(", ")}`);
    const bestLoser = candidates.map((seat) => votes[seat]).sort((a, b) => b - a)[places];
    const chosen = candidates.filter((seat) => votes[seat] > bestLoser);
    const tied = candidates.filter((seat) => votes[seat] === bestLoser);
    while (round === 2 && chosen.length < places) chosen.push(...tied.splice(below(tied.length), 1));
    events.push({ type: "vote", kind, ballots, places, chosen });
    elected.push(...chosen);
    places -= chosen.length;
    candidates = candidates.filter((seat) => !chosen.includes(seat));
  }
  return places > 0 ? [...elected, ...candidates] : elected;
}

async function doors() {
  console.log("Who goes where?");
  /** @type {Record<Room, number[]>} */
  const applicants = { attic: [], basement: [], hall: [] };
  for (const seat of survivors()) {
    const room = (await ask(seat, { type: "apply" })).room ?? "hall";
    events.push({ type: "apply", seat, room });
    applicants[room].push(seat);
  }
  const attic = await elect("attic", "hall", applicants.attic, 1);
  const basement = await elect("basement", "hall", applicants.basement, 3);
  for (const seat of attic) players[seat].room = "attic";
  for (const seat of basement) players[seat].room = "basement";
}

function horde() {
  const card = 1 + below(6);
  zombies[card === 1 ? "attic" : card <= 3 ? "basement" : "hall"] += card;
  const [most, next] = [...ROOMS].sort((a, b) => inRoom(b).length - inRoom(a).length);
  if (inRoom(most).length > inRoom(next).length) zombies[most] += 1;
  events.push({ type: "horde", card });
  for (const room of ROOMS) console.log(`In the ${room}: ${named(inRoom(room))}; zombies: ${zombies[room]}`);
}

async function night() {
  for (const room of ROOMS) {
    if (!inRoom(room).length || zombies[room] <= inRoom(room).length) continue;
    const [seat] = await elect("victim", room, inRoom(room), 1);
    Object.assign(players[seat], { alive: false, room: null });
    zombies[room] = 0;
    events.push({ type: "eaten", seat });
    console.log(`${players[seat].name} is eaten.`);
  }
}

try {
  await doors();
  horde();
  await night();
  console.log(`Alive at dawn: ${named(survivors())}`);
} catch (error) {
  const { message, cause } = /** @type {Error & {cause?: Error}} */ (error);
  console.error(`error: ${address}: ${cause?.message ?? message}`);
  process.exitCode = 1;
}
