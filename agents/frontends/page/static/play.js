// A game in play: fetch what happens next, let it unfold, ask the person, and save.

import { call } from "./api.js";
import { ask, heading, setDesk } from "./desk.js";
import { byId, fill, h, icon, select } from "./dom.js";
import { winnersLine } from "./lines.js";
import { teamOf } from "./people.js";
import { shrug } from "./questions.js";
import { PACES, pace, pauseAfter, scrollToLatest, setPace, show, showNothing } from "./screen.js";
import { keepFinished, prefer, preference, storeSave } from "./storage.js";
import { Story } from "./story.js";
import { text } from "./words.js";

export function paceSelect(onchange = () => {}) {
  const paces = Object.keys(PACES).map((name) => [name, text(`pace.${name}`)]);
  const change = (event) => onchange(setPace(event.target.value));
  return select({ name: "pace", "aria-label": text("pace"), onchange: change }, paces, pace);
}

export class Play {
  #stopper = new AbortController();
  #seen = 0;
  #at = 0;
  #skipping = false;
  #leaving = false;
  #quiet = preference("quiet") === "true";
  #answer = () => {};
  #wake = () => {};
  #drawDesk = () => {};

  /** `app` has what a game may lead to: saveRecord, watchGame, toLobby, cannotStore. */
  constructor(save, app) {
    Object.assign(this, { save, app });
  }

  stop() {
    this.#stopper.abort();
    this.#wake();
    fill(byId("habits"));
  }

  /** They stay in sight, so that either can be undone at any time. */
  #drawHabits() {
    const onchange = ({ target }) => {
      this.#quiet = target.checked;
      prefer("quiet", this.#quiet);
      const move = this.#quiet && this.view && shrug(this.view);
      if (move) this.#answer(move);
    };
    const quiet = h("input", { id: "quiet", type: "checkbox", checked: this.#quiet, onchange });
    const leave = () => {
      this.#leaving = this.#skipping = true;
      this.#answer(null);
      this.#wake();
    };
    const means = h("small", {}, text("skip.end.means"));
    const choice = this.#mayLeave()
      ? h("button", { id: "leave", onclick: leave }, text("skip.end"), means)
      : h("label", {}, quiet, text("quiet"));
    fill(byId("habits"), choice, paceSelect(() => this.#wake()));
  }

  #mayLeave() {
    const table = this.story?.steps[this.#at].table;
    return Boolean(table && !table.result && !table.players[this.save.seat].alive);
  }

  redraw() {
    this.#drawHabits();
    if (this.story) show(this.story, this.#at, { hand: this.view?.hand, afresh: true });
    else showNothing();
    this.#drawDesk();
  }

  async run() {
    this.#skipping = this.save.actions.length > 0; // a resumed game opens where it stood
    let move = null;
    this.#setDesk(() => this.#waiting());
    for (;;) {
      const view = await this.#fetch(move);
      await this.#unfold();
      move = null;
      if (this.story.table.result) break;
      if (view && !this.#leaving) {
        move = (this.#quiet && shrug(view)) || (await this.#ask(view));
        this.#setDesk(() => this.#waiting());
        scrollToLatest();
      }
    }
    keepFinished(this.save, { verdict: this.#verdict(), day: this.story.table.day, time: Date.now() });
    this.#setDesk(() => this.#over());
    scrollToLatest();
  }

  async #fetch(move) {
    const { save } = this;
    const asked = { save, move, seen: this.#seen, leave: this.#leaving };
    const turn = await call("turn", asked, this.#stopper.signal);
    this.save = { ...save, rules: turn.rules, actions: [...save.actions, ...turn.actions] };
    // Merely reopening a game writes nothing, so it does not disturb another tab.
    const changed = turn.actions.length > 0 || save.actions.length === 0;
    if (changed && !storeSave(this.save)) this.app.cannotStore();
    this.story ??= new Story({ ...turn, names: save.names, seat: save.seat, live: true });
    for (const event of turn.events) this.story.add(event);
    if (turn.view) this.story.expect(turn.view.question, turn.breaks_truce, turn.risks);
    this.#seen += turn.events.length;
    return turn.view;
  }

  async #unfold() {
    const { steps } = this.story;
    const last = steps.length - 1;
    const hurried = () => this.#skipping || pace === "instant";
    show(this.story, this.#at);
    while (this.#at < last) {
      this.#at = hurried() ? last : this.#at + 1;
      show(this.story, this.#at);
      if (this.#mayLeave() !== Boolean(byId("leave"))) this.#drawHabits();
      if (hurried() || steps[this.#at].type === "end") continue;
      await new Promise((wake) => {
        this.#wake = wake;
        setTimeout(wake, pauseAfter(steps[this.#at]));
      });
      this.#stopper.signal.throwIfAborted();
    }
  }

  async #ask(view) {
    this.view = view;
    this.#skipping = false;
    show(this.story, this.#at, { hand: view.hand });
    const move = await new Promise((answer) => {
      this.#answer = answer;
      this.#setDesk(() => ask(this.story, view, answer));
    });
    this.view = null;
    return move;
  }

  #setDesk(draw) {
    this.#drawDesk = draw;
    draw();
  }

  #waiting() {
    const skip = () => {
      this.#skipping = true;
      this.#wake();
    };
    setDesk(
      "waiting",
      h("p.hint", { tabindex: -1 }, text("waiting")),
      h("button", { id: "skip", onclick: skip }, text("skip"), icon("leap")),
    );
  }

  #verdict() {
    const { scores } = this.story.table.result;
    const score = scores[teamOf(this.story, this.save.seat)];
    const draw = scores.every((other) => other === score);
    return draw ? "draw" : score === 1 ? "won" : score > 0 ? "shared" : "lost";
  }

  #over() {
    const verdict = this.#verdict();
    const winners = verdict === "lost" && [" ", winnersLine(this.story.table.result.scores)];
    const button = (id, key, onclick) => h("button.option", { id, onclick }, text(key));
    setDesk(
      "over",
      heading(text(`over.${verdict}`), winners),
      h(
        "div.options",
        {},
        button("watch-game", "record.watch", () => this.app.watchGame()),
        button("save-record", "record.save", () => this.app.saveRecord()),
        button("new-game", "game.new", () => this.app.toLobby()),
      ),
    );
  }
}
