// Requests to the server. It keeps nothing, so any of them can safely be sent again.

import { byId, fill, h } from "./dom.js";
import { text } from "./words.js";

const MAX_BODY = 4 * 2 ** 20;
const PATIENCE = 60_000; // a bot may have to be compiled first
const FIRST_WAIT = 500;
const LONGEST_WAIT = 5000;

/** The server understood the request and said no, so sending it again is no use. */
export class Refusal extends Error {
  constructor(detail, code, line) {
    super(detail);
    Object.assign(this, { code, line });
  }
}

export function checkSize(bytes) {
  if (bytes > MAX_BODY) throw new Refusal("", "large");
}

async function refusal(response) {
  const { detail, field, line } = await response.json().catch(() => ({}));
  return new Refusal(detail?.replace(/^body: /, "") ?? `HTTP ${response.status}`, field, line);
}

function showOffline(wait, signal) {
  return new Promise((retry) => {
    const button = h("button", { onclick: retry }, text("offline.retry"));
    const banner = byId("offline");
    if (banner.hidden) fill(banner, h("p", {}, text("offline")), h("span"));
    const focused = banner.contains(document.activeElement);
    banner.lastChild.replaceWith(button);
    banner.hidden = false;
    if (focused) button.focus();
    setTimeout(retry, wait);
    signal?.addEventListener("abort", retry, { once: true });
  });
}

/** The answer, however many tries it takes. Throws a Refusal, or the signal's reason. */
export async function call(route, body, signal) {
  const request = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: new Blob([JSON.stringify(body)]),
  };
  checkSize(request?.body.size);
  try {
    for (let wait = FIRST_WAIT; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      signal?.throwIfAborted();
      const timed = { ...request, signal: AbortSignal.timeout(PATIENCE) };
      const response = await fetch(`v1/page/${route}`, timed).catch(() => null);
      const answer = response?.ok ? await response.json().catch(() => null) : null;
      signal?.throwIfAborted();
      if (answer) return answer;
      if (response?.status >= 400 && response.status < 500) throw await refusal(response);
      await showOffline(wait, signal);
    }
  } finally {
    byId("offline").hidden = true;
  }
}
