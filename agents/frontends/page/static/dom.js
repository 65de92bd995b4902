// Building elements. Strings only ever become text nodes, so a name can never be markup.

const SVG = "http://www.w3.org/2000/svg";

export const byId = (id) => document.getElementById(id);

/** Replace the children. Lists are flattened, and a false or missing child is left out. */
export function fill(element, ...children) {
  const kept = children.flat(Infinity).filter((child) => child !== false && child != null);
  element.replaceChildren(...kept);
  return element;
}

function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  return fill(element, children);
}

/** h("p.note.loud", {title: "..."}, "text", child) */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  return build(element, attributes, children);
}

export function svg(tag, attributes = {}, ...children) {
  return build(document.createElementNS(SVG, tag), attributes, children);
}

export function icon(name, classes = "") {
  const attributes = { class: `icon ${classes}`, "aria-hidden": true };
  return svg("svg", attributes, svg("use", { href: `#i-${name}` }));
}

export const unseen = (...text) => h("span.unseen", {}, text);

export function field(label, control) {
  return h("label.field", {}, h("span", {}, label), control);
}

export function select(attributes, options, chosen) {
  const option = ([value, label]) => h("option", { value, selected: value === chosen }, label);
  return h("select", attributes, options.map(option));
}

export function download(name, text) {
  const url = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  h("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export const calm = () => matchMedia("(prefers-reduced-motion: reduce)").matches;
