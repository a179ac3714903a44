// Runs in the main world of a saved test, and shows the page the time of the run that was saved.

/* exported shiftClock */

/** @param {number} shift In milliseconds. */
function shiftClock(shift) {
  const [RealDate, realNow] = [Date, Date.now];
  const now = () => realNow() + shift;
  RealDate.now = now;
  globalThis.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (original, args, kind) => Reflect.construct(original, args.length ? args : [now()], kind),
  });
}
