// All of the panel's tests, in one process so that they share one browser.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { after } from "node:test";
import "./support/arrays.js";
import { closeBrowser } from "./support/panel.js";
import "./logic.js";
import "./values.js";
import "./controls.js";
import "./session.js";
import "./editor.js";
import "./merging.js";
import "./files.js";
import "./picture.js";
import "./placing.js";
import "./handles.js";
import "./passes.js";
import "./touch.js";
import "./together.js";
import "./live.js";
import "./watch.js";
import "./carried.js";
import "./export.js";
import "./access.js";
import "./visitors.js";
import "./view.js";
import "./firefox.js";

// They are listed by hand, since `after` never runs once an `import()` has been awaited.
const listed = readFileSync(new URL(import.meta.url), "utf8");
for (const name of readdirSync(new URL(".", import.meta.url)))
  assert.ok(["main.js", "support"].includes(name) || listed.includes(`"./${name}"`), `import ${name} here`);

after(closeBrowser);
