// The sample of the feed, and the buttons that label a post.

import { clockTime, element, find, inUse, labelColour, write } from "./dom.js";
import { badge, correction, marked } from "./marks.js";
import { submit } from "./worker.js";

const SHOWN = 10;
const SHORT_CHARS = 280;

const list = find("#feed ol"), pause = find("#pause");
const newer = find("#newer");
let waiting = [], paused = false, known = [];

newer.addEventListener("click", () => {
  insert();
  pause.focus();
});

pause.addEventListener("click", () => {
  paused = !paused;
  pause.textContent = paused ? "Resume" : "Pause";
});

export function showFeed({ posts, labels }) {
  waiting = [...waiting, ...posts].slice(-SHOWN);
  known = labels;
  if (!list.children.length || !(paused || inUse(list) || mayBeTapped())) return insert();
  newer.hidden = !waiting.length;
  write(newer, `Show ${waiting.length} new`);
}

/** A finger gives no warning, so on a touch screen the list stays still whenever it is in view. */
function mayBeTapped() {
  const { top, bottom } = list.getBoundingClientRect();
  return matchMedia("(pointer: coarse)").matches && top < innerHeight && bottom > 0;
}

function insert() {
  newer.hidden = true;
  for (const post of waiting.splice(0)) list.prepend(row(post, known));
  while (list.children.length > SHOWN) list.lastChild.remove();
}

function row(post, labels) {
  const written = new Date(post.created_at);
  const when = written.toDateString() === new Date().toDateString() ? clockTime(written) : written.toLocaleDateString();
  const byline = element(
    "p",
    { class: "byline" },
    badge(post.label, post.score, labels),
    element("bdi", { class: "name", title: post.source }, post.source),
    post.created_at && element("time", { datetime: post.created_at }, when),
  );
  return element("li", {}, element("div", {}, byline, text(post, SHORT_CHARS)), post.label && post.text.trim() && choices(post, labels));
}

function text(post, limit) {
  const paragraph = element("p", { class: "text", dir: "auto", tabindex: -1 }, marked(post.text, post.corrections, correction, limit));
  const expand = () => {
    const whole = text(post, Infinity);
    paragraph.replaceWith(whole);
    whole.focus();
  };
  if (Array.from(post.text).length > limit) paragraph.append("… ", element("button", { class: "more", click: expand }, "Show all"));
  return paragraph;
}

/** Pressing the chosen label again retracts it. */
function choices({ source, id, text }, labels) {
  async function choose(button, label) {
    const retract = button.ariaPressed === "true";
    const record = retract ? { source, id, label: null } : { source, id, text, label };
    if (await submit(button, "v1/feedback", record, retract ? "Label retracted." : `Labelled ${label}. Press it again to retract.`)) {
      for (const other of buttons) other.ariaPressed = String(other === button && !retract);
    }
  }
  const buttons = labels.map((label) =>
    element("button", { "aria-pressed": false, "--colour": labelColour(label, labels), click: ({ target }) => choose(target, label) }, label),
  );
  return element("div", { class: "choices", role: "group", "aria-label": "This post’s true label" }, buttons);
}
