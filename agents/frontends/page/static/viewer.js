// Steps through a record, from one seat or with every secret shown.

import { call, checkSize, Refusal } from "./api.js";
import { setDesk } from "./desk.js";
import { byId, field, fill, h, icon, select } from "./dom.js";
import { bySteps, drawChances, drawTurningPoints } from "./chances.js";
import { openMoments } from "./moments.js";
import { nameOf, teamName, teamOf } from "./people.js";
import { paceSelect } from "./play.js";
import { pauseAfter, scrollToLatest, show, showNothing } from "./screen.js";
import { keepWatched } from "./storage.js";
import { Story } from "./story.js";
import { text } from "./words.js";

const SHORTEST_PAUSE = 60;

/** A file's text, in UTF-8 or, with a byte-order mark, UTF-16. */
export async function readRecord(file) {
  checkSize(file.size);
  const bytes = new Uint8Array(await file.arrayBuffer());
  const encoding = { "255,254": "utf-16le", "254,255": "utf-16be" }[bytes.slice(0, 2).join()];
  try {
    return new TextDecoder(encoding ?? "utf-8", { fatal: true }).decode(bytes);
  } catch {
    throw new Refusal("", "encoding");
  }
}

export class Viewer {
  #stopper = new AbortController();
  #at = 0;
  #timer = null;
  #points;
  #changingSeat = false;

  constructor(record, name) {
    Object.assign(this, { record, name });
  }

  /** Take this seat's eyes (null: all secrets), staying at the same moment of the game. */
  async load(seat, at) {
    this.#stopper.abort();
    this.#stopper = new AbortController();
    const watched = await call("watch", { text: this.record, seat }, this.#stopper.signal);
    const { origin, type } = this.story?.steps[this.#at] ?? { origin: 0 };
    this.story = new Story({ ...watched, seat });
    for (const [place, event] of Object.entries(watched.events)) {
      this.story.add(event, Number(place) + 1);
    }
    const { steps } = this.story;
    const same = steps.findIndex((step) => step.origin === origin && step.type === type);
    this.#at = same < 0 ? steps.findLastIndex((step) => step.origin <= origin) : same;
    this.#at = Math.min(at ?? this.#at, steps.length - 1);
    this.disagreement = watched.disagreement;
    this.#points = watched.disagreement ? null : undefined;
    if (!watched.disagreement) this.#estimate(seat, this.#stopper.signal);
  }

  async #estimate(seat, signal) {
    try {
      this.#points = bySteps(this.story, await call("chances", { text: this.record, seat }, signal));
    } catch (error) {
      if (signal.aborted) return;
      if (!(error instanceof Refusal)) throw error;
      this.#points = null;
    }
    if (byId("chances")) this.#drawChances();
    if (byId("turning")) this.#drawTurningPoints();
  }

  #drawChances() {
    drawChances(this.story, this.#points, this.#at, (at) => this.#go(at));
  }

  #drawTurningPoints() {
    drawTurningPoints(this.story, this.#points, (at) => this.#go(at));
  }

  stop() {
    this.#stopper.abort();
    clearTimeout(this.#timer);
    this.#timer = null;
  }

  #go(at, playing = false) {
    if (this.#changingSeat) return;
    const { steps } = this.story;
    this.#at = Math.max(0, Math.min(at, steps.length - 1));
    const step = steps[this.#at];
    clearTimeout(this.#timer);
    const wait = Math.max(pauseAfter(step), SHORTEST_PAUSE);
    const onward = playing && this.#at < steps.length - 1;
    this.#timer = onward ? setTimeout(() => this.#go(this.#at + 1, true), wait) : null;
    show(this.story, this.#at);
    if (!playing) scrollToLatest();
    this.#drawChances();
    keepWatched("place", JSON.stringify([this.story.seat, this.#at]));
    this.slider.max = steps.length - 1;
    this.slider.value = this.#at;
    this.slider.setAttribute("aria-valuetext", text("day", { n: step.table.day }));
    this.toggle.setAttribute("aria-label", text(onward ? "viewer.pause" : "viewer.play"));
    fill(this.toggle, icon(onward ? "pause" : "play"));
  }

  #leap(forward) {
    const dawns = this.story.steps.flatMap((step, at) => (step.type === "dawn" ? [at] : []));
    if (forward) this.#go(dawns.find((at) => at > this.#at) ?? Infinity);
    else this.#go(dawns.findLast((at) => at < this.#at) ?? 0);
  }

  /** Whether the key was one of the viewer's. */
  press(key) {
    const action = {
      ArrowLeft: () => this.#go(this.#at - 1),
      ArrowRight: () => this.#go(this.#at + 1),
      PageUp: () => this.#leap(false),
      PageDown: () => this.#leap(true),
    }[key];
    // On a list these keys would also choose another entry, and so show another seat's secrets.
    if (action && document.activeElement.matches("select")) this.slider.focus();
    action?.();
    return Boolean(action);
  }

  #eyes() {
    const { story } = this;
    const label = (seat) =>
      [nameOf(story, seat), teamName(teamOf(story, seat)), story.bots?.[seat]].filter(Boolean).join(" · ");
    const seats = story.table.players.map(({ seat }) => [seat, label(seat)]);
    const onchange = async ({ target: { value } }) => {
      // Until the server answers, the last seat's secrets must not stand under the new name.
      this.#changingSeat = byId("moments").disabled = true;
      showNothing();
      fill(byId("chances"));
      try {
        await this.load(value === "all" ? null : Number(value));
        this.#changingSeat = false;
        if (byId("eyes")) byId("eyes").value = value;
        byId("moments")?.removeAttribute("disabled");
        this.#go(this.#at);
      } catch (error) {
        if (error.name !== "AbortError") throw error; // a later choice has replaced this one
      }
    };
    const options = [["all", text("viewer.secrets")], ...seats];
    return select({ id: "eyes", onchange }, options, story.seat ?? "all");
  }

  redraw() {
    const button = (id, symbol, onclick) => {
      const label = text(`viewer.${id}`);
      return h("button", { id, onclick, "aria-label": label, title: label }, symbol);
    };
    this.slider = h("input", {
      type: "range",
      "aria-label": text("viewer.moment"),
      oninput: ({ target }) => this.#go(Number(target.value)),
    });
    this.toggle = button("play", null, () => this.#go(this.#at + !this.#timer, !this.#timer));
    const eyes = field(text("viewer.eyes"), this.#eyes());
    const moments = () => {
      openMoments(this.story, (at) => this.#go(at));
      this.#drawTurningPoints();
    };
    setDesk(
      "watching",
      h("p.hint", { id: "record-name" }, h("bdi", {}, this.name)),
      h(
        "div.transport",
        {},
        button("yesterday", icon("leap", "mirrored"), () => this.#leap(false)),
        button("previous", icon("step", "mirrored"), () => this.#go(this.#at - 1)),
        this.toggle,
        button("next", icon("step"), () => this.#go(this.#at + 1)),
        button("tomorrow", icon("leap"), () => this.#leap(true)),
      ),
      h("figure", { id: "chances" }),
      this.slider,
      h("button", { id: "moments", onclick: moments, disabled: this.#changingSeat }, text("viewer.moments")),
      h("div.pair", {}, eyes, field(text("pace"), paceSelect())),
    );
    if (!this.#changingSeat) show(this.story, this.#at, { afresh: true });
    this.#go(this.#at);
  }
}
