// Every value that the watch on show took for one pixel, as a plot and a table.

import { get } from "../server/http.js";
import { h } from "../ui/dom.js";
import { pathDrawing } from "../ui/icons.js";
import { digits } from "./legend.js";
import { picked } from "./overlay.js";
import { keepFresh } from "./refresh.js";
import { shown, tracedWatch, watches } from "./watches.js";

/** @import { Trace } from "../types.js" */

const MOST_ROWS = 512;
/** Each has a colour of its own. */
const MOST_LINES = 4;
/** Up to this many values, each gets a dot. */
const MOST_DOTS = 128;

/** @param {(number | string | boolean)[][]} rows */
function plot(rows) {
  const lines = rows[0].slice(0, MOST_LINES).map((_, component) => rows.map((row) => Number(row[component])));
  const finite = lines.flat().filter(Number.isFinite);
  const least = finite.reduce((a, b) => Math.min(a, b), 0);
  const most = finite.reduce((a, b) => Math.max(a, b), 0);
  /** @param {number} value */
  const height = (value) => 1 - (value - least) / (most - least || 1);

  /**
   * @param {string} kind
   * @param {string} outline
   */
  function drawn(kind, outline) {
    const { drawing, path } = pathDrawing(`0 0 ${rows.length - 1} 1`);
    drawing.setAttribute("class", kind);
    path.setAttribute("d", outline);
    return drawing;
  }

  const drawings = lines.flatMap((values, component) => {
    const points = values.map((value, step) => (Number.isFinite(value) ? `${step} ${height(value)}` : null));
    const line = points.map((point, step) => (point ? `${points[step - 1] ? "L" : "M"}${point}` : ""));
    const dots = rows.length > MOST_DOTS ? [] : points.map((point) => (point ? `M${point}h0` : ""));
    return [drawn(`line-${component}`, line.join("")), drawn(`line-${component} dots`, dots.join(""))];
  });
  return h(
    "figure",
    {
      class: "plot",
      role: "img",
      "aria-label": `${rows.length} values, from ${digits(least)} to ${digits(most)}`,
    },
    h("div", {}, h("small", {}, digits(most)), h("small", {}, digits(least))),
    h("div", {}, drawn("zero", `M0 ${height(0)}H${rows.length - 1}`), ...drawings),
  );
}

/** @param {(number | string | boolean)[][]} rows */
function table(rows) {
  const lines = rows.slice(0, MOST_ROWS).map((row, step) => {
    const cells = row.map((value, component) =>
      h("td", { class: row.length > 1 ? `line-${component}` : undefined }, digits(value, 6)),
    );
    return h("tr", {}, h("th", { scope: "row" }, String(step)), ...cells);
  });
  return h("table", { "aria-label": "Values" }, h("tbody", {}, ...lines));
}

/** @param {Trace} trace */
function summary({ pixel, count }) {
  const listed = count > MOST_ROWS ? `, the first ${MOST_ROWS} listed` : "";
  const values = count === 1 ? "1 value" : `${count} values${listed}`;
  return `Pixel ${pixel.join(", ")}: ${count === 0 ? "never reached" : values}`;
}

export function trace() {
  const [title, figure, values] = [h("h2"), h("div"), h("div", { class: "values" })];
  const element = h(
    "section",
    { class: "trace", "aria-label": "One pixel", hidden: true },
    title,
    figure,
    values,
  );
  keepFresh([picked, shown, watches], async () => {
    const [watch, [x, y]] = [tracedWatch(), picked.value ?? []];
    /** @type {Trace | undefined} */
    const found = watch && picked.value && (await get("watch", { ...watch.place, x, y }).catch(() => {}));
    const rows = found?.values.map((value) => [value].flat()) ?? [];
    element.hidden = !watch;
    element.classList.toggle("waiting", !found);
    title.textContent = found ? summary(found) : "Click the picture for every value that a pixel took.";
    figure.replaceChildren(...(rows.length > 1 ? [plot(rows)] : []));
    values.replaceChildren(table(rows));
  });
  return element;
}
