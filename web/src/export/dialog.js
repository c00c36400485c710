// Exporting the active effect: a still, a clip, or its shaders in another language.

import { effect } from "../state/session.js";
import { h, iconButton } from "../ui/dom.js";
import { toast } from "../ui/popups.js";
import { renderFields, shaderFields } from "./fields.js";
import {
  cancelRender,
  fileUrl,
  findRender,
  isUnderWay,
  render,
  saveTranslation,
  startRender,
} from "./renders.js";

/** @import { Render } from "./renders.js" */

/** Made when it is first opened, and then kept, with all that was chosen in it. */
let dialog = /** @type {HTMLDialogElement | undefined} */ (undefined);
const failure = h("p", { class: "failure", role: "alert" });

/** @param {string} message */
function fail(message) {
  if (dialog?.open) failure.replaceChildren(message);
  else toast(message, "error");
}

/** @param {Render} now */
function describe({ state, progress }) {
  const share = `${Math.floor(100 * progress)}%`;
  if (state === "starting") return progress > 0 ? `Running up, ${share}` : "Starting";
  return progress < 1 ? `Drawing, ${share}` : "Finishing";
}

function progressView() {
  const [name, phase, bar] = [
    h("span"),
    h("span", { class: "note" }),
    h("progress", { "aria-label": "Render" }),
  ];
  const stop = h("button", { onclick: cancelRender }, "Cancel render");
  const running = h("div", { class: "running" }, name, phase, bar, stop);
  const [link, warnings] = [h("a"), h("span", { class: "note" })];
  const finished = h("p", { class: "finished" }, "Last render: ", link, warnings);
  render.watch((now) => {
    running.hidden = !isUnderWay(now);
    finished.hidden = now?.state !== "done";
    if (!now) return;
    name.textContent = link.textContent = link.download = now.name;
    link.href = fileUrl(now);
    phase.textContent = describe(now);
    warnings.textContent = now.message;
    bar.value = now.progress;
  });
  return [running, finished];
}

function build() {
  const kinds = { Still: renderFields(false), Clip: renderFields(true), Shaders: shaderFields() };
  let chosen = kinds.Still;
  const [fields, submit] = [
    h("div", { class: "fields", role: "tabpanel" }),
    h("button", { class: "primary" }),
  ];
  const showAction = () => {
    submit.textContent = chosen === kinds.Shaders ? "Download" : "Render";
    submit.disabled = chosen !== kinds.Shaders && isUnderWay(render.value);
  };
  const tabs = Object.entries(kinds).map(([label, kind]) => {
    const onclick = () => {
      chosen = kind;
      for (const other of tabs) other.setAttribute("aria-selected", String(other.textContent === label));
      fields.replaceChildren(...kind.rows);
      failure.replaceChildren();
      showAction();
    };
    return h("button", { role: "tab", onclick }, label);
  });
  tabs[0].click();
  render.watch(showAction);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    failure.replaceChildren();
    submit.disabled = true;
    const work =
      chosen === kinds.Shaders
        ? saveTranslation(effect.value, chosen.read())
        : startRender({ effect: effect.value, ...chosen.read() }, fail);
    await work.catch((error) => fail(error.message));
    showAction();
  }
  const title = h("h2");
  effect.watch((name) => title.replaceChildren(`Export ${name}`));
  const close = h("button", { onclick: () => dialog?.close() }, "Close");
  const parts = [title, h("div", { role: "tablist" }, ...tabs), fields, failure, ...progressView()];
  const form = h("form", { onsubmit }, ...parts, h("footer", {}, close, submit));
  return document.body.appendChild(h("dialog", { class: "export", "aria-label": "Export" }, form));
}

/** A render goes on while the dialog is closed, and this shows how far it has got. */
export function exportButton() {
  const button = iconButton("Export", "download", () => {
    dialog ??= build();
    failure.replaceChildren();
    dialog.showModal();
    return findRender();
  });
  button.classList.add("writes");
  render.watch((now) => {
    button.classList.toggle("rendering", isUnderWay(now));
    button.style.setProperty("--progress", String(now?.state === "drawing" ? now.progress : 0));
  });
  return button;
}
