// What browsers have and Node 18 lacks. This can go once `./dev` asks for Node 20, which Debian 12 has not.

Array.prototype.toSpliced ??= function (...changes) {
  const copy = [...this];
  copy.splice(...changes);
  return copy;
};
