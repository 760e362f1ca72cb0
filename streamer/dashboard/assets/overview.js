// The four tiles and the two charts.

import { Chart, sparkline } from "./chart.js";
import { counted, element, find, labelColour, meter, number, percent, seriesColour, write } from "./dom.js";
import { added, averages, shares, sum } from "./series.js";

const RATE_SECONDS = 5;
const SHARE_SECONDS = 30;
const LAGS_KEPT = 300;
const NOTABLE_LAG = 100;

const sentiment = new Chart(find("#sentiment .chart"), { name: "Sentiment over time", stacked: true, places: 0 });
const spelling = new Chart(find("#spelling .chart"), { name: "Spelling errors over time", stacked: false, places: 1 });
const lags = [];
let colours = new Map();

export const sourceChoice = find("#source");

export function showOverview({ history, lag, accuracy, labels }) {
  const { all, end } = history;
  const posts = added(all.posts), rates = averages(posts, RATE_SECONDS), rate = rates.at(-1) ?? 0;
  tile("#rate", number(rate, rate < 100 ? 1 : 0), `${counted(sum(posts), "post")} in ${duration(posts.length)}`, rates);

  lags.push(lag.records);
  lags.splice(0, lags.length - LAGS_KEPT);
  tile("#lag", lag.seconds ? duration(lag.seconds) : "0 s", `${counted(lag.records, "record")} waiting`, lags, NOTABLE_LAG);

  const words = sum(all.words), errors = sum(all.errors);
  const detail = words ? `${number(errors)} of ${counted(words, "word")}` : "No words yet";
  tile("#error-rate", percent(words ? errors / words : null, 1), detail, shares(all.errors, all.words, SHARE_SECONDS));

  showAccuracy(accuracy);
  showSources(history.sources);

  const scored = (history.chosen ?? all).posts.slice(0, labels.length), total = added(scored);
  const byLabel = labels.map((name, at) => ({ name, colour: labelColour(name, labels), values: shares(scored[at], total, SHARE_SECONDS) }));
  sentiment.show(byLabel, end, "No scored posts in the last five minutes.");

  recolour(history.busiest.map(({ source }) => source));
  const bySource = history.busiest.map(({ source, errors, words }) => ({
    name: source,
    colour: seriesColour(colours.get(source)),
    values: shares(errors, words, SHARE_SECONDS),
  }));
  spelling.show(bySource, end, "No words in the last five minutes.");
}

function tile(selector, figure, hint, values, least) {
  write(find(`${selector} .figure`), figure);
  write(find(`${selector} .hint`), hint);
  if (values) sparkline(find(`${selector} .spark`), values, least);
}

function duration(seconds) {
  const [size, unit] = [[86400, "d"], [3600, "h"], [60, "min"]].find(([size]) => seconds >= 2 * size) ?? [1, "s"];
  return `${number(seconds / size, seconds < 10 ? 1 : 0)} ${unit}`;
}

function showAccuracy({ tested, current, base }) {
  const hint = tested ? `On ${counted(tested, "label")}, before learning` : "Label posts to compare with the base model. One worker keeps this score.";
  tile("#accuracy", percent(tested ? current / tested : null), hint);
  const meters = tested ? [...meter("Live", current / tested, "var(--accent)"), ...meter("Base", base / tested, "var(--neutral)")] : [];
  find("#accuracy .meters").replaceChildren(...meters);
}

function showSources(sources) {
  const chosen = sourceChoice.value, [everything, ...options] = sourceChoice.options;
  if (options.length === sources.length && options.every(({ value }, at) => value === sources[at])) return;
  sourceChoice.replaceChildren(everything, ...sources.map((value) => element("option", { value }, value)));
  sourceChoice.value = sources.includes(chosen) ? chosen : "";
}

/** A source keeps its colour for as long as it is charted. */
function recolour(sources) {
  colours = new Map([...colours].filter(([source]) => sources.includes(source)));
  const free = sources.map((_, index) => index).filter((index) => ![...colours.values()].includes(index));
  for (const source of sources) if (!colours.has(source)) colours.set(source, free.shift());
}
