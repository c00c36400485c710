// Random numbers that are the same on every run.

/**
 * @param {number} seed
 * @returns {(limit: number) => number} Gives a whole number below a limit.
 */
export function seeded(seed) {
  let state = seed;
  return (limit) => {
    state = (state * 48271) % 2147483647;
    return state % limit;
  };
}
