// The pass inspector.

import assert from "node:assert/strict";
import { shader } from "./support/effects.js";
import { becomes, eventually, reads, scenario } from "./support/panel.js";

const layers = {
  effect: "layers",
  files: {
    "shaders/layers/add.wgsl": shader("i: f32,", "vec3f(0.25, 3.0 * u.i, 0.0)"),
    "shaders/layers/show.wgsl": `@group(0) @binding(0) var sum: texture_2d<f32>;
      @fragment fn main() -> @location(0) vec4f { return vec4f(0.0, 0.0, textureLoad(sum, vec2u(), 0).r, 1.0); }`,
    "shaders/layers/effect.toml": `
      targets.sum = { size = [40, 30] }
      draw = [{ shader = "add.wgsl", name = "add", target = "sum", blend = "add", repeat = 3 }, { shader = "show.wgsl", name = "show" }]
    `,
  },
};

scenario(
  "the inspector steps through each run of a pass, with times and raw values",
  layers,
  async (panel) => {
    const probe = panel.find("status", "Value under the pointer");

    await panel.find("tab", "Passes").click();
    assert.match(await panel.find("button", "add 2").innerText(), /\d ms/);
    await panel.press("Next pass");
    await panel.shows([0.25, 0, 0], 0.01);
    await panel.press("Next pass");
    await panel.shows([0.5, 1, 0], 0.01);
    const { x, y } = await panel.spot(panel.picture, [0.26, 0.11]);
    await panel.page.mouse.move(x, y);
    await reads(probe, /^10, 3\s+R 0.5\s+G 3\s+B 0/);
    await panel.press("sum");
    await reads(probe, /R 0.75\s+G 9\s+B 0/);
    await panel.press("Channel R alone");
    await panel.shows([0.75, 0.75, 0.75], 0.01);
    await panel.press("Back to the picture");
    await panel.shows([0, 0, 0.75]);
  },
);

const repeated = {
  effect: "layers",
  flags: ["--paused"],
  files: {
    ...layers.files,
    "shaders/layers/effect.toml": `params.rounds = { type = "integer", range = [0, 8], default = 3 }
      ${layers.files["shaders/layers/effect.toml"].replace("repeat = 3", 'repeat = "rounds"')}`,
  },
};

scenario(
  "an inspected pass is kept by its name, and is what a screenshot takes",
  repeated,
  async (panel, server) => {
    await panel.find("tab", "Passes").click();
    await panel.press("show");
    await server.call("PUT", "params/layers/rounds", 4);
    await panel.shows([0, 0, 1], 0.01);
    await panel.says("picture after show");
    await panel.press("add 2");
    const [, png] = await panel.download("Screenshot");
    assert.equal(png.readUInt32BE(16), 40, "the target's width");
    await panel.find("tab", "Parameters").click();
    await panel.enter("spinbutton", "rounds", "2");
    await panel.says("The frame no longer has add 2.");
    await panel.shows([0, 0, 0.5]);
  },
);

scenario("a pass that cannot be fetched says so, and nothing stands in for it", repeated, async (panel) => {
  await panel.find("tab", "Passes").click();
  await panel.page.route(/frame\.png/, (route) => route.abort());
  await panel.press("add 1");
  await panel.says(/Cannot show .* after add 1: The server does not answer/);
  await becomes(() => panel.colour(), [0, 0, 0]);
  await panel.page.unroute(/frame\.png/);
  await panel.press("show");
  await panel.says(/^picture after show$/);
  await panel.shows([0, 0, 0.75]);
});

scenario(
  "an inspected pass of a still picture is not drawn again and again",
  repeated,
  async (panel, server) => {
    await panel.find("tab", "Passes").click();
    await panel.press("add 1");
    await panel.shows([0.5, 1, 0], 0.01);
    const captures = [];
    panel.page.on(
      "request",
      (request) => /frame\.png|passes|pixel/.test(request.url()) && captures.push(request.url()),
    );
    // Longer than the rest between two timings.
    await eventually(async () => {
      const before = [captures.length, (await server.get("status")).drawn];
      await panel.page.waitForTimeout(1500);
      assert.deepEqual([captures.length, (await server.get("status")).drawn], before);
    });
  },
);
