// Shows a story up to one of its steps, and knows how long each step takes to read.

import { byId, fill, h } from "./dom.js";
import { drawHouse } from "./house.js";
import { line } from "./lines.js";
import { prefer, preference } from "./storage.js";

const USUAL_PAUSE = 900;
const PAUSES = {
  apply: 450, say: 2200, haunt: 450, ballot: 550, call: 1200, offer: 1300, search: 1500, forecast: 1500,
  move: 1500, claim: 1800, broken: 2200, eaten: 2200, horde: 2600, vote: 2800,
};

export const PACES = { slow: 1.7, normal: 1, fast: 0.35, instant: 0 };
export let pace = Object.hasOwn(PACES, preference("pace")) ? preference("pace") : "normal";

export function setPace(chosen) {
  pace = chosen;
  prefer("pace", pace);
}

/** Milliseconds to leave this step on show. */
export function pauseAfter({ type }) {
  return (PAUSES[type] ?? USUAL_PAUSE) * PACES[pace];
}

const feed = byId("feed");
let shown = null;
let scrolled = 0;
let following = true; // the reader is at the feed's end, not looking back

export function scrollToLatest() {
  feed.scrollTop = feed.scrollHeight;
  scrolled = feed.scrollTop;
  following = true;
}

feed.addEventListener("scroll", () => {
  if (feed.scrollHeight - feed.scrollTop - feed.clientHeight < 30) following = true;
  else if (feed.scrollTop < scrolled) following = false;
  scrolled = feed.scrollTop;
});
new ResizeObserver(() => following && scrollToLatest()).observe(feed);

export function showNothing() {
  shown = null;
  fill(feed);
  fill(byId("spoken"));
  byId("stage").classList.add("vacant");
}

export const onShow = () => shown && { story: shown.story, step: shown.story.steps[shown.at] };

function announce(lines) {
  const spoken = byId("spoken");
  spoken.append(...lines.slice(-12).map((each) => h("p", {}, each.textContent)));
  while (spoken.childElementCount > 12) spoken.firstChild.remove();
}

/** `afresh` redraws the lines already there, as after a change of language. */
export function show(story, at, { hand, afresh } = {}) {
  const same = !afresh && shown?.story === story;
  const onward = same && shown.at <= at;
  const from = same ? Math.min(shown.at, at) + 1 : 0;
  const lines = story.steps.slice(from, at + 1).map((step) => line(story, step));
  const lively = onward && lines.length === 1;
  if (lively) {
    lines[0].classList.add("new");
    feed.style.setProperty("--pace", PACES[pace]);
  }
  drawHouse(story, story.steps[at], { hand, lively });
  for (const later of [...feed.children].slice(from)) later.remove();
  for (const each of lines) feed.append(each);
  if (onward) announce(lines);
  else following = true;
  shown = { story, at };
  if (following) scrollToLatest();
}
