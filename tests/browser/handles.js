// Moving, sizing and turning things by their handles.

import assert from "node:assert/strict";
import { GREY, shader } from "./support/effects.js";
import { becomes, nears, scenario } from "./support/panel.js";

const box = {
  effect: "liquid",
  flags: ["--paused"],
  files: {
    "config.toml": '[params.liquid]\nobstacles = [{ shape = "box", position = [2, 1.5], size = [1, 0.5] }]\n',
  },
};

scenario("an obstacle is moved, sized and turned in its own world", box, async (panel, server) => {
  const obstacle = (/** @type {string} */ member) => server.get(`params/liquid/obstacles/0/${member}`);
  const grip = (/** @type {string} */ member) => panel.spot(panel.find("button", `obstacles 0 ${member}`));
  await panel.find("button", "obstacles 0 position").click();
  const [centre, corner] = [await grip("position"), await grip("size")];
  const metre = 2 * (corner.x - centre.x);
  assert.equal(await panel.find("button", "obstacles 0 radius").count(), 0);
  await panel.drag(corner, { x: corner.x + metre / 2, y: corner.y });
  await nears(() => obstacle("size"), [2, 0.5], 0.03);
  await panel.drag(await grip("angle"), { x: centre.x - metre, y: centre.y });
  await nears(() => obstacle("angle"), 90, 1);
  await panel.drag(centre, { x: centre.x + metre, y: centre.y - metre / 2 });
  await nears(() => obstacle("position"), [3, 2], 0.03);
});

const floating = {
  effect: "flood",
  flags: ["--paused"],
  files: { "config.toml": "[params.flood]\ncount = 1000\nbodies = [{ position = [3, 2] }]\n" },
};

scenario("a body goes where its handle is dragged", floating, async (panel, server) => {
  const [width, height] = await server.get("params/flood/tank");
  await panel.drag(
    await panel.spot(panel.find("button", "bodies 0 position")),
    await panel.spot(panel.picture),
  );
  await nears(() => server.get("params/flood/bodies/0/position"), [width / 2, height / 2], 0.03);
  await server.call("POST", "clock/step", { frames: 1 });
  await nears(
    async () => (await server.get("buffers/body_states"))[0].position,
    [width / 2, height / 2],
    0.05,
  );
});

const spot = {
  effect: "spot",
  files: {
    "shaders/spot.wgsl": shader(
      "resolution: vec2f,\nmouse: vec4f,\n/// @handle(position) @default(0.5, 0.5)\ncentre: vec2f,",
      "vec3f(u.mouse.xy / u.resolution, u.centre.x)",
    ),
  },
};

scenario(
  "a user's shader gets handles from its annotations, and all other drags",
  spot,
  async (panel, server) => {
    await panel.drag(
      await panel.spot(panel.find("button", "centre")),
      await panel.spot(panel.picture, [0.25, 0.75]),
    );
    await nears(() => server.get("params/spot/centre"), [0.25, 0.75], 0.005);
    await panel.drag(await panel.spot(panel.picture), await panel.spot(panel.picture, [0.8, 0.2]), () =>
      panel.shows([0.8, 0.2, 0.25]),
    );
  },
);

const crowd = {
  effect: "crowd",
  files: {
    "shaders/crowd/main.wgsl": GREY,
    "shaders/crowd/effect.toml": `
      params.dots = { type = "list", max = 4096, item.position = { type = "vec2", handle = "position" } }
      draw = [{ shader = "main.wgsl" }]
    `,
  },
};

scenario(
  "in a long list few items have grips, and Shift-click finds any other",
  crowd,
  async (panel, server) => {
    const position = (/** @type {number} */ index) => [(index % 64) / 64, Math.floor(index / 64) / 64];
    await server.call(
      "PUT",
      "params/crowd/dots",
      Array.from({ length: 4096 }, (_, index) => ({ position: position(index) })),
    );
    await becomes(() => panel.page.getByRole("button", { name: /^dots \d+ position$/ }).count(), 32);
    const { x, y } = await panel.spot(panel.picture, position(1000));
    await panel.page.keyboard.down("Shift");
    await panel.page.mouse.click(x, y);
    await panel.find("button", "dots 1000 position").waitFor();
    await panel.find("group", "dots 1000").waitFor();
  },
);

const dial = {
  effect: "dial",
  files: {
    "shaders/dial.wgsl": shader(
      "mouse: vec4f,\n/// @handle(position) @default(1.2, 0.5)\ncentre: vec2f,\n/// @handle(angle) @range(-180, 180)\nturn: f32,",
      "vec3f(u.centre, u.turn + u.mouse.x)",
    ),
  },
};

scenario(
  "a grip stays within reach, and a lever's angle is the one on the screen",
  dial,
  async (panel, server) => {
    const [dot, lever] = [panel.find("button", "centre"), panel.find("button", "turn")];
    await dot.click();
    const [{ x, width }, edge] = [await panel.picture.boundingBox(), await panel.spot(dot)];
    assert.ok(edge.x < x + width - 8);
    await server.call("PUT", "params/dial/centre", [0.5, 0.5]);
    const centre = await panel.spot(panel.picture);
    await nears(async () => (await panel.spot(dot)).x, centre.x, 1);
    await panel.drag(await panel.spot(lever), { x: centre.x - 80, y: centre.y + 80 });
    await becomes(() => server.get("params/dial/turn"), 45);
  },
);

const falling = {
  ...floating,
  files: {
    "config.toml": '[params.flood]\ncount = 1000\nbodies = [{ shape = "box", position = [2.3, 2] }]\n',
  },
};

scenario(
  "a body's handle is where the body is now, and turning it leaves it there",
  falling,
  async (panel, server) => {
    const dot = panel.find("button", "bodies 0 position");
    const start = await panel.spot(dot);
    await server.call("POST", "clock/step", { frames: 20 });
    const [{ position }] = await server.get("buffers/body_states");
    const metre = (await panel.picture.boundingBox()).width / 4.8;
    assert.ok(position[1] < 1.6);
    await nears(async () => (await panel.spot(dot)).y, start.y + (2 - position[1]) * metre, 0.1 * metre);
    await dot.click();
    const centre = await panel.spot(dot);
    await panel.drag(await panel.spot(panel.find("button", "bodies 0 angle")), {
      ...centre,
      x: centre.x - 60,
    });
    await nears(() => server.get("params/flood/bodies/0/angle"), 90, 1);
    await nears(() => server.get("params/flood/bodies/0/position"), position, 0.1);
  },
);

const spout = {
  ...box,
  files: {
    "config.toml":
      "[params.liquid]\ncount = 100\nspout = { position = [8, 6], velocity = [0, -6], width = 2 }\n",
  },
};

scenario("the spout is widened and turned", spout, async (panel, server) => {
  const grip = (/** @type {string} */ member) => panel.spot(panel.find("button", `spout ${member}`));
  await panel.find("button", "spout position").click();
  const [centre, edge, tip] = [await grip("position"), await grip("width"), await grip("velocity")];
  await panel.drag(edge, { ...edge, x: centre.x + 1.5 * (edge.x - centre.x) });
  await nears(() => server.get("params/liquid/spout/width"), 3, 0.05);
  await panel.drag(tip, { x: centre.x + (tip.y - centre.y) / 2, y: centre.y });
  await nears(() => server.get("params/liquid/spout/velocity"), [3, 0], 0.1);
});
