// A list: only the rows in sight exist, and only the chosen item has controls.

import { add, remove, selection } from "../state/edits.js";
import { keysOf } from "../state/params.js";
import { clamp } from "../state/scale.js";
import { applies, isResizable, itemOf, join, members } from "../state/tree.js";
import { h, iconButton } from "../ui/dom.js";
import { named } from "./field.js";
import { grid, section } from "./group.js";

/** @import { Parameter, Schema, Value } from "../types.js" */
/** @import { Control } from "./field.js" */
/** @import { Build } from "./group.js" */

const ROW_HEIGHT = 30;
const ROWS_SHOWN = 5;

/**
 * @param {Value} value
 * @param {Schema} schema
 * @returns {string}
 */
function summary(value, schema) {
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (Array.isArray(value))
    return `(${value
      .slice(0, 4)
      .map((part) => summary(part, itemOf(schema)))
      .join(", ")})`;
  if (typeof value !== "object") return String(value);
  const telling = members(schema)
    .filter(([, member]) => applies(member, value))
    .slice(0, 3);
  return telling.map(([name, member]) => summary(value[name], member)).join("  ");
}

/**
 * @param {Parameter} parameter
 * @param {Build} build
 * @returns {Control}
 */
export function list(parameter, build) {
  const { name, path, schema } = parameter;
  const item = itemOf(schema);
  /** @type {Value[]} */
  let items = [];
  let chosen = -1;
  /** The chosen item's, which `detail` is the controls of. */
  let chosenKey = "";
  /** @type {string[]} */
  let words = [];
  /** @type {Control | undefined} */
  let detail;

  const isFixed = !isResizable(schema);
  const keys = () => (isFixed ? items.map((_, index) => String(index)) : keysOf(path));

  const sheet = h("div");
  const rows = h(
    "div",
    { class: "rows", role: "listbox", tabindex: 0, ...named(parameter), onscroll: drawRows },
    sheet,
  );
  rows.style.setProperty("--row-height", `${ROW_HEIGHT}px`);
  rows.style.maxHeight = `${ROW_HEIGHT * ROWS_SHOWN}px`;
  const slot = h("div", { class: "item", role: "group" });
  const count = h("span", { class: "count" });
  const plus = iconButton(`Add to ${name}`, "plus", () => add(path, item.default));
  const minus = iconButton(`Remove from ${name}`, "minus", () => remove(join(path, chosenKey)));
  const body = h("div", { class: "list" }, rows, slot);
  const { element, unfold } = section(parameter, body, count, !isFixed && plus, !isFixed && minus);

  function drawRows() {
    const first = Math.floor(rows.scrollTop / ROW_HEIGHT);
    const visible = items.slice(first, first + ROWS_SHOWN + 2);
    // Rows are reused, so that one is not replaced between a press and its click.
    while (sheet.children.length > visible.length) sheet.lastChild?.remove();
    for (const [offset, value] of visible.entries()) {
      const index = first + offset;
      const row =
        sheet.children[offset] ?? sheet.appendChild(h("div", { role: "option" }, h("b"), " ", h("span")));
      row.id = `item/${join(path, index)}`;
      row.setAttribute("aria-selected", String(index === chosen));
      row.setAttribute("aria-posinset", String(index + 1));
      row.setAttribute("aria-setsize", String(items.length));
      row.children[0].textContent = String(index);
      row.children[1].textContent = summary(value, item);
    }
    sheet.style.paddingTop = `${first * ROW_HEIGHT}px`;
    sheet.style.height = `${items.length * ROW_HEIGHT}px`;
  }

  /** @param {number} index */
  const keyNear = (index) => keys()[clamp(index, 0, items.length - 1)] ?? "";

  /** @param {string} wanted If that item is gone, the one that has taken its place is chosen. */
  function choose(wanted) {
    const key = keys().includes(wanted) ? wanted : keyNear(chosen);
    const index = keys().indexOf(key);
    const inner = { name: `${name} ${index}`, path: join(path, key), schema: item };
    const isGroup = item["x-control"] === "group";
    // A lone control is named after its place, but is not taken from under the user's hands for that.
    const isMisnamed = !isGroup && slot.ariaLabel !== inner.name && !slot.matches(":focus-within");
    if (key !== chosenKey || isMisnamed) {
      detail = key ? (isGroup ? grid : build)(inner, build) : undefined;
      detail?.search?.(words);
      slot.replaceChildren(detail?.element ?? "");
    }
    if (key !== chosenKey || isMisnamed || isGroup) slot.ariaLabel = inner.name;
    [chosen, chosenKey] = [index, key];
    rows.setAttribute("aria-activedescendant", `item/${join(path, index)}`);
    detail?.show(items[chosen]);
    drawRows();
  }

  /** @param {number} index */
  const select = (index) => {
    selection.set(join(path, keyNear(index)));
    choose(keyNear(index));
  };
  rows.addEventListener("click", ({ clientY }) =>
    select(Math.floor((clientY - sheet.getBoundingClientRect().top) / ROW_HEIGHT)),
  );
  rows.addEventListener("keydown", (event) => {
    const moves = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: ROWS_SHOWN,
      PageUp: -ROWS_SHOWN,
      End: Infinity,
      Home: -Infinity,
    };
    const by = moves[/** @type {keyof typeof moves} */ (event.key)];
    if (by) select(chosen + by);
    else if (event.key === "Delete" && !isFixed) minus.click();
    else return;
    event.preventDefault();
  });

  return {
    element,
    show(value) {
      items = value;
      count.textContent = items.length.toLocaleString("en");
      plus.disabled = items.length >= (schema.maxItems ?? Infinity);
      minus.disabled = items.length <= (schema.minItems ?? 0);
      body.classList.toggle("empty", items.length === 0);
      choose(chosenKey);
    },
    search(given) {
      words = given;
      detail?.search?.(words);
    },
    reveal([key, ...rest]) {
      unfold(true);
      choose(key);
      const top = chosen * ROW_HEIGHT;
      rows.scrollTop = clamp(rows.scrollTop, top - (ROWS_SHOWN - 1) * ROW_HEIGHT, top);
      drawRows();
      element.scrollIntoView({ block: "nearest" });
      detail?.reveal(rest);
    },
  };
}
