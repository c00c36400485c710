// One file between several panels, other editors, and a server that comes and goes.

import assert from "node:assert/strict";
import { appendFileSync, existsSync, renameSync, rmSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { append, applyByHand, code, FILE, parts, textOf } from "./support/code.js";
import { GREY, grey } from "./support/effects.js";
import { becomes, eventually, scenario } from "./support/panel.js";
import { seeded } from "./support/random.js";
import { Server } from "./support/server.js";

const OVERWRITTEN = "A save from elsewhere replaced changes that you made here.";

scenario(
  "a save from a stale buffer is noticed, and what it dropped is put back",
  grey,
  async (panel, server) => {
    await append(panel, "// mine\n");
    await becomes(() => server.read(FILE), `${GREY}// mine\n`);
    server.write(FILE, `// theirs\n${GREY}`);
    await panel.says(OVERWRITTEN);
    assert.equal(await textOf(panel), `// theirs\n${GREY}`);
    await panel.press("Put mine back");
    await becomes(() => server.read(FILE), `// theirs\n${GREY}// mine\n`);
  },
);

scenario("a conflict follows further saves, and each choice works", grey, async (panel, server) => {
  await applyByHand(panel);
  let text = GREY;
  for (const [choice, kept] of [
    ["Keep mine", "// mine"],
    ["Keep the disk's", "// again"],
    ["Keep both", "// mine\n// again"],
  ]) {
    await append(panel, "// mine");
    server.write(FILE, `${text}// theirs`);
    await panel.says("// theirs");
    server.write(FILE, `// top\n${text}// again`);
    await becomes(() => code(panel).locator(".on-disk > div").allTextContents(), ["// again\n"]);
    assert.equal(await textOf(panel), `// top\n${text}// mine`);
    await panel.press(choice);
    await becomes(() => server.read(FILE), `// top\n${text}${kept}`);
    assert.equal(await code(panel).locator(".on-disk").count(), 0);
    text = `// top\n${text}${kept}\n`;
    await append(panel, "\n");
    await panel.press("Apply");
    await becomes(() => server.read(FILE), text);
  }
});

scenario("two panels type on neighbouring lines", grey, async (panel, server, another) => {
  server.write(FILE, `${GREY}// a\n// b`);
  const other = await another();
  for (const each of [panel, other]) {
    await becomes(() => textOf(each), `${GREY}// a\n// b`);
    await code(each).press("Control+End");
  }
  await panel.page.keyboard.press("ArrowUp");
  await Promise.all([panel, other].map(({ page }) => page.keyboard.type(" and more", { delay: 150 })));
  for (const read of [() => server.read(FILE), () => textOf(panel), () => textOf(other)])
    await becomes(read, `${GREY}// a and more\n// b and more`);
});

scenario(
  "random edits from two panels and an outside editor lose no line",
  grey,
  async (panel, server, another) => {
    const panels = [panel, await another()];
    const below = seeded(14);
    const lines = [];
    const script = (who) =>
      Array.from({ length: 16 }, (_, index) => {
        lines.push(`// ${who} ${index}.`);
        return { line: lines.at(-1), place: below(10), pause: below(400), lag: below(150) };
      });

    const type = async ({ page }, edits) => {
      let sent = 0;
      await page.route("**/api/files/**", async (route) => {
        await setTimeout(edits[sent++ % edits.length].lag);
        await route.continue();
      });
      for (const { line, place, pause } of edits) {
        await page.keyboard.press("Control+Home");
        for (let down = 0; down < place; down++) await page.keyboard.press("ArrowDown");
        await page.keyboard.insertText(`${line}\n`);
        await setTimeout(pause);
      }
    };
    const writeFromOutside = async (edits) => {
      for (const { line, place, pause, lag } of edits) {
        const buffer = server.read(FILE).split("\n");
        // Its buffer goes stale meanwhile.
        await setTimeout(lag);
        const text = buffer.toSpliced(place, 0, line).join("\n");
        if (place % 3 === 0) appendFileSync(server.path(FILE), `${line}\n`);
        else if (place % 3 === 1) server.write(FILE, text);
        else {
          server.write("next", text);
          renameSync(server.path("next"), server.path(FILE));
        }
        await setTimeout(pause);
      }
    };
    for (const each of panels) await code(each).focus();
    await Promise.all([
      ...panels.map((each, index) => type(each, script(`panel ${index}`))),
      writeFromOutside(script("outside")),
    ]);

    await eventually(async () => {
      for (const each of panels) {
        for (const choice of ["Keep both", "Put mine back"])
          if (await each.find("button", choice).isVisible())
            await each.find("button", choice).dispatchEvent("click");
      }
      const text = server.read(FILE);
      const missing = [...lines, ...GREY.split("\n")].filter((line) => !text.split("\n").includes(line));
      assert.deepEqual(missing, [], text);
      for (const each of panels) assert.equal(await each.page.locator(".notice:visible, .unsent").count(), 0);
    });
  },
);

scenario("a save whose answer is lost is no conflict", grey, async (panel, server) => {
  const { promise: typed, resolve } = deferred();
  await panel.page.route("**/api/files/*", async (route) => {
    if (route.request().method() !== "PUT" || !route.request().postData().endsWith("// one"))
      return route.continue();
    await route.fetch();
    await typed;
    await route.abort();
  });
  await code(panel).press("Control+End");
  await panel.page.keyboard.insertText("// one");
  await becomes(() => server.read(FILE), `${GREY}// one`);
  await panel.page.keyboard.insertText(" two");
  server.write(FILE, `// theirs\n${GREY}// one`);
  resolve();
  await becomes(() => server.read(FILE), `// theirs\n${GREY}// one two`);
});

function deferred() {
  let resolve;
  const promise = new Promise((done) => {
    resolve = done;
  });
  return { promise, resolve };
}

scenario(
  "a switch from elsewhere leaves the keys with the file that is being typed in",
  grey,
  async (panel, server) => {
    server.write("shaders/other.wgsl", GREY);
    await append(panel, "// before");
    await server.call("PUT", "active", { effect: "other" });
    await panel.find("tab", "other.wgsl").waitFor();
    await panel.page.keyboard.type(" and after");
    await becomes(() => server.read(FILE), `${GREY}// before and after`);
    assert.equal(server.read("shaders/other.wgsl"), GREY);
  },
);

scenario(
  "a file that another renames is followed, with its text, cursor and undo",
  parts,
  async (panel, server) => {
    const text = parts.files["shaders/parts/tint.wgsl"];
    await applyByHand(panel);
    await panel.find("tab", "tint.wgsl").click();
    await append(panel, "// one", "parts/tint.wgsl");
    await server.call("PATCH", "files/parts/tint.wgsl", { path: "parts/hue.wgsl" });
    await code(panel, "parts/hue.wgsl").waitFor();
    await panel.page.keyboard.type(" two");
    await panel.page.keyboard.press("Control+s");
    await becomes(() => server.read("shaders/parts/hue.wgsl"), `${text}// one two`);

    renameSync(server.path("shaders/parts/hue.wgsl"), server.path("shaders/parts/shade.wgsl"));
    await code(panel, "parts/shade.wgsl").waitFor();
    for (const key of ["Control+z", "Control+z", "Control+z", "Control+s"])
      await panel.page.keyboard.press(key);
    await becomes(() => server.read("shaders/parts/shade.wgsl"), text);
    assert.ok(!existsSync(server.path("shaders/parts/tint.wgsl")));
  },
);

scenario("typing does not bring back a file that was deleted", grey, async (panel, server) => {
  await code(panel).waitFor();
  rmSync(server.path(FILE));
  await append(panel, "// more");
  await panel.says("This file has been renamed or deleted.");
  await append(panel, "!");
  await panel.page.keyboard.press("Control+s");
  // No event tells of a save that is not made, so this outlasts the delay of one.
  await setTimeout(400);
  assert.ok(!existsSync(server.path(FILE)));
  await panel.press("Save it again");
  await becomes(() => server.read(FILE), `${GREY}// more!`);
});

scenario("with the server gone, each tab keeps its own text", grey, async (panel, server, another) => {
  const other = await another();
  await Promise.all([panel, other].map((each) => code(each).waitFor()));
  await server.stop();
  await append(panel, "// first tab");
  await append(other, "// second tab");
  await Promise.all([panel, other].map(({ page }) => page.goto("about:blank")));
  await server.start();
  for (const [each, text] of [
    [other, "// second tab"],
    [panel, "// first tab"],
  ]) {
    await each.page.goto(server.url.href);
    await each.says("This text was never applied.");
    assert.equal(await textOf(each), GREY + text);
  }

  const textInNewTab = async () => {
    const tab = await another();
    await code(tab).waitFor();
    return textOf(tab);
  };
  assert.equal(await textInNewTab(), GREY);
  await panel.page.close();
  assert.equal(await textInNewTab(), `${GREY}// first tab`);
  assert.equal(server.read(FILE), GREY);
});

scenario("text never goes into another project at the same address", grey, async (panel, server) => {
  await code(panel).waitFor();
  await server.stop();
  await append(panel, "// mine");
  const stranger = new Server(grey.files, server.flags);
  try {
    stranger.url = server.url;
    await stranger.start();
    await panel.says("Another project runs here now.");
    await becomes(() => textOf(panel), GREY);
    await panel.page.reload();
    await append(panel, "// new");
    await becomes(() => stranger.read(FILE), `${GREY}// new`);
  } finally {
    await stranger.dispose();
  }
  await server.start();
  await panel.says("This text was never applied.");
  await panel.press("Apply");
  await becomes(() => server.read(FILE), `${GREY}// mine`);
});

scenario("with the server gone, a tab that cannot open shows no other file", parts, async (panel, server) => {
  await code(panel, "parts/effect.toml").waitFor();
  await server.stop();
  await panel.find("tab", "tint.wgsl").click();
  await panel.says("parts/tint.wgsl did not open.");
  assert.equal(await panel.page.locator(".cm-content:visible").count(), 0);
  await server.start();
  await becomes(() => textOf(panel, "parts/tint.wgsl"), parts.files["shaders/parts/tint.wgsl"]);
});
