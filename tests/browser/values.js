// Seeded properties of how the panel follows list items and takes changes back.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Items } from "../../web/src/state/items.js";
import { rebase } from "../../web/src/state/rebase.js";
import { Scale } from "../../web/src/state/scale.js";
import { seeded } from "./support/random.js";

const below = seeded(7);
let lastName = 0;

const NUMBER = { "x-control": "number" };
const LIST = {
  "x-control": "list",
  minItems: 0,
  maxItems: 99,
  items: { properties: { name: NUMBER, size: NUMBER } },
};
const newItem = () => ({ name: ++lastName, size: 0 });
const someItems = () => Array.from({ length: below(6) }, newItem);

/** A list with one item added, removed or changed. */
function edited(items) {
  const index = below(items.length + 1);
  if (index === items.length || below(3) === 0) return items.toSpliced(index, 0, newItem());
  return items.toSpliced(index, 1, ...(below(2) ? [] : [{ ...items[index], size: ++lastName }]));
}

test("a key stays with its item through any edits", () => {
  for (let round = 0; round < 300; round++) {
    const [followed, keys] = [new Items(), new Map()];
    for (let items = someItems(), edit = 0; edit < 20; items = edited(items), edit++) {
      followed.follow(items, []);
      for (const [index, { name }] of items.entries()) {
        assert.equal(followed.keys[index], keys.get(name) ?? followed.keys[index]);
        keys.set(name, followed.keys[index]);
      }
    }
    assert.equal(new Set(keys.values()).size, keys.size, "no key serves two items");
  }
});

test("taking a change back keeps what another did after it", () => {
  for (let round = 0; round < 3000; round++) {
    const before = someItems();
    const after = edited(before);
    const now = edited(after);
    const result = rebase(LIST, { from: after, to: before, now }, () => {});
    const has = (items, item) => items.some(({ name, size }) => name === item.name && size === item.size);
    const hasName = (items, item) => items.some(({ name }) => name === item.name);
    const story = JSON.stringify({ before, after, now, result });
    assert.equal(new Set(result.map(({ name }) => name)).size, result.length, story);
    for (const item of now) if (!has(after, item)) assert.ok(has(result, item), story);
    for (const item of after) if (!hasName(now, item)) assert.ok(!hasName(result, item), story);
    for (const item of after) if (has(now, item) && !has(before, item)) assert.ok(!has(result, item), story);
    for (const item of before) if (!hasName(after, item)) assert.ok(has(result, item), story);
    assert.deepEqual(rebase(LIST, { from: after, to: before, now: after }, assert.fail), before);
  }
});

test("an arrow key always moves a value, and within its range", () => {
  for (let round = 0; round < 3000; round++) {
    const type = ["integer", "number"][below(2)];
    const unit = type === "integer" ? 1 : 10 ** -below(5);
    const tidy = (units) => Number((units * unit).toPrecision(12));
    const [least, span] = [below(20) - 5, 2 + below(10 ** (1 + below(6)))];
    const [minimum, maximum] = [tidy(least), tidy(least + span)];
    const step = below(2) ? { "x-step": tidy(1 + below(3)) } : {};
    const scale = new Scale({ type, minimum, maximum, default: tidy(least + 1), ...step });
    const value = tidy(least + 1 + below(span - 1));
    const [down, up] = [scale.nudged(value, -1), scale.nudged(value, 1)];
    const story = `${down} < ${value} < ${up} in ${minimum}..${maximum}`;
    assert.ok(minimum <= down && down < value && value < up && up <= maximum, story);
    assert.ok(type === "number" || (Number.isInteger(down) && Number.isInteger(up)), story);
  }
});
