// Seeded properties of the parts that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Scale } from "../../web/src/controls/scale.js";
import { changesBetween, hasConflict, merge, resolved } from "../../web/src/editor/merge.js";
import { changed } from "../../web/src/state/tree.js";

let seed = 1;

/** @param {number} limit */
function below(limit) {
  seed = (seed * 48271) % 2147483647;
  return seed % limit;
}

const someLines = () => Array.from({ length: below(12) }, () => ["", "}", "a", "b", "é😀"][below(5)]);

/**
 * @param {string[]} lines
 * @param {string} mark Begins each new line.
 */
function edited(lines, mark) {
  const result = [...lines];
  for (let edit = below(3); edit >= 0; edit--)
    result.splice(below(result.length + 1), below(2), `${mark}${edit}`);
  return result;
}

test("a merge keeps every line that either side wrote", () => {
  for (let round = 0; round < 2000; round++) {
    const base = someLines();
    const [mine, theirs] = [edited(base, "mine"), edited(base, "theirs")];
    const text = merge(mine.join("\n"), base.join("\n"), theirs.join("\n"));
    const kept = { mine, theirs, both: [...mine, ...theirs] };
    for (const [keep, lines] of Object.entries(kept)) {
      const result = resolved(text, keep);
      assert.ok(!hasConflict(result), result);
      for (const line of lines.filter((each) => /\d/.test(each)))
        assert.ok(result.split("\n").includes(line), text);
    }
  }
});

test("changes to different lines merge without markers", () => {
  assert.equal(merge("A\nb\nc", "a\nb\nc", "a\nb\nC"), "A\nb\nC");
});

test("the changes between two texts make the one of the other", () => {
  for (let round = 0; round < 2000; round++) {
    const [before, after] = [someLines().join("\n"), someLines().join("\n")];
    const changes = changesBetween(before, after).reverse();
    const result = changes.reduce(
      (text, { from, to, insert }) => text.slice(0, from) + insert + text.slice(to),
      before,
    );
    assert.equal(result, after);
  }
});

test("a changed tree shares the rest, and leaves the old one alone", () => {
  const before = { holes: [{ radius: 1 }, { radius: 2 }], blur: { spread: 1 } };
  const changes = [
    { path: "holes/0/radius", value: 5 },
    { path: "holes/2", value: { radius: 3 } },
    { path: "holes/7/radius", value: 9 },
  ];
  const after = changed(before, changes);
  assert.deepEqual(after.holes, [{ radius: 5 }, { radius: 2 }, { radius: 3 }]);
  assert.deepEqual(before.holes, [{ radius: 1 }, { radius: 2 }]);
  assert.equal(after.blur, before.blur);
  assert.equal(after.holes[1], before.holes[1]);
});

test("a slider gives only values that its schema allows", () => {
  for (let round = 0; round < 2000; round++) {
    const type = ["integer", "number"][below(2)];
    const unit = type === "integer" ? 1 : 10 ** -below(5);
    const minimum = (below(20) - 5) * unit;
    const maximum = minimum + (1 + below(10 ** (1 + below(6)))) * unit;
    const value = new Scale({ type, minimum, maximum, default: minimum + below(2) * unit }).valueAt(
      below(1001) / 1000,
    );
    assert.ok(value >= minimum && value <= maximum, `${value} in ${minimum}..${maximum}`);
    assert.ok(type === "number" || Number.isInteger(value), `${value}`);
  }
});
