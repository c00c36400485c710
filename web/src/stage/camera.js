// Taking back an orbit or a zoom. The server does not say who moved the camera, so the panel works out where its own
// gesture has put it, by the rules of the scene `camera`.

import { catchUp, send } from "../server/socket.js";
import { settled } from "../state/params.js";
import { effect, status } from "../state/session.js";
import { join, same } from "../state/tree.js";
import { inTurn, write } from "../state/updates.js";

/** Where the eye is, seen from its target. @typedef {{bearing: number, elevation: number, distance: number}} Pose */

const STEEPEST = Math.PI / 2 - 0.02;
const ZOOM_DISTANCES = [0.05, 100];
/** The server rounds after each movement. In radians, and as a share of the distance. */
const DRIFT = 0.005;

/**
 * @param {{position: number[], target: number[]}} camera
 * @returns {Pose}
 */
function poseOf({ position, target }) {
  const [x, y, z] = position.map((part, axis) => part - target[axis]);
  const level = Math.hypot(x, z);
  return { bearing: Math.atan2(x, z), elevation: Math.atan2(y, level), distance: Math.hypot(level, y) };
}

/** @param {Pose} pose */
function directionOf({ bearing, elevation }) {
  const level = Math.cos(elevation);
  return [level * Math.sin(bearing), Math.sin(elevation), level * Math.cos(bearing)];
}

/** @type {(a: Pose, b: Pose) => boolean} */
const isAligned = (a, b) =>
  directionOf(a).every((part, axis) => Math.abs(part - directionOf(b)[axis]) < DRIFT);

/** @type {(a: Pose, b: Pose) => boolean} */
const isAsFar = (a, b) => Math.abs(a.distance / b.distance - 1) < DRIFT;

/** A pinch follows at once on the drag that it cancels, and must not move the camera while that is taken back. */
let takingBack = Promise.resolve();

/** @param {number} by */
export const zoom = (by) => takingBack.then(() => send({ type: "zoom", by }));

/** What one gesture does to the camera, if the effect has one. */
export class CameraMove {
  #address = join(effect.value, "camera");
  #before = settled(this.#address);
  #pose = this.#before?.position && this.#before.target ? poseOf(this.#before) : null;

  /** @param {number[]} by In shares of the picture's sides. */
  noteDrag([right, down]) {
    if (!this.#pose || !status.value) return;
    const [width, height] = status.value.size;
    this.#pose.bearing -= (right * Math.PI * width) / height;
    this.#pose.elevation = Math.max(-STEEPEST, Math.min(STEEPEST, this.#pose.elevation + down * Math.PI));
  }

  /** @param {number} by */
  noteZoom(by) {
    if (!this.#pose) return;
    const [{ distance }, [nearest, farthest]] = [this.#pose, ZOOM_DISTANCES];
    this.#pose.distance = Math.max(nearest, Math.min(distance / by, Math.max(farthest, distance)));
  }

  /** Restores the direction and the distance, each only if it is still where this gesture left it. */
  takeBack() {
    const mine = this.#pose;
    if (!mine) return;
    const task = async () => {
      await catchUp();
      await write(() => {
        const camera = settled(this.#address);
        const position = this.#wayBack(camera, mine);
        if (same(position, camera.position)) return;
        return { method: "PATCH", address: this.#address, value: { position }, over: camera };
      });
    };
    const done = takingBack.then(() => inTurn({ task }));
    takingBack = done.catch(() => {});
    // A promise of its own, so that a failure is still told to the user.
    return done.then(() => {});
  }

  /**
   * @param {{position: number[], target: number[]}} camera
   * @param {Pose} mine
   */
  #wayBack(camera, mine) {
    if (!same(camera.target, this.#before.target)) return camera.position;
    const [start, now] = [poseOf(this.#before), poseOf(camera)];
    const [turn, reach] = [isAligned(now, mine) ? start : now, isAsFar(now, mine) ? start : now];
    if (turn === reach) return (turn === start ? this.#before : camera).position;
    if (isAligned(turn, now) && isAsFar(reach, now)) return camera.position;
    return directionOf(turn).map((part, axis) =>
      Number((camera.target[axis] + part * reach.distance).toFixed(4)),
    );
  }
}
