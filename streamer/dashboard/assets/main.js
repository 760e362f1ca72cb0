// Asks the worker for its activity once a second, while the tab is visible, and shows the state of the connection.

import { showCorrections } from "./corrections.js";
import { clockTime, counted, find, number, write } from "./dom.js";
import { showFeed } from "./feed.js";
import { showOverview, sourceChoice } from "./overview.js";
import { showTrial } from "./trial.js";
import { request, token } from "./worker.js";

const POLL_MS = 1000;
const TIMEOUT_MS = 5000;
const STATUS = { live: "Live", waiting: "Not ready", offline: "Disconnected", locked: "Locked" };

let run = "", after = 0, heard = null, timer, polls = 0;

async function poll() {
  clearTimeout(timer);
  if (document.hidden) return;
  const mine = ++polls, query = new URLSearchParams({ run, after, source: sourceChoice.value });
  const [answer] = await Promise.allSettled([request(`activity?${query}`, null, TIMEOUT_MS)]);
  if (mine !== polls) return;
  if (answer.reason?.status === 401) return askForToken();
  timer = setTimeout(poll, POLL_MS);
  if (answer.value) return show(answer.value);
  const stale = heard ? ` The figures below are from ${clockTime(heard)}.` : "";
  enter("offline", `${answer.reason.message}${stale} This page keeps trying.`);
}

function show(activity) {
  const { model, not_ready: reason } = activity;
  after = activity.posts.at(-1)?.number ?? (activity.run === run ? after : 0);
  run = activity.run;
  heard = new Date();
  enter(reason ? "waiting" : "live", reason && `This worker is not ready: ${reason}.`);
  write(find("#host"), ` · ${activity.host}`);
  write(find("#model"), `Base model ${model.base} · revision ${number(model.revision)} · ${counted(model.examples, "label")} learned`);
  find("#openapi").hidden = Boolean(token.get()); // A link cannot send the token.
  for (const part of [showOverview, showFeed, showCorrections, showTrial]) part(activity);
}

function enter(state, banner) {
  document.body.dataset.state = state;
  write(find("#status"), STATUS[state]);
  write(find("#banner"), banner ?? "");
  find("#banner").hidden = !banner;
}

function askForToken() {
  enter("locked");
  write(find("#token-fault"), token.get() ? "That is not this worker’s token." : "");
  find("#openapi").hidden = true;
  find("#token").focus();
}

find("#sign-in").addEventListener("submit", (event) => {
  event.preventDefault();
  token.set(find("#token").value.trim());
  event.target.reset();
  poll();
});
sourceChoice.addEventListener("change", poll);
document.addEventListener("visibilitychange", poll);
poll();
