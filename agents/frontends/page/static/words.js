// English and Russian. Russian lines keep every name in the nominative and avoid the past tense,
// since a typed name can be neither declined nor given a gender.

import { prefer, preference } from "./storage.js";

async function load(code) {
  return (await fetch(new URL(`${code}.json`, import.meta.url))).json();
}

const [en, ru] = await Promise.all([load("en"), load("ru")]);
const WORDS = { en, ru };
const wanted = preference("language") ?? navigator.language;

export let language = wanted.toLowerCase().startsWith("ru") ? "ru" : "en";

export function switchLanguage() {
  language = language === "en" ? "ru" : "en";
  prefer("language", language);
}

export const known = (key) => Object.hasOwn(WORDS[language], key);

/** A line as a list of strings and elements. `values.n` picks among plural forms. */
export function say(key, values = {}) {
  let line = WORDS[language][key];
  if (line === undefined) throw new Error(`no words for ${key}`);
  if (typeof line !== "string") {
    line = line[new Intl.PluralRules(language).select(values.n)] ?? Object.values(line).at(-1);
  }
  return withValues(line, values);
}

export function withValues(line, values) {
  return line.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? values[part] : part));
}

export const text = (key, values) => say(key, values).join("");

/** "A, B and C", of strings or elements. */
export function listed(items) {
  const parts = new Intl.ListFormat(language).formatToParts(items.map((_, at) => String(at)));
  return parts.map((part) => (part.type === "element" ? items[part.value] : part.value));
}

export function translatePage() {
  document.documentElement.lang = language;
  document.title = text("title");
  for (const element of document.querySelectorAll("[data-say]")) {
    element.textContent = text(element.dataset.say);
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.setAttribute("aria-label", text(element.dataset.label));
  }
}
