// All of the panel's tests, in one process so that they share one browser.

import { after } from "node:test";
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

after(closeBrowser);
