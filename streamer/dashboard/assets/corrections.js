// The commonest corrections, and the buttons that protect a word.

import { element, find, inUse, number } from "./dom.js";
import { correction } from "./marks.js";
import { submit } from "./worker.js";

const list = find("#corrections ol");
let shown = "";

export function showCorrections({ corrections }) {
  const wanted = JSON.stringify(corrections);
  if (wanted === shown || inUse(list)) return;
  shown = wanted;
  list.replaceChildren(...corrections.map(row));
}

function row({ word, replacement, count, protected: isProtected }) {
  const button = element("button", { click: toggle });

  function show() {
    button.ariaPressed = String(isProtected);
    button.textContent = isProtected ? "Protected" : "Protect";
    button.ariaLabel = `${button.textContent}: ${word}`;
  }

  async function toggle() {
    const confirmation = isProtected ? `“${word}” may be corrected again.` : `No worker will correct “${word}”. Press again to undo.`;
    if (await submit(button, "v1/vocabulary", { word, remove: isProtected }, confirmation)) {
      isProtected = !isProtected;
      show();
    }
  }

  show();
  const pair = element("span", { class: "text" }, correction({ original: word, replacement }));
  return element("li", {}, pair, element("span", { class: "hint" }, `${number(count)}×`), button);
}
