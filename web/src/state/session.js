// What the server says about itself.

import { on } from "../server/socket.js";
import { Signal } from "./signal.js";

/** @import { Diagnostic, Effect, Status } from "../types.js" */

/** The active effect's name. */
export const effect = new Signal("");
export const effects = new Signal(/** @type {Effect[]} */ ([]));
export const status = new Signal(/** @type {Status | null} */ (null));
export const diagnostics = new Signal(/** @type {Diagnostic[]} */ ([]));
/** Why the server cannot be reached; empty while it can. */
export const outage = new Signal("");
/** Whether files and presets are closed to writing. */
export const controlsOnly = new Signal(false);

export const activeEffect = () => effects.value.find(({ name }) => name === effect.value);

on("outage", (reason) => {
  outage.value = reason;
});
on("hello", (message) => {
  controlsOnly.value = message.controls_only;
});
on("effects", (message) => {
  effects.value = message.effects;
});
on("diagnostics", (message) => {
  diagnostics.value = message.diagnostics;
});
on("status", (message) => {
  status.value = message;
  effect.value = message.effect;
});
