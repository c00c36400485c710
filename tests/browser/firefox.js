// The main path once more, in another engine.

import assert from "node:assert/strict";
import { test } from "node:test";
import { launchFirefox } from "./support/browser.js";
import { shader } from "./support/effects.js";
import { becomes, Panel } from "./support/panel.js";
import { Server } from "./support/server.js";

const SPOT = shader(
  "/// @range(0, 1) @default(0.25)\nlevel: f32,\n/// @handle(position) @default(0.5, 0.5)\ncentre: vec2f,",
  "vec3f(u.level, u.centre.x, 0.0)",
);

test("in Firefox, a slider, a handle, undo, a preset and the editor change the picture", async (t) => {
  const server = new Server({ "shaders/spot.wgsl": SPOT }, ["--size", "160x120", "--effect", "spot"]);
  t.after(() => server.dispose());
  const [browser] = await Promise.all([launchFirefox(), server.start()]);
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(server.url.href);
  const panel = new Panel(page);

  await panel.shows([0.25, 0.5, 0]);

  const slider = panel.find("slider", "level");
  await panel.drag(await panel.spot(slider, [0.25, 0.5]), await panel.spot(slider, [1.2, 0.5]));
  await panel.drag(await panel.spot(panel.picture), await panel.spot(panel.picture, [0.8, 0.5]));
  await panel.shows([1, 0.8, 0]);
  await panel.find("tab", "Presets").click();
  await panel.enter("textbox", "Preset name", "bright");
  await panel.find("button", "bright").waitFor();
  await panel.press("Undo");
  await panel.shows([1, 0.5, 0]);
  await panel.press("bright");
  await panel.shows([1, 0.8, 0]);

  await panel.find("textbox", "spot.wgsl").getByText("0.0", { exact: true }).click();
  await page.keyboard.press("End");
  for (let step = 0; step < ", 1.0);".length; step++) await page.keyboard.press("ArrowLeft");
  await page.keyboard.type(".bgr");
  await becomes(() => server.read("shaders/spot.wgsl"), SPOT.replace("0.0), 1.0", "0.0).bgr, 1.0"));
  await panel.shows([0, 0.8, 1]);
  assert.deepEqual(errors, []);
});
