// Two people at once, a slow link, and a server that goes away.

import assert from "node:assert/strict";
import { GREY, grey, kinds, shader } from "./support/effects.js";
import { becomes, eventually, scenario } from "./support/panel.js";

const lamps = {
  ...kinds,
  linked: true,
  files: {
    ...kinds.files,
    "config.toml": "params.kinds.lamps = [{ power = 10 }, { power = 20 }, { power = 30 }, { power = 40 }]",
  },
};
const powersOf = (server) => async () => (await server.get("params/kinds/lamps")).map(({ power }) => power);

scenario(
  "typing and undo keep to their item while another panel removes one before it",
  lamps,
  async (panel, server, another) => {
    const [powers, other] = [powersOf(server), await another()];
    await panel.find("option", "2 30").click();
    await panel.enter("spinbutton", "power", "31");
    await becomes(powers, [10, 20, 31, 40]);
    await panel.find("spinbutton", "power").fill("32");
    await other.press("Remove from lamps");
    await panel.find("group", "lamps 1").waitFor();
    await panel.page.keyboard.press("Enter");
    await becomes(powers, [20, 32, 40]);
    for (const expected of [31, 30]) {
      await panel.press("Undo");
      await becomes(powers, [20, expected, 40]);
    }

    await panel.find("spinbutton", "power").fill("33");
    await server.call("DELETE", "params/kinds/lamps/1");
    await becomes(() => panel.find("spinbutton", "power").inputValue(), "40");
    await panel.page.keyboard.press("Enter");
    await panel.press("Redo");
    await panel.says("That item has been removed.");
    assert.deepEqual(await powers(), [20, 40]);
  },
);

scenario(
  "on a slow link, a double click removes one item and undo brings it back",
  lamps,
  async (panel, server) => {
    await panel.enter("spinbutton", "power", "11");
    await panel.settle();
    await panel.link.holding("up", async () => {
      await panel.find("button", "Remove from lamps").dblclick();
      await panel.says("Waiting for the server to answer.");
    });
    await panel.settle();
    assert.deepEqual(await powersOf(server)(), [20, 30, 40]);
    await panel.link.holding("up", () => panel.find("button", "Undo").dblclick());
    await becomes(powersOf(server), [10, 20, 30, 40]);
  },
);

scenario(
  "undo is kept through an outage, and a change in flight is not denied",
  { ...grey, linked: true },
  async (panel, server) => {
    const level = () => server.get("params/grey/level");
    await panel.link.holding("down", async () => {
      await panel.enter("spinbutton", "level", "0.5");
      await becomes(level, 0.5);
      panel.link.cut();
      await panel.says("It may still make the last change.");
      await panel.page.keyboard.press("Control+z");
      await panel.says("The server is gone; nothing was changed.");
    });
    await becomes(() => panel.page.getByRole("alert").count(), 0);
    await becomes(() => panel.find("spinbutton", "level").inputValue(), "0.5");
    await panel.press("Undo");
    await becomes(level, 0.25);
  },
);

scenario("full screen still says that the server is gone", grey, async (panel, server) => {
  await panel.press("Full screen");
  await panel.find("button", "Screenshot").waitFor({ state: "hidden" });
  await server.stop();
  await panel.page.locator(":fullscreen").getByText("The server is gone").waitFor();
});

const twins = { effect: "grey", files: { ...grey.files, "shaders/twin.wgsl": GREY } };

scenario(
  "a question about a preset, and undo, keep to their effect through a switch",
  twins,
  async (panel, server) => {
    const switchTo = async (effect) => {
      await server.call("PUT", "active", { effect });
      await becomes(() => panel.page.title(), `${effect} · Cutwater`);
    };
    await server.call("PUT", "params/twin/level", 0.9);
    for (const effect of ["grey", "twin"]) await server.call("PUT", `presets/${effect}/mine`);
    const theirs = server.read("presets/twin/mine.json");
    await panel.enter("spinbutton", "level", "0.5");
    await server.call("PUT", "params/twin/level", 0.1);
    await panel.find("tab", "Presets").click();

    await panel.enter("textbox", "Preset name", "mine");
    await panel.find("button", "Replace").waitFor();
    await switchTo("twin");
    await panel.press("Replace");
    await eventually(() => assert.match(server.read("presets/grey/mine.json"), /0\.5/));
    await switchTo("grey");
    await panel.press("Delete mine");
    await switchTo("twin");
    await panel.press("Delete");
    await becomes(async () => (await server.get("presets/grey")).includes("mine"), false);
    assert.equal(server.read("presets/twin/mine.json"), theirs);

    assert.ok(await panel.find("button", "Undo").isDisabled());
    await switchTo("grey");
    await panel.press("Undo");
    await panel.shows([0.25]);
  },
);

scenario("a half-typed value waits for its effect through another's switch", twins, async (panel, server) => {
  const field = panel.find("spinbutton", "level");
  const levels = () => Promise.all(["grey", "twin"].map((name) => server.get(`params/${name}/level`)));
  for (const [text, key, before, after] of [
    ["0.7", "Enter", 0.25, 0.7],
    ["0.9", "Escape", 0.7, 0.7],
  ]) {
    await field.fill(text);
    await server.call("PUT", "active", { effect: "twin" });
    await becomes(() => field.inputValue(), "0.25");
    await panel.page.keyboard.press("Enter");
    await server.call("PUT", "active", { effect: "grey" });
    await becomes(() => field.inputValue(), text);
    await panel.settle();
    assert.deepEqual(await levels(), [before, 0.25]);
    await field.press(key);
    await panel.settle();
    assert.deepEqual(await levels(), [after, 0.25]);
    assert.equal(await field.inputValue(), String(after));
  }
});

const preset = {
  ...lamps,
  files: {
    ...lamps.files,
    "presets/kinds/bright.json": '{"format": 1, "values": {"level": 1, "free": 9, "lamps": [{"power": 7}]}}',
  },
};

scenario("undoing a preset leaves what others have changed since", preset, async (panel, server) => {
  const before = await server.get("params/kinds");
  await panel.find("tab", "Presets").click();
  await panel.press("bright");
  await panel.settle();
  await server.call("PATCH", "params/kinds", { free: 5, count: 77 });
  await server.call("POST", "params/kinds/lamps", { power: 99 });
  await panel.settle();
  await panel.press("Undo");
  await becomes(() => server.get("params/kinds"), {
    ...before,
    free: 5,
    count: 77,
    lamps: [...before.lamps, { power: 99 }],
  });
  await panel.says("changed from elsewhere: free.");
  await panel.press("Redo");
  await becomes(powersOf(server), [7, 99]);
  assert.equal(await server.get("params/kinds/free"), 5);
});

scenario(
  "a change that crosses another's removal on a slow link finds its item",
  lamps,
  async (panel, server) => {
    await panel.find("option", "2 30").click();
    for (const [action, expected] of [
      [() => panel.enter("spinbutton", "power", "31"), [20, 31, 40]],
      [() => panel.press("Remove from lamps"), [40]],
    ]) {
      await panel.link.holding("up", async () => {
        await action();
        await server.call("DELETE", "params/kinds/lamps/0");
      });
      await becomes(powersOf(server), expected);
    }
    await panel.press("Undo");
    await becomes(powersOf(server), [31, 40]);
  },
);

scenario(
  "on a slow link, what another changes just after a preset is not taken for part of it",
  preset,
  async (panel, server) => {
    await panel.find("tab", "Presets").click();
    await panel.find("button", "bright").waitFor();
    await panel.link.holding("down", async () => {
      await panel.press("bright");
      await becomes(() => server.get("params/kinds/level"), 1);
      await server.call("PUT", "params/kinds/count", 77);
      await panel.press("Undo");
    });
    await becomes(() => server.get("params/kinds/level"), 0.25);
    assert.equal(await server.get("params/kinds/count"), 77);
  },
);

const stirred = {
  effect: "stirred",
  files: {
    "shaders/stirred.wgsl": shader(
      "resolution: vec2f,\nmouse: vec4f,\n/// @default(0)\nmark: f32,",
      "vec3f(u.mouse.xy / u.resolution, u.mark)",
    ),
  },
};

scenario(
  "a drag is not disturbed by a mouse that hovers on another panel",
  stirred,
  async (panel, server, another) => {
    const other = await another();
    const hover = async () => {
      const { x, y } = await other.spot(other.picture, [0.1, 0.9]);
      await other.page.mouse.move(x - 5, y);
      await other.page.mouse.move(x, y);
      await other.settle();
    };
    await panel.drag(
      await panel.spot(panel.picture),
      await panel.spot(panel.picture, [0.8, 0.2]),
      async () => {
        await panel.shows([0.8, 0.2, 0]);
        await hover();
        // Only a frame that was drawn after the hover has the mark.
        await server.call("PUT", "params/stirred/mark", 1);
        await panel.shows([0.8, 0.2, 1]);
      },
    );
    // The same hover does show once the button is free.
    await panel.settle();
    await hover();
    await panel.shows([0.1, 0.9, 1]);
  },
);

const pair = { ...lamps, files: { ...lamps.files, ...grey.files } };

scenario("a drag keeps its effect and its item through another's switch", pair, async (panel, server) => {
  const slider = panel.find("slider", "power");
  const [from, to] = [await panel.spot(slider, [0.5, 0.5]), await panel.spot(slider, [1.2, 0.5])];
  await panel.drag(from, { ...from, x: from.x + 10 }, async () => {
    await server.call("PUT", "active", { effect: "grey" });
    await slider.waitFor({ state: "detached" });
    await panel.page.mouse.move(from.x + 20, from.y);
    await panel.settle();
    await panel.page.mouse.move(to.x, to.y);
  });
  await becomes(powersOf(server), [5000, 20, 30, 40]);
});

scenario("undo brings back the drivers that a preset or a removal took", preset, async (panel, server) => {
  const drivers = () => server.get("drivers/kinds");
  const set = { "lamps/0/power": "value + 1", "lamps/1/power": "value + 2", level: "value / 2" };
  await server.call("PUT", "drivers/kinds", set);
  await panel.page.getByText("value / 2").first().waitFor();
  await panel.press("Remove from lamps");
  await becomes(drivers, { "lamps/0/power": "value + 2", level: "value / 2" });
  await panel.find("tab", "Presets").click();
  await panel.press("bright");
  await becomes(drivers, {});
  await panel.find("button", "Undo").dblclick();
  await becomes(drivers, set);
  await panel.find("button", "Redo").dblclick();
  await becomes(drivers, {});
  await becomes(powersOf(server), [7]);
});
