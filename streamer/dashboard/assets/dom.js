// Elements and figures. Strings only ever become text nodes and attribute values.

export const find = (selector, within = document) => within.querySelector(selector);

/** Attributes that start with `--` are CSS variables, and functions are listeners. */
function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

export const element = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);

export const shape = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** Leaves an unchanged text alone, so that it stays selected and is not announced again. */
export function write(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Whether the user is about to act on this list, which must then stay still. */
export const inUse = (list) =>
  (list.matches(":hover") && !matchMedia("(pointer: coarse)").matches) ||
  list.matches(":has(:focus-visible, [aria-busy='true'])") ||
  (!getSelection().isCollapsed && list.contains(getSelection().anchorNode));

let toastTimer;

export function toast(message) {
  find("#toast").textContent = message;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => find("#toast").replaceChildren(), 5000);
}

export const seriesColour = (index) => `var(--series-${index % 6})`;

/** A trained model can have any labels. */
export const labelColour = (label, labels) =>
  ["negative", "neutral", "positive"].includes(label) ? `var(--${label})` : seriesColour(labels.indexOf(label));

export const number = (value, places = 0) => value.toLocaleString("en", { maximumFractionDigits: places });
export const percent = (share, places = 0) => (share === null ? "–" : `${(100 * share).toFixed(places)}%`);
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clockTime = (date) => date.toLocaleTimeString("en-GB");

export function meter(name, share, colour) {
  const bar = element("span", { "--colour": colour });
  bar.style.width = percent(share, 1);
  return [element("bdi", { class: "name" }, name), element("span", { class: "track" }, bar), element("span", {}, percent(share))];
}
