// The first day of a game of nine. This program keeps the rules; the service fills the seats.
// Start `zombi serve`, then (Node.js 18 or newer, nothing to install):
//
//   node examples/node/day.mjs http://127.0.0.1:8000 [bot] [seed] [en|ru]

// The comments' types come from the service's schema: `npm install`, `npm run types`, `npm run check`.
/** @typedef {import("./api.js").components["schemas"]} Api */
/** @typedef {Api["MoveRequest"]["view"]} View */
/** @typedef {Pick<Api["VoteQuestion"], "kind" | "candidates" | "round">} Vote */
/** @typedef {keyof View["zombies"]} Room */

const [address = "http://127.0.0.1:8000", bot, seed = Date.now(), language] = process.argv.slice(2);

/** @type {Room[]} */
const ROOMS = ["attic", "basement", "hall"];
const NAMES = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hana", "Ivo"];
/** @type {View["players"]} */
const players = NAMES.map((name, seat) => ({ name, team: seat % 3, alive: true, room: "hall" }));
const zombies = { hall: 0, attic: 0, basement: 0 };
/** @type {Required<Pick<Api["Talk"], "pledges" | "deals" | "truces">>} */
const talk = { pledges: [], deals: [], truces: [] };

let luck = (Number(seed) % 2147483646) + 1;
/** @param {number} count */
function below(count) {
  luck = (luck * 48271) % 2147483647;
  return luck % count;
}

const first = below(players.length);
const inOrder = players.map((_, place) => (first + place) % players.length);
const survivors = () => inOrder.filter((seat) => players[seat].alive);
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
  const view = { seat, players, zombies, hand, question, talk, order: { first } };
  /** @type {Api["MoveRequest"]} */
  const request = { view, bot, language: language === "ru" ? "ru" : "en", seed: below(1e9) };
  const response = await fetch(`${address}/v1/move`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(request),
  });
  const body = await response.json();
  if (!response.ok) throw new Error(/** @type {Api["Refusal"]} */ (body).detail);
  const reply = /** @type {Api["MoveReply"]} */ (body);
  console.log(`  ${players[seat].name}: ${reply.say}`);
  return reply.move;
}

/** @param {number[]} voters @param {Vote} vote */
async function negotiate(voters, vote) {
  talk.pledges = players.map(() => null);
  for (const seat of voters) {
    const { choice, to, terms } = await ask(seat, { type: "talk", ...vote });
    if (choice == null) continue;
    talk.pledges[seat] = choice;
    if (to == null || !terms) continue;
    const answer = await ask(to, { type: "answer", ...vote, offer: { seat, choice, terms } });
    if (answer.type !== "accept") continue;
    talk.pledges[to] = choice;
    talk.deals.push([seat, to]);
    if (terms === "truce") talk.truces.push([seat, to]);
  }
}

/** Talk, then sealed ballots. Gives each seat's votes. @param {number[]} voters @param {Vote} vote */
async function holdRound(voters, vote) {
  await negotiate(voters, vote);
  const votes = players.map(() => 0);
  for (const seat of voters) {
    const { choice } = await ask(seat, { type: "vote", ...vote });
    if (choice != null) votes[choice] += 1;
  }
  talk.pledges = [];
  talk.deals = [];
  console.log(`Votes: ${vote.candidates.map((s) => `${players[s].name} ${votes[s]}`).join(", ")}`);
  return votes;
}

/**
 * Calls `choose` with each winner as soon as it is known.
 * @param {Vote["kind"]} kind @param {Room} room @param {number[]} candidates
 * @param {number} places @param {(seat: number) => void} choose
 */
async function elect(kind, room, candidates, places, choose) {
  for (let round = 1; candidates.length > places; round++) {
    console.log(`The ${kind} vote, round ${round}: ${named(candidates)}`);
    const voters = round === 1 ? inRoom(room) : survivors();
    const votes = await holdRound(voters, { kind, candidates, round });
    const ranked = [...candidates].sort((a, b) => votes[b] - votes[a]);
    const bestLoser = votes[ranked[places]];
    const winners = ranked.filter((seat) => votes[seat] > bestLoser);
    const tied = ranked.filter((seat) => votes[seat] === bestLoser);
    while (round === 2 && winners.length < places) {
      winners.push(...tied.splice(below(tied.length), 1)); // by lot
    }
    winners.forEach(choose);
    places -= winners.length;
    if (places === 0) return;
    candidates = candidates.filter((seat) => !winners.includes(seat));
  }
  candidates.forEach(choose);
}

async function doors() {
  console.log("Who goes where?");
  for (const seat of inOrder) players[seat].applied = (await ask(seat, { type: "apply" })).room;
  for (const [room, places] of /** @type {const} */ ([["attic", 1], ["basement", 3]])) {
    const applicants = inOrder.filter((seat) => players[seat].applied === room);
    await elect(room, "hall", applicants, places, (seat) => (players[seat].admitted = true));
  }
  for (const player of players) if (player.admitted && player.applied) player.room = player.applied;
}

function horde() {
  const card = 1 + below(6);
  zombies[card === 1 ? "attic" : card <= 3 ? "basement" : "hall"] += card;
  const [most, next] = [...ROOMS].sort((a, b) => inRoom(b).length - inRoom(a).length);
  if (inRoom(most).length > inRoom(next).length) zombies[most] += 1;
  for (const room of ROOMS) console.log(`In the ${room}: ${named(inRoom(room))}; zombies: ${zombies[room]}`);
}

async function night() {
  for (const room of ROOMS) {
    if (zombies[room] <= inRoom(room).length) continue;
    await elect("victim", room, inRoom(room), 1, (seat) => {
      Object.assign(players[seat], { alive: false, room: null });
      zombies[room] = 0;
      console.log(`${players[seat].name} is eaten.`);
    });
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
