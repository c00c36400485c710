// Handling things on the picture, and the pass inspector.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { GREY, grey, shader } from "./support/effects.js";
import { becomes, eventually, nears, scenario } from "./support/panel.js";

const sphere = {
  effect: "cut",
  files: { "config.toml": '[params.cut]\nmesh = "sphere"\nfill_percent = 100\nholes = []\n' },
};

scenario(
  "a click drills a hole on the surface, which can be dragged, resized and removed",
  sphere,
  async (panel, server) => {
    const holes = () => server.get("params/cut/holes");
    const aim = await panel.spot(panel.picture, [0.56, 0.42]);
    const corner = await panel.spot(panel.picture, [0.02, 0.02]);
    await panel.page.mouse.click(corner.x, corner.y);
    await panel.page.mouse.click(aim.x, aim.y);
    const grip = panel.find("button", "holes 0 position");
    const gripAt = async () => Object.values(await panel.spot(grip));
    await nears(gripAt, [aim.x, aim.y], 2);
    const [hole, ...others] = await holes();
    assert.deepEqual(others, [], "the background takes no hole");
    await nears(async () => Math.hypot(...hole.position), 1, 0.02);

    const to = { x: aim.x - 60, y: aim.y + 30 };
    await panel.drag(aim, to);
    await nears(gripAt, [to.x, to.y], 2);
    await eventually(async () => assert.notDeepEqual((await holes())[0].position, hole.position));

    const rim = await panel.spot(panel.find("button", "holes 0 radius"));
    await panel.drag(rim, { ...rim, x: 2 * rim.x - to.x });
    await nears(async () => (await holes())[0].radius / hole.radius, 2, 0.1);

    await grip.press("Delete");
    await becomes(holes, []);
  },
);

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
      nears(() => panel.colour(), [0.8, 0.2, 0.25], 0.03),
    );
  },
);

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
    const reads = (/** @type {RegExp} */ values) =>
      eventually(async () => assert.match(await probe.textContent(), values));
    await panel.find("tab", "Passes").click();
    assert.match(await panel.find("button", "add 2").innerText(), /\d ms/);
    await panel.press("Next pass");
    await nears(() => panel.colour(), [0.25, 0, 0], 0.01);
    await panel.press("Next pass");
    await nears(() => panel.colour(), [0.5, 1, 0], 0.01);
    const { x, y } = await panel.spot(panel.picture, [0.26, 0.11]);
    await panel.page.mouse.move(x, y);
    await reads(/^10, 3 R 0.5 G 3 B 0/);
    await panel.press("sum");
    await reads(/R 0.75 G 9 B 0/);
    await panel.press("Channel R alone");
    await nears(() => panel.colour(), [0.75, 0.75, 0.75], 0.01);
    await panel.press("Back to the picture");
    await nears(() => panel.colour(), [0, 0, 0.75], 0.02);
  },
);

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
    await nears(() => panel.colour(), [level], 0.02);
  }
  await slow.page.evaluate(() => window.resume());
  await nears(() => slow.colour(), [0.9], 0.02);
  assert.ok((await slow.page.evaluate(() => window.decoded)) <= 3);
});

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

scenario(
  "a double click drills once, Delete takes it out, and reading a pixel drills nothing",
  sphere,
  async (panel, server) => {
    const holes = async () => (await server.get("params/cut/holes")).length;
    await panel.picture.dblclick();
    await panel.find("button", "holes 0 position").waitFor();
    await panel.settle();
    assert.equal(await holes(), 1);
    await panel.page.keyboard.press("Delete");
    await becomes(holes, 0);

    const probed = () => panel.page.waitForResponse(/pixel\?x=0\.4/);
    await panel.press("Handles");
    await panel.picture.click();
    await panel.press("Handles");
    await panel.find("tab", "Passes").click();
    const { x, y } = await panel.spot(panel.picture, [0.45, 0.5]);
    await Promise.all([probed(), panel.page.mouse.click(x, y)]);
    await panel.settle();
    assert.equal(await holes(), 0);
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
    await nears(() => panel.colour(), [0, 0, 1], 0.01);
    await panel.says("picture after show");
    await panel.press("add 2");
    const [download] = await Promise.all([panel.page.waitForEvent("download"), panel.press("Screenshot")]);
    assert.equal(readFileSync(await download.path()).readUInt32BE(16), 40, "the target's width");
    await panel.find("tab", "Parameters").click();
    await panel.enter("spinbutton", "rounds", "2");
    await panel.says("The frame no longer has add 2.");
    await nears(() => panel.colour(), [0, 0, 0.5], 0.02);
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
  await nears(() => panel.colour(), [0, 0, 0.75], 0.02);
});

const globe = {
  effect: "cut",
  files: {
    "config.toml": `[params.cut]
      mesh = "sphere"
      camera.position = [0, 0, 4]
      holes = [{ position = [-0.8, 0, 0.6], radius = 0.15 }, { position = [0.3, 0.3, -0.9], radius = 0.1 }]`,
  },
};

scenario(
  "a dragged hole follows the surface, and one on the far side has no dot",
  globe,
  async (panel, server) => {
    const dots = () => panel.page.getByRole("button", { name: /^holes \d position$/ }).count();
    const position = () => server.get("params/cut/holes/0/position");
    await becomes(dots, 1);
    const from = await panel.spot(panel.find("button", "holes 0 position"));
    for (const to of [
      { ...from, x: from.x + 12 },
      await panel.spot(panel.picture),
      await panel.spot(panel.picture, [0.62, 0.65]),
    ]) {
      const before = await position();
      await panel.drag(await panel.spot(panel.find("button", "holes 0 position")), to);
      await eventually(async () => assert.notDeepEqual(await position(), before));
      await panel.settle();
      await nears(async () => Math.hypot(...(await position())), 1, 0.03);
      await nears(
        async () => Object.values(await panel.spot(panel.find("button", "holes 0 position"))),
        [to.x, to.y],
        2,
      );
    }
    await server.call("PUT", "params/cut/camera/position", [0, 0, -4]);
    await panel.find("button", "holes 1 position").waitFor();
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

scenario(
  "an inspected pass of a still picture is not drawn again and again",
  repeated,
  async (panel, server) => {
    await panel.find("tab", "Passes").click();
    await panel.press("add 1");
    await nears(() => panel.colour(), [0.5, 1, 0], 0.01);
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

const lens = {
  effect: "lens",
  files: {
    "shaders/lens.wgsl": shader("resolution: vec2f,\nmouse: vec4f,", "vec3f((u.mouse.x - 80.0) / 0.5)"),
  },
};

scenario("a drag's first pixels count", lens, async (panel) => {
  const centre = await panel.spot(panel.picture);
  await panel.drag(centre, { ...centre, x: centre.x + 3 }, () => nears(() => panel.colour(), [1], 0.1));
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
  await nears(() => panel.colour(), [0], 0.1);
  await panel.picture.click();
  await panel.page.keyboard.down("Space");
  await nears(() => panel.colour(), [1], 0.1);
  assert.equal((await server.get("clock")).paused, false);
  await panel.picture.blur();
  await nears(() => panel.colour(), [0], 0.1);
  await panel.page.keyboard.up("Space");
});
