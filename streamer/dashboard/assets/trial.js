// The box in which to try a text.

import { element, find, labelColour, meter } from "./dom.js";
import { correction, marked } from "./marks.js";
import { request } from "./worker.js";

const TYPING_MS = 200;

const box = find("#text"), verdict = find("#verdict");
let timer, asked = 0, model = "";

box.addEventListener("input", () => {
  clearTimeout(timer);
  timer = setTimeout(enrich, TYPING_MS);
});

/** Asks again when the model or the vocabulary has changed. */
export function showTrial({ run, not_ready, model: { revision, vocabulary } }) {
  const now = [run, not_ready, revision, vocabulary].join();
  if (now !== model) enrich();
  model = now;
}

async function enrich() {
  const mine = ++asked;
  let parts;
  try {
    parts = box.value.trim() ? explained(await request("v1/enrich?explain=true", { text: box.value })) : [];
  } catch (failure) {
    parts = [element("p", { class: "fault" }, failure.message)];
  }
  const answer = element("div", {}, parts);
  if (mine === asked && answer.textContent !== verdict.textContent) verdict.replaceChildren(...answer.childNodes);
}

function explained({ corrected_text, corrections, sentiment }) {
  if (!sentiment) return [element("p", { class: "hint" }, "This does not look like English, so it is passed on untouched.")];
  const { label, scores, explanation } = sentiment, labels = Object.keys(scores);
  const strongest = Math.max(...explanation.map(({ weight }) => weight));
  const mark = ({ text, weight }) =>
    element("mark", { "--strength": `${10 + (22 * weight) / strongest}%`, title: `Weight ${weight}` }, text);
  return [
    element("p", { class: "text", dir: "auto", "--colour": labelColour(label, labels) }, marked(corrected_text, explanation, mark)),
    element("div", { class: "meters" }, labels.map((name) => meter(name, scores[name], labelColour(name, labels)))),
    element(
      "p",
      { class: "hint" },
      explanation.length ? `The marked spans made it ${label}.` : `It is ${label}, and no span stands out.`,
      corrections.length > 0 && [" Corrected: ", corrections.map((edit, at) => element("span", {}, at > 0 && ", ", correction(edit)))].flat(),
    ),
  ];
}
