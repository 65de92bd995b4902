// The desk under the feed, where the person acts.

import { byId, fill, h, icon } from "./dom.js";
import { keepInSight } from "./house.js";
import { firstPage, nextPage } from "./questions.js";
import { text } from "./words.js";

const desk = byId("desk");

/** Focus follows the desk's content, but is never taken from a dialog, the bar or the feed. */
export function setDesk(state, ...content) {
  const free = [document.body, null].includes(document.activeElement);
  const follow = free || desk.contains(document.activeElement);
  desk.classList.toggle("sudden", desk.dataset.state === "waiting");
  desk.dataset.state = state;
  fill(desk, content);
  keepInSight();
  const pickable = [...desk.querySelectorAll("[data-seat]")].map((each) => each.dataset.seat);
  for (const token of document.querySelectorAll(".token")) {
    token.classList.toggle("pickable", pickable.includes(token.dataset.seat));
  }
  if (follow) desk.querySelector("[tabindex='-1']")?.focus({ preventScroll: true });
}

export const heading = (...words) => h("h2", { tabindex: -1 }, words);

/** Ask the view's question, and call `answer` with the move. */
export function ask(story, view, answer, pages = [firstPage(story, view)]) {
  const { title, hint, options } = pages.at(-1);
  const choose = (option, click) => {
    if (click.detail > 1) return; // a double click must not also answer the page that follows
    const page = nextPage(option);
    if (page) ask(story, view, answer, [...pages, page]);
    else answer(option.moves[0]);
  };
  const button = (option) =>
    h(
      `button.option.${option.tone ?? ""}`,
      { onclick: (click) => choose(option, click), "data-seat": option.seat },
      h("span.label", {}, option.symbol && icon(option.symbol), option.label),
      option.detail && h("small", {}, option.detail),
    );
  const back = () => ask(story, view, answer, pages.slice(0, -1));
  const { type } = view.question;
  setDesk(
    "asking",
    h(
      "header",
      {},
      pages.length > 1 &&
        h("button.back", { onclick: back, "aria-label": text("back") }, icon("step", "mirrored")),
      h("span.stamp", {}, text(type === "talk" || type === "vote" ? `stamp.${type}` : "stamp")),
      heading(title),
    ),
    hint && h("p.hint", {}, hint),
    h(options.length > 7 ? "div.options.many" : "div.options", {}, options.map(button)),
  );
}

// A figure in the house stands in for its button.
byId("stage").addEventListener("click", (click) => {
  const seat = click.target.closest(".token.pickable")?.dataset.seat;
  if (seat && click.detail < 2) desk.querySelector(`[data-seat="${seat}"]`).click();
});

desk.addEventListener("keydown", (press) => {
  if (press.key === "Escape") desk.querySelector(".back")?.click();
  const step = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[press.key];
  const options = [...desk.querySelectorAll(".option")];
  if (!step || !options.length || press.altKey) return;
  press.preventDefault();
  const at = options.indexOf(document.activeElement);
  options.at(at < 0 ? Math.min(step, 0) : (at + step) % options.length).focus();
});
