// Seeded properties of the parts that need no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Authorship } from "../../web/src/editor/authorship.js";
import { Text } from "../../web/src/editor/libraries.js";
import { changesBetween, merge } from "../../web/src/editor/merge.js";
import { likeliest } from "../../web/src/files/paths.js";
import { Scale } from "../../web/src/state/scale.js";
import { changed } from "../../web/src/state/tree.js";
import { seeded } from "./support/random.js";

const below = seeded(1);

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

/** That the text has each of the lines that `edited` wrote. */
function assertHolds(text, lines) {
  for (const line of lines.filter((each) => /\d/.test(each)))
    assert.ok(text.split("\n").includes(line), text);
}

test("a merge keeps every line that either side wrote", () => {
  for (let round = 0; round < 2000; round++) {
    const base = someLines();
    const [mine, theirs] = [edited(base, "mine"), edited(base, "theirs")];
    const kept = { mine, theirs, both: [...mine, ...theirs] };
    for (const [keep, lines] of Object.entries(kept)) {
      const { text } = merge(mine.join("\n"), base.join("\n"), theirs.join("\n"), keep);
      assertHolds(text, lines);
      if (keep === "both") assert.equal(text.match(/\d/g).length, lines.join().match(/\d/g).length, text);
    }
  }
});

test("changes to neighbouring lines merge, and those to the same line wait", () => {
  assert.deepEqual(merge("A\nb\nc", "a\nb\nc", "a\nB\nc"), {
    text: "A\nB\nc",
    base: "a\nB\nc",
    conflicts: [],
  });
  assert.deepEqual(merge("a\nb\nmine", "a\nb\nc", "top\na\nb\ntheirs"), {
    text: "top\na\nb\nmine",
    base: "top\na\nb\nc",
    conflicts: [{ from: 8, to: 13, insert: "theirs\n" }],
  });
});

test("what a stale save drops can be put back beside what it adds", () => {
  for (let round = 0; round < 2000; round++) {
    const base = someLines();
    const [mine, theirs] = [edited(base, "mine"), edited(base, "theirs")];
    const authorship = new Authorship();
    authorship.savedHere(base.join("\n"), mine.join("\n"));
    authorship.savedElsewhere(mine.join("\n"), theirs.join("\n"));
    assert.ok(authorship.hasLosses);
    assertHolds(authorship.mended(theirs.join("\n")), [...mine, ...theirs]);
  }
});

test("the changes between two texts make the one of the other", () => {
  for (let round = 0; round < 2000; round++) {
    const [before, after] = [someLines().join("\n"), someLines().join("\n")];
    assert.equal(
      changesBetween(before, after)
        .apply(Text.of(before.split("\n")))
        .toString(),
      after,
    );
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

test("a mesh's files of one name are told apart by their folders", () => {
  const paths = ["/car/body/paint.png", "/car/wheel/Paint.png", "/car/paint.png", "scene.bin"];
  const wanted = ["wheel/paint.png", "body/paint.png", "paint.png", "data/scene.bin", "body/other.png"];
  assert.deepEqual(
    wanted.map((path) => likeliest(paths, `meshes/scene/${path}`)),
    [1, 0, 2, 3, -1],
  );
});
