// Arithmetic on lists with a value for each second. Null is a second without one.

export const sum = (values) => values.reduce((total, value) => total + value, 0);

export const added = (lists) => lists[0].map((_, at) => sum(lists.map((list) => list[at])));

/** For each second, the sum of the window that ends with it. */
function trailing(values, seconds) {
  let total = 0;
  return values.map((value, at) => (total += value - (values[at - seconds] ?? 0)));
}

export const averages = (values, seconds) =>
  trailing(values, seconds).map((total, at) => total / Math.min(seconds, at + 1));

/** Sums over sums, so that a busy second weighs more than a quiet one. */
export function shares(parts, wholes, seconds) {
  const totals = trailing(wholes, seconds);
  return trailing(parts, seconds).map((part, at) => (totals[at] ? part / totals[at] : null));
}

/** The stretches without nulls, each as its indices. */
export function stretches(values) {
  const found = [];
  values.forEach((value, at) => {
    if (value === null) return;
    if ((values[at - 1] ?? null) === null) found.push([]);
    found.at(-1).push(at);
  });
  return found;
}
