// A network between one panel and the server, which can hold back what goes either way.

import { once } from "node:events";
import { connect, createServer } from "node:net";

export class Link {
  #sockets = new Set();
  /** What waits on its way up to the server and down to the panel, while that way is held. */
  #held = { up: null, down: null };
  #listener;

  /** @param {URL} target */
  constructor(target) {
    this.url = new URL(target);
    this.#listener = createServer({ noDelay: true }, (near) => {
      const far = connect({ host: target.hostname, port: target.port, noDelay: true });
      this.#carry("up", near, far);
      this.#carry("down", far, near);
    });
  }

  #carry(way, from, to) {
    const pass = (action) => (this.#held[way] ? this.#held[way].push(action) : action());
    this.#sockets.add(from);
    from.on("data", (bytes) => pass(() => to.write(bytes)));
    from.on("close", () => pass(() => to.end()));
    // A close follows.
    from.on("error", () => {});
  }

  async open() {
    await once(this.#listener.listen(0, "127.0.0.1"), "listening");
    this.url.port = this.#listener.address().port;
    return this;
  }

  /**
   * Holds one way for as long as `meanwhile` runs, and then delivers all that waited.
   * @param {"up" | "down"} way
   * @param {() => Promise<unknown>} meanwhile
   */
  async holding(way, meanwhile) {
    const waiting = [];
    this.#held[way] = waiting;
    await meanwhile();
    this.#held[way] = null;
    for (const action of waiting) action();
  }

  /** Ends every connection. New ones are taken as before. */
  cut() {
    for (const socket of this.#sockets) socket.destroy();
    this.#sockets.clear();
  }

  close() {
    this.#listener.close();
    this.cut();
  }
}
