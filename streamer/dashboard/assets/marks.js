// A text with some spans marked.

import { element, labelColour, percent } from "./dom.js";

/** The nodes of a text, up to about `limit` characters. Spans count code points, which JavaScript's strings do not. */
export function marked(text, spans, mark, limit = Infinity) {
  const characters = Array.from(text), nodes = [];
  let done = 0;
  for (const span of spans.toSorted((a, b) => a.start_char - b.start_char)) {
    if (span.start_char >= limit) break;
    if (span.start_char < done) continue;
    nodes.push(characters.slice(done, span.start_char).join(""), mark(span));
    done = span.end_char;
  }
  return [...nodes, characters.slice(done, limit).join("")];
}

export const correction = ({ original, replacement }) =>
  element("span", {}, element("del", {}, original), element("ins", {}, replacement));

export const badge = (label, score, labels) =>
  label === null
    ? element("span", { class: "badge", "--colour": "var(--neutral)" }, "not scored")
    : element("span", { class: "badge", "--colour": labelColour(label, labels) }, `${label} ${percent(score)}`);
