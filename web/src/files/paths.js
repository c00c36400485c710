// Which of the files from a user's device is the one that a mesh names.

/** @param {string} path */
const backwards = (path) => path.toLowerCase().split("/").reverse();

/**
 * The index of the path that has the wanted name, in the most of the wanted folders; -1 if none has that name.
 * @param {string[]} paths
 * @param {string} wanted
 */
export function likeliest(paths, wanted) {
  const parts = backwards(wanted);
  const matches = paths.map(backwards).map((own, index) => {
    const differs = own.findIndex((part, at) => part !== parts[at]);
    return { index, shared: differs < 0 ? own.length : differs, depth: own.length };
  });
  const [best] = matches.sort((a, b) => b.shared - a.shared || a.depth - b.depth);
  return best?.shared ? best.index : -1;
}
