// The preview, and the pointer and keys that the effect itself gets.

import assert from "node:assert/strict";
import { grey, shader, sphere } from "./support/effects.js";
import { eventually, scenario } from "./support/panel.js";

scenario("a drag orbits and the wheel zooms, and neither drills", sphere, async (panel, server) => {
  const camera = () => server.get("params/cut/camera");
  const reach = ({ position, target }) => Math.hypot(...position.map((part, axis) => part - target[axis]));
  const before = await camera();
  await panel.drag(await panel.spot(panel.picture), await panel.spot(panel.picture, [0.7, 0.5]));
  await eventually(async () => assert.notDeepEqual((await camera()).position, before.position));
  await panel.page.mouse.wheel(0, -300);
  await eventually(async () => assert.ok(reach(await camera()) < 0.9 * reach(before)));
  assert.deepEqual(await server.get("params/cut/holes"), []);
});

const weightless = {
  effect: "liquid",
  files: {
    "config.toml":
      "[params.liquid]\ncount = 200\ngravity = [0, 0]\nobstacles = []\nstir.radius = 4\nspout.width = 0\n",
  },
};

scenario("a drag stirs the liquid", weightless, async (panel, server) => {
  const rise = async () =>
    Math.max(...(await server.get("buffers/balls")).map(({ velocity }) => velocity[1]));

  assert.ok((await rise()) < 1);
  const [low, high] = [
    await panel.spot(panel.picture, [0.3, 0.95]),
    await panel.spot(panel.picture, [0.3, 0.6]),
  ];
  await eventually(async () => {
    await panel.drag(low, high);
    assert.ok((await rise()) > 2);
  });
});

scenario("a stalled viewer skips frames and holds nobody up", grey, async (panel, server, another) => {
  const slow = await another();
  await slow.page.evaluate(() => {
    const decode = window.createImageBitmap;
    const resumed = new Promise((resolve) => Object.assign(window, { resume: resolve, decoded: 0 }));
    window.createImageBitmap = async (...given) => {
      await resumed;
      window.decoded++;
      return decode(...given);
    };
  });
  for (const level of [0.4, 0.5, 0.6, 0.7, 0.8, 0.9]) {
    await server.call("PUT", "params/grey/level", level);
    await panel.shows([level]);
  }
  await slow.page.evaluate(() => window.resume());
  await slow.shows([0.9]);
  assert.ok((await slow.page.evaluate(() => window.decoded)) <= 3);
});

const lens = {
  effect: "lens",
  files: {
    "shaders/lens.wgsl": shader("resolution: vec2f,\nmouse: vec4f,", "vec3f((u.mouse.x - 80.0) / 0.5)"),
  },
};

scenario("a drag's first pixels count", lens, async (panel) => {
  const centre = await panel.spot(panel.picture);
  await panel.drag(centre, { ...centre, x: centre.x + 3 }, () => panel.shows([1], 0.1));
});

const keys = {
  effect: "keys",
  files: {
    "shaders/keys.glsl": `/// @default(keyboard)
      uniform sampler2D keys;
      void mainImage(out vec4 c, vec2 p) { c = texelFetch(keys, ivec2(32, 0), 0); }`,
  },
};

scenario("a shader that reads the keyboard has the picture's keys", keys, async (panel, server) => {
  await panel.shows([0], 0.1);
  await panel.picture.click();
  await panel.page.keyboard.down("Space");
  await panel.shows([1], 0.1);
  assert.equal((await server.get("clock")).paused, false);
  await panel.picture.blur();
  await panel.shows([0], 0.1);
  await panel.page.keyboard.up("Space");
});
