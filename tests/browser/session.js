// Effects, the clock, presets, diagnostics and the line to the server.

import assert from "node:assert/strict";
import { GREY, grey, shader } from "./support/effects.js";
import { becomes, eventually, nears, scenario } from "./support/panel.js";

scenario("the picker switches effects, and follows a script", grey, async (panel, server) => {
  server.write("shaders/red.wgsl", shader("heat: f32,", "vec3f(u.heat, 0.0, 0.0)"));
  await panel.find("combobox", "Effect").selectOption("red");
  await panel.shows([1, 0, 0]);
  await panel.find("slider", "heat").waitFor();
  await panel.find("textbox", "red.wgsl").waitFor();
  await server.call("PUT", "active", { effect: "grey" });
  await panel.find("slider", "level").waitFor();
  assert.equal(await panel.find("combobox", "Effect").inputValue(), "grey");
});

scenario("a new effect starts in either language, and overwrites nothing", grey, async (panel, server) => {
  await panel.press("New effect");
  await panel.enter("textbox", "Name", "grey");
  await panel.says("There is already an effect grey.");
  await panel.press("Cancel");
  assert.equal(server.read("shaders/grey.wgsl"), GREY);
  for (const ending of ["wgsl", "glsl"]) {
    const name = `mön ${ending}`;
    await panel.press("New effect");
    await panel.find("combobox", "Kind").selectOption(ending.toUpperCase());
    await panel.enter("textbox", "Name", name);
    await panel.find("textbox", `${name}.${ending}`).waitFor();
    await panel.find("slider", "rings").waitFor();
    assert.deepEqual(await server.get("diagnostics"), []);
    assert.equal((await server.get("status")).effect, name);
  }
});

scenario("a new effect can start with two passes", grey, async (panel, server) => {
  await panel.press("New effect");
  await panel.find("combobox", "Kind").selectOption("WGSL, two passes");
  await panel.enter("textbox", "Name", "comet");
  await panel.find("slider", "keep").waitFor();
  assert.deepEqual(await server.get("diagnostics"), []);
  assert.deepEqual((await server.get("passes")).length, 1);
  assert.match(server.read("shaders/comet/effect.toml"), /fade\.wgsl/);
});

scenario(
  "choosing an effect that never ran says so, and keeps the active one",
  grey,
  async (panel, server) => {
    server.write("shaders/broken.wgsl", "fn");
    await panel.find("combobox", "Effect").selectOption("broken");
    await panel.says("broken has a mistake to mend before it can run.");
    assert.equal(await panel.find("combobox", "Effect").inputValue(), "grey");
  },
);

scenario(
  "the clock pauses, steps, speeds up and resets, and a screenshot downloads",
  grey,
  async (panel, server) => {
    await panel.press("Pause");
    await panel.find("button", "Play").waitFor();
    await panel.press("Reset the clock");
    await becomes(async () => (await server.get("clock")).time, 0);
    await panel.press("Step one frame");
    await becomes(() => panel.find("timer", "Time").innerText(), "0.02 s");
    await panel.find("combobox", "Speed").selectOption("2");
    await panel.press("Play");
    await eventually(async () => {
      const { paused, speed } = await server.get("clock");
      assert.deepEqual({ paused, speed }, { paused: false, speed: 2 });
    });
    const [name, png] = await panel.download("Screenshot");
    assert.match(name, /^grey-.*\.png$/);
    assert.equal(png.readUInt32BE(16), 160, "the PNG's width");
  },
);

scenario("presets are saved, applied, faded to, undone and deleted", grey, async (panel, server) => {
  const level = () => server.get("params/grey/level");
  await server.call("PATCH", "clock", { paused: true });
  await server.call("PUT", "params/grey/level", 1);
  await panel.find("tab", "Presets").click();
  await panel.enter("textbox", "Preset name", "high noon");
  await panel.find("button", "high noon").waitFor();
  await server.call("PUT", "params/grey/level", 0);
  await panel.shows([0, 0, 0]);
  await panel.press("high noon");
  await becomes(level, 1);
  await panel.press("Undo");
  await becomes(level, 0);

  await panel.find("combobox", "Fade").selectOption("1");
  await Promise.all([panel.page.waitForResponse(/apply/), panel.press("high noon")]);
  await server.call("POST", "clock/step", { frames: 30 });
  await nears(level, 0.5, 0.05);
  await panel.enter("textbox", "Preset name", "on the way");
  await becomes(() => JSON.parse(server.read("presets/grey/on the way.json")).values.level, 1);

  await panel.press("Delete high noon");
  await panel.press("Delete");
  await becomes(async () => (await server.get("presets/grey")).includes("high noon"), false);
  await panel.find("button", "high noon").waitFor({ state: "detached" });
});

scenario("it shows when the server is gone, and catches up when it is back", grey, async (panel, server) => {
  const code = panel.find("textbox", "grey.wgsl");
  await code.waitFor();
  await server.stop();
  await panel.says("The server is gone");
  await code.press("Control+End");
  await panel.page.keyboard.type("// offline");
  await panel.says("Not saved");
  const brighter = GREY.replace("0.25", "0.75");
  server.write("shaders/grey.wgsl", brighter);
  await server.start();
  await becomes(() => panel.find("spinbutton", "level").inputValue(), "0.75");
  await panel.shows([0.75, 0.75, 0.75]);
  await becomes(() => server.read("shaders/grey.wgsl"), `${brighter}// offline`);
  await becomes(() => panel.page.getByText(/The server is gone|Not saved/).allInnerTexts(), []);
});

const MARKUP = "<img src=x onerror=alert(1)>";
const markedUp = {
  effect: MARKUP,
  files: { [`shaders/${MARKUP}.wgsl`]: shader(`/// ${MARKUP}\nlevel: f32,`, "vec3f(u.level)") },
};

scenario("text from shaders and file names stays text", markedUp, async (panel, server) => {
  await panel.find("tab", `${MARKUP}.wgsl`).waitFor();
  await panel.press("Options for level");
  assert.ok((await panel.page.getByRole("menu").innerText()).includes(MARKUP));
  server.write(`shaders/${MARKUP}.wgsl`, MARKUP);
  await panel.find("button", `shaders/${MARKUP}.wgsl:1:1`).waitFor();
  assert.equal(await panel.page.locator("img[src=x]").count(), 0);
});

const paused = {
  effect: "grey",
  flags: ["--paused"],
  files: { ...grey.files, "shaders/a_red.wgsl": shader("heat: f32,", "vec3f(u.heat, 0.0, 0.0)") },
};

scenario("the picker shows pictures, and fades to the one that is chosen", paused, async (panel, server) => {
  await panel.find("combobox", "Effect").click();
  await nears(
    () => panel.colour([0.5, 0.5], panel.find("button", "a_red").locator("canvas")),
    [1, 0, 0],
    0.03,
  );
  await panel.find("combobox", "Fade").selectOption("1");
  await panel.press("a_red");
  await panel.says("The fade waits while the clock is paused.");
  await server.call("POST", "clock/step", { frames: 30 });
  await eventually(async () => {
    const [red, green] = await panel.colour();
    assert.ok(red > 0.5 && red < 0.9 && green > 0.05 && green < 0.22, `${red}, ${green}`);
  });
  await server.call("POST", "clock/step", { frames: 30 });
  await becomes(() => panel.page.getByRole("alert").count(), 0);
});

scenario("the record button writes a take", grey, async (panel, server) => {
  const button = panel.find("button", "Record");
  await button.click();
  await becomes(() => button.getAttribute("aria-pressed"), "true");
  const { recording } = await server.get("status");
  await panel.enter("spinbutton", "level", "0.625");
  await panel.settle();
  await button.click();
  await panel.says(`s to ${recording}`);
  await becomes(() => button.getAttribute("aria-pressed"), "false");
  assert.match(server.read(recording), /0\.625/);
});

scenario(
  "a preset written by hand appears, and what presets replace can be brought back",
  paused,
  async (panel, server) => {
    const level = () => server.get("params/grey/level");
    await panel.enter("spinbutton", "level", "0.5");
    await panel.find("tab", "Presets").click();
    for (const [name, level] of Object.entries({ dark: 0, light: 1 })) {
      server.write(`presets/grey/${name}.json`, JSON.stringify({ format: 1, values: { level } }));
    }
    await panel.find("combobox", "Fade").selectOption("1");
    await panel.press("light");
    await panel.says("The fade waits while the clock is paused.");
    await server.call("POST", "clock/step", { frames: 30 });
    await panel.press("dark");
    await panel.press("Undo");
    await becomes(level, 1);

    await panel.find("combobox", "Fade").selectOption("0");
    await panel.page.getByText("Replaced values").click();
    await panel.page.getByRole("button", { name: /level 0\.5$/ }).click();
    await becomes(level, 0.5);
  },
);

scenario(
  "only the project's own presets can be deleted",
  { effect: "liquid", flags: ["--paused"] },
  async (panel, server) => {
    await server.call("PUT", "presets/liquid/ink");
    await panel.find("tab", "Presets").click();
    await panel.find("button", "lava").waitFor();
    assert.deepEqual(
      await panel.page
        .getByRole("button", { name: /^Delete / })
        .evaluateAll((all) => all.map(({ title }) => title)),
      ["Delete ink"],
    );
  },
);

scenario("a mistake in a picture names its file, and links to no line", paused, async (panel, server) => {
  server.write("torn.png", "not a picture");
  await server.call("PUT", "active", { effect: "mosaic" });
  await server.call("PUT", "params/mosaic/image", "torn.png");
  const row = panel.find("region", "Diagnostics").getByRole("listitem");
  assert.doesNotMatch(await row.filter({ hasText: "torn.png" }).innerText(), /:1:1/);
  assert.equal(await row.getByRole("button").count(), 0);
});
