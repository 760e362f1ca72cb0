// Charts of the last minutes, drawn as SVG.

import { clockTime, element, percent, shape, write } from "./dom.js";
import { added, stretches } from "./series.js";

const MARGIN = { left: 38, right: 4, top: 8, bottom: 22 };
const STEPS = [0.0025, 0.005, 0.01, 0.02, 0.03, 0.04, 0.05, 0.1, 0.15, 0.2, 0.25];
const GRID_LINES = 4;
const KEYS = { ArrowLeft: -5, ArrowRight: 5, Home: -Infinity, End: Infinity };

/** The time axis grows with the history, so that a new worker's charts fill soon. */
const spanOf = (seconds) => Math.min(270, Math.max(15, seconds - 1));

/** A line, and the area down to `floor` if there is one. */
function paths(values, x, y, floor) {
  const through = (indices, of) => indices.map((at) => `${x(at).toFixed(1)},${y(of(at)).toFixed(1)}`).join("L");
  return stretches(values).flatMap((indices) => {
    const top = `M${through(indices, (at) => values[at])}h0`;
    const area = floor && shape("path", { class: "area", d: `${top}L${through(indices.toReversed(), floor)}Z` });
    return [area, shape("path", { class: "line", d: top, "vector-effect": "non-scaling-stroke" })];
  });
}

/** Its top is at `least` or more, which keeps a trifle from looking like a peak. */
export function sparkline(holder, all, least = 0) {
  const values = all.length === 1 ? [...all, ...all] : all.slice(-spanOf(all.length) - 1), span = values.length - 1;
  const most = Math.max(least, ...values) || 1;
  const lines = paths(values, (at) => 300 - (300 * (values.length - 1 - at)) / span, (value) => 34 - (34 * value) / most, () => 0);
  holder.replaceChildren(shape("svg", { viewBox: "0 0 300 34", preserveAspectRatio: "none", "aria-hidden": true }, lines));
}

/** Shares over time. The legend gives the values at the pointer, or where the arrow keys have moved to. */
export class Chart {
  #series = [];
  #end = 0;
  #span = 1;
  #back = null; // How many seconds before the end the cursor is

  constructor(holder, { name, stacked, places }) {
    Object.assign(this, { stacked, places });
    this.svg = shape("svg", { "aria-hidden": true });
    this.empty = element("p", { class: "empty" });
    this.legend = element("ul", { class: "legend" });
    const events = {
      pointermove: (event) => this.#point(event),
      pointerleave: () => this.#move(null),
      blur: () => this.#move(null),
      keydown: (event) => this.#press(event),
    };
    const label = `${name}. The arrow keys move through time.`;
    this.plot = element("div", { class: "plot", tabindex: 0, role: "group", "aria-label": label, ...events }, this.svg, this.empty);
    holder.append(this.plot, this.legend);
    new ResizeObserver(() => this.#draw()).observe(this.plot);
  }

  /** Each of `series` has a name, a colour and values for the seconds before `end`. */
  show(series, end, whenEmpty) {
    this.#span = spanOf(series[0]?.values.length ?? 0);
    this.#series = series.map((one) => ({ ...one, values: one.values.slice(-this.#span - 1) }));
    if (this.#series.every(({ values }) => values.every((value) => value === null))) this.#series = [];
    this.#end = end;
    write(this.empty, whenEmpty);
    this.#draw();
  }

  #point(event) {
    const { right, width } = this.plot.getBoundingClientRect();
    this.#move(Math.round(((right - MARGIN.right - event.clientX) / (width - MARGIN.left - MARGIN.right)) * this.#span));
  }

  #press(event) {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    this.#move((this.#back ?? 0) - KEYS[event.key]);
  }

  #move(back) {
    this.#back = back === null ? null : Math.max(0, Math.min(this.#span, back));
    this.legend.ariaLive = this.plot.matches(":focus-visible") ? "polite" : "off";
    this.#draw();
  }

  #draw() {
    const series = this.#series, back = this.#back;
    this.empty.hidden = series.length > 0;
    this.svg.replaceChildren(series.length ? this.#picture() : "");
    const entries = series.map(({ name, colour, values }) =>
      element(
        "li",
        { "--colour": colour },
        element("i"),
        element("bdi", { class: "name", title: name }, name),
        element("b", {}, percent(values.at(-1 - (back ?? 0)) ?? null, this.places)),
      ),
    );
    if (back !== null && series.length) entries.push(element("li", {}, `at ${this.#time(back)}`));
    this.legend.replaceChildren(...entries);
  }

  #time = (back) => clockTime(new Date((this.#end - back) * 1000));

  #picture() {
    const right = this.plot.clientWidth - MARGIN.right, bottom = this.plot.clientHeight - MARGIN.bottom;
    const all = this.#series.map(({ values }) => values), last = all[0].length - 1;
    const most = this.stacked ? 1 : Math.max(...all.flat());
    const step = STEPS.find((size) => size * GRID_LINES >= most) ?? most / GRID_LINES;
    const xBack = (back) => right - ((right - MARGIN.left) * back) / this.#span;
    const x = (at) => xBack(last - at), y = (value) => bottom - ((bottom - MARGIN.top) * value) / (step * GRID_LINES);

    const grid = Array.from({ length: GRID_LINES + 1 }, (_, line) => line * step).map((value) => [
      shape("line", { class: "grid", x1: MARGIN.left, x2: right, y1: y(value), y2: y(value) }),
      shape("text", { x: MARGIN.left - 7, y: y(value) + 4, "text-anchor": "end" }, `${+(100 * value).toFixed(2)}%`),
    ]);
    const times = Object.entries({ end: 0, middle: this.#span >> 1, start: this.#span }).map(([anchor, back]) =>
      shape("text", { x: xBack(back), y: bottom + 17, "text-anchor": anchor }, this.#time(back)),
    );
    const lines = this.#series.map(({ colour, values }, index) => {
      if (!this.stacked) return shape("g", { "--colour": colour }, paths(values, x, y));
      const tops = added(all.slice(0, index + 1)).map((top, at) => (values[at] === null ? null : top));
      return shape("g", { "--colour": colour }, paths(tops, x, y, (at) => tops[at] - values[at]));
    });
    const at = xBack(this.#back);
    const cursor = this.#back !== null && shape("line", { class: "cursor", x1: at, x2: at, y1: MARGIN.top, y2: bottom });
    return shape("g", {}, grid, times, lines.reverse(), cursor);
  }
}
