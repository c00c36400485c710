// The controls that a schema gives.

import assert from "node:assert/strict";
import { execSync } from "node:child_process";
import { grey, kinds, shader } from "./support/effects.js";
import { becomes, nears, PHONE, reads, scenario } from "./support/panel.js";

scenario(
  "a slider changes the preview, and two panels and a script stay in step",
  grey,
  async (panel, server, another) => {
    const slider = panel.find("slider", "level");
    await panel.shows([0.25, 0.25, 0.25]);
    await panel.drag(await panel.spot(slider, [0.25, 0.5]), await panel.spot(slider, [1.2, 0.5]));
    await panel.shows([1, 1, 1]);

    const other = await another();
    await other.enter("spinbutton", "level", "0.3");
    await becomes(() => panel.find("spinbutton", "level").inputValue(), "0.3");
    await server.call("PUT", "params/grey/level", 0.6);
    for (const each of [panel, other]) {
      await becomes(() => each.find("slider", "level").inputValue(), "0.6");
      await each.shows([0.6, 0.6, 0.6]);
    }
  },
);

scenario("pushed values do not fight the hand", grey, async (panel, server) => {
  const [slider, field] = [panel.find("slider", "level"), panel.find("spinbutton", "level")];
  await panel.drag(await panel.spot(slider, [0.25, 0.5]), await panel.spot(slider, [1.2, 0.5]), async () => {
    await becomes(() => server.get("params/grey/level"), 1);
    await server.call("PUT", "params/grey/level", 0.1);
    await becomes(() => field.inputValue(), "0.1");
    assert.equal(await slider.inputValue(), "1");
  });
  await field.fill("0.7");
  await server.call("PUT", "params/grey/level", 0.2);
  await becomes(() => slider.inputValue(), "0.2");
  assert.equal(await field.inputValue(), "0.7");
});

scenario("each type has its control, under its parameter's name", kinds, async (panel, server) => {
  assert.equal(await panel.find("slider", "level").getAttribute("aria-description"), "How light it is.");
  await panel.find("switch", "lit").check();
  assert.equal(await panel.find("slider", "edge").count(), 0);
  await panel.find("combobox", "mode").selectOption("hard");
  await panel.enter("spinbutton", "edge", "-7.5");
  await panel.enter("spinbutton", "axis z", "2");
  await panel.find("textbox", "tint").fill("#0000ff");
  await panel.shows([0, 0, 1]);
  await panel.enter("textbox", "tint hex", "#0f0");
  await panel.choose("Choices for model", "sphere");
  await panel.find("group", "blur").getByRole("slider", { name: "rounds" }).press("ArrowRight");
  await panel.find("slider", "count").press("ArrowRight");
  await nears(() => server.get("params/kinds/count"), 130, 20);
  await panel.find("slider", "count").press("End");
  await panel.find("slider", "free").press("Home");
  const pad = panel.find("slider", "wind");
  await panel.drag(await panel.spot(pad), await panel.spot(pad, [-0.5, -0.5]));
  await becomes(() => server.get("params/kinds"), {
    tint: [0, 1, 0],
    level: 0.25,
    count: 1e6,
    free: 0,
    lit: true,
    mode: "hard",
    edge: -7.5,
    wind: [-1, 1],
    axis: [0, 1, 2],
    model: "sphere",
    blur: { rounds: 3 },
    lamps: [],
  });
});

scenario("a refused value is explained and taken back", grey, async (panel) => {
  await panel.enter("spinbutton", "level", "7");
  await reads(panel.find("status", "Messages"), /level.*\b1\b/);
  await becomes(() => panel.find("spinbutton", "level").inputValue(), "0.25");
  assert.ok(await panel.find("button", "Undo").isDisabled());
});

scenario("reset, undo and redo take whole gestures", grey, async (panel, server) => {
  const level = () => server.get("params/grey/level");
  const slider = panel.find("slider", "level");
  await panel.drag(await panel.spot(slider, [0.25, 0.5]), await panel.spot(slider, [1.2, 0.5]));
  await panel.choose("Options for level", "Reset");
  await becomes(() => slider.inputValue(), "0.25");
  for (const [keys, expected] of [
    ["Control+z", 1],
    ["Control+z", 0.25],
    ["Control+Shift+z", 1],
  ]) {
    await panel.page.keyboard.press(keys);
    await becomes(level, expected);
  }
  await panel.press("Redo");
  await becomes(level, 0.25);

  await panel.enter("spinbutton", "level", "0.5");
  await becomes(level, 0.5);
  await panel.choose("Options for all parameters", "Reset");
  await becomes(() => slider.inputValue(), "0.25");
  await panel.press("Undo");
  await becomes(level, 0.5);
});

const quoted = {
  effect: "it's $HOME é",
  files: { "shaders/it's $HOME é.wgsl": shader("level: f32,", "vec3f(u.level)") },
  flags: ["--token", "a-token-for-this-test"],
};

scenario("copy as curl gives a command that works as pasted", quoted, async (panel, server) => {
  const path = `params/${encodeURIComponent(quoted.effect)}/level`;
  await panel.enter("spinbutton", "level", "0.5");
  await becomes(() => server.get(path), 0.5);
  await panel.choose("Options for level", "Copy as curl");
  await panel.says("Copied.");
  await server.call("PUT", path, 0);
  execSync(await panel.page.evaluate(() => navigator.clipboard.readText()), {
    stdio: "pipe",
    env: { ...process.env, no_proxy: "*" },
  });
  assert.equal(await server.get(path), 0.5);
});

scenario("items are added and removed, and undo spares what others added", kinds, async (panel, server) => {
  const powers = async () => (await server.get("params/kinds/lamps")).map(({ power }) => power);
  await panel.press("Add to lamps");
  await panel.enter("spinbutton", "power", "5");
  await panel.press("Remove from lamps");
  await becomes(() => panel.find("button", "Remove from lamps").isDisabled(), true);
  await server.call("POST", "params/kinds/lamps", { power: 9 });
  await becomes(() => panel.find("spinbutton", "power").inputValue(), "9");
  for (const expected of [[5, 9], [1, 9], [9]]) {
    await panel.press("Undo");
    await becomes(powers, expected);
  }
});

scenario("a list of 4,096 shows a few rows and reaches them all", kinds, async (panel, server) => {
  await server.call(
    "PUT",
    "params/kinds/lamps",
    Array.from({ length: 4096 }, (_, power) => ({ power })),
  );
  const list = panel.find("listbox", "lamps");
  await list.press("End");
  await becomes(() => panel.find("spinbutton", "power").inputValue(), "4095");
  assert.ok((await list.getByRole("option").count()) < 10);
  await panel.find("option", "4093 4093").click();
  await panel.enter("spinbutton", "power", "7");
  await becomes(() => server.get("params/kinds/lamps/4093"), { power: 7 });
  await list.press("Delete");
  await becomes(() => server.get("params/kinds/lamps/4093"), { power: 4094 });
});

const stepped = {
  effect: "stepped",
  files: {
    "shaders/stepped.wgsl": shader(
      "/// @range(1, 10) @step(2) @default(1)\nodd: f32,\n/// @range(0, 1) @default(0.85)\ngloss: f32,",
      "vec3f(u.odd, u.gloss, 0.0)",
    ),
  },
};

scenario("arrow keys move by the step, from the range's start", stepped, async (panel, server) => {
  for (const [role, name, key, expected] of [
    ["slider", "odd", "ArrowRight", 3],
    ["slider", "odd", "ArrowUp", 5],
    ["spinbutton", "odd", "ArrowUp", 7],
    ["slider", "odd", "End", 10],
    ["slider", "odd", "ArrowLeft", 9],
    ["spinbutton", "gloss", "ArrowDown", 0.84],
    ["spinbutton", "gloss", "Shift+ArrowUp", 0.94],
  ]) {
    await panel.find(role, name).press(key);
    await becomes(() => server.get(`params/stepped/${name}`), expected);
  }
});

scenario(
  "Ctrl-Z works from a text field, and a refused value leaves redo alone",
  kinds,
  async (panel, server) => {
    const tint = () => server.get("params/kinds/tint");
    await panel.enter("textbox", "tint hex", "#00f");
    await becomes(tint, [0, 0, 1]);
    await panel.page.keyboard.press("Control+z");
    await becomes(tint, [1, 0, 0]);
    await panel.enter("spinbutton", "level", "7");
    await panel.says("got 7");
    await panel.press("Redo");
    await becomes(tint, [0, 0, 1]);
  },
);

const lit = {
  ...kinds,
  files: {
    ...kinds.files,
    "shaders/kinds/effect.toml": `defaults.lamps = [{ power = 10 }, { power = 20 }]\n${kinds.files["shaders/kinds/effect.toml"]}`,
  },
};

scenario("a default item's member is reset to what the effect gave that item", lit, async (panel, server) => {
  const resetPower = () => panel.choose("Options for power", "Reset");
  await panel.press("Remove from lamps");
  await panel.settle();
  await panel.enter("spinbutton", "power", "5");
  await resetPower();
  await panel.press("Add to lamps");
  await panel.settle();
  await panel.enter("spinbutton", "power", "6");
  await resetPower();
  await panel.settle();
  assert.deepEqual(await server.get("params/kinds/lamps"), [{ power: 20 }, { power: 1 }]);
});

scenario(
  "controls come in their author's order, and a search finds them by name or description",
  kinds,
  async (panel) => {
    const sliders = () =>
      panel.page.getByRole("slider").evaluateAll((all) => all.map(({ ariaLabel }) => ariaLabel));
    await becomes(sliders, ["level", "count", "free", "wind", "rounds"]);
    const top = async (locator) => (await locator.boundingBox()).y;
    assert.ok((await top(panel.find("group", "blur"))) < (await top(panel.find("textbox", "tint hex"))));
    await panel.press("blur");
    for (const [words, found] of [
      ["LIGHT", ["level"]],
      ["blur.rou", ["rounds"]],
      ["zebra", []],
    ]) {
      await panel.find("searchbox", "Search the parameters").fill(words);
      await becomes(sliders, found);
    }
    await panel.says("No parameter has that");
  },
);

const configured = { ...grey, files: { ...grey.files, "config.toml": "params.grey.level = 0.5" } };

scenario(
  "a name is in colour only while a reset would change its value",
  configured,
  async (panel, server) => {
    const marked = () => panel.page.locator(".modified").count();
    await becomes(() => panel.find("spinbutton", "level").inputValue(), "0.5");
    assert.equal(await marked(), 0);
    await panel.enter("spinbutton", "level", "0.25");
    await becomes(marked, 1);
    server.write("config.toml", "params.grey.level = 0.25");
    await becomes(marked, 0);
  },
);

const framed = {
  effect: "frame",
  files: {
    ...grey.files,
    "shaders/frame.wgsl": `@group(0) @binding(1) var photo: texture_2d<f32>;
      ${shader("/// @range(0, 2) @default(1)\ngain: f32,", "u.gain * textureLoad(photo, vec2u(), 0).rgb")}`,
  },
};

scenario("an effect that is shown inside another has its controls there", framed, async (panel, server) => {
  await server.call("PUT", "params/frame/photo", "effect:grey");
  await panel.find("group", "grey").getByRole("slider", { name: "level" }).press("End");
  await panel.enter("spinbutton", "gain", "0.5");
  await panel.shows([0.5, 0.5, 0.5]);
  for (const expected of [1, 0.25]) {
    await panel.press("Undo");
    await panel.shows([expected]);
  }
  await server.call("PUT", "params/frame/photo", "noise");
  await panel.find("group", "grey").waitFor({ state: "detached" });
});

scenario(
  "on a phone, each effect opens at its top, where its important controls are",
  { effect: "cut", flags: ["--paused"], device: PHONE },
  async (panel, server) => {
    const isInSight = async (part) => {
      const { y, height } = await part.boundingBox();
      const pane = await panel.find("tabpanel", "Parameters").boundingBox();
      return y >= pane.y && y + height <= pane.y + pane.height;
    };
    assert.ok(await isInSight(panel.find("slider", "fill_percent")));
    assert.ok(await isInSight(panel.find("listbox", "holes")));
    await panel.find("textbox", "cap_image").scrollIntoViewIfNeeded();
    await server.call("PUT", "active", { effect: "liquid" });
    assert.ok(await isInSight(panel.find("button", "blur")));
  },
);

const counter = `/*{ "INPUTS": [{ "NAME": "kick", "TYPE": "event" }], "PASSES": [{ "TARGET": "count", "PERSISTENT": true }] }*/
void main() { gl_FragColor = vec4(IMG_THIS_PIXEL(count).r + float(kick) / 5., 0, 0, 1); }`;

scenario(
  "each click on an ISF event's button fires it once, however quick",
  { effect: "counter", files: { "shaders/counter.fs": counter } },
  async (panel, server) => {
    await panel.find("button", "kick").click({ clickCount: 3 });
    await panel.shows([0.6, 0, 0]);
    await becomes(() => server.get("params/counter/kick"), false);
  },
);

scenario(
  "a button goes off again though the link drops during the press",
  { effect: "counter", files: { "shaders/counter.fs": counter }, device: PHONE, linked: true },
  async (panel, server) => {
    await panel.link.holding("down", async () => {
      await panel.press("kick");
      await becomes(async () => (await server.get("pixel?x=0&y=0"))[0] > 0, true);
      panel.link.close();
    });
    await becomes(() => server.get("params/counter/kick"), false);
  },
);
