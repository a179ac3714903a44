// A seeded source of choices.

export class Random {
  /** @param {number} seed */
  constructor(seed) {
    this.state = seed >>> 0;
  }

  /** From 0 up to 1: a counter, scrambled. */
  next() {
    this.state = (this.state + 0x9e3779b9) >>> 0;
    let bits = this.state;
    for (const factor of [0x85ebca6b, 0xc2b2ae35]) bits = Math.imul(bits ^ (bits >>> 15), factor);
    return ((bits ^ (bits >>> 16)) >>> 0) / 2 ** 32;
  }

  /** @param {number} share */
  chance(share) {
    return this.next() < share;
  }

  /** @template T @param {readonly T[]} items @returns {T} */
  pick(items) {
    return /** @type {T} */ (items[Math.floor(this.next() * items.length)]);
  }

  /** @template T @param {Iterable<T>} items */
  shuffled(items) {
    return [...items].map((item) => ({ item, rank: this.next() })).sort((one, other) => one.rank - other.rank).map(({ item }) => item);
  }
}
