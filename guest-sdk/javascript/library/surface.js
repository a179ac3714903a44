// Refuses the methods and options that the API lacks, and says what to use.
// `surface.json` lists what it has. `refrain lint` reads that file too.

import table from "refrain:surface.json";

const TYPE = Symbol("type");
/** The language itself asks any object for these. */
const PROBED = ["then", "toJSON"];

/** @param {Advice | undefined} advice @param {string} name */
function adviceFor(advice, name) {
  return Object.entries(advice ?? {}).find(([names]) => names.split(" ").includes(name))?.[1];
}

/** Makes reading a property that `object` lacks an error. @param {object} object @param {string} typeName */
export function refuseUnknown(object, typeName) {
  Object.defineProperty(object, TYPE, { value: table.types[typeName] });
  let base = object;
  while (![Object.prototype, Function.prototype].includes(Object.getPrototypeOf(base))) {
    base = Object.getPrototypeOf(base);
    if (traps.has(base)) return;
  }
  // At the end of the prototype chain, a proxy sees only what nothing else has.
  const trap = new Proxy(Object.create(Object.getPrototypeOf(base)), {
    get(inherited, name, receiver) {
      if (typeof name === "symbol" || name in inherited || PROBED.includes(name)) return Reflect.get(inherited, name, receiver);
      const { noun, instead } = /** @type {ApiType} */ (receiver[TYPE]);
      throw new TypeError(`${noun} has no \`${name}\`. ${adviceFor(instead, name) ?? "refrain.d.ts, which `refrain new` writes, lists what it has."}`);
    },
  });
  traps.add(trap);
  Object.setPrototypeOf(base, trap);
}

/** @type {WeakSet<object>} */
const traps = new WeakSet();

/** Has each method of a class check its arguments against the table. @param {{prototype: object}} Class @param {string} typeName */
export function restrict({ prototype }, typeName) {
  refuseUnknown(prototype, typeName);
  for (const [name, signature] of Object.entries(table.types[typeName]?.methods ?? {})) {
    const method = Reflect.get(prototype, name);
    /** @this {object} @param {...unknown} given */
    const checked = function (...given) {
      checkArguments(name, signature, given);
      return method.apply(this, given);
    };
    Object.defineProperty(prototype, name, { value: checked });
  }
}

/** An option that is misspelt must not be ignored, as it may be `gate`. @param {string} method @param {Signature} signature @param {unknown[]} given */
function checkArguments(method, signature, given) {
  const [options = {}, ...more] = given.slice(signature.arguments);
  if (typeof options !== "object" || options === null || more.some((extra) => extra !== undefined)) {
    throw new TypeError(`\`${method}\` takes ${signature.arguments} argument(s)${signature.options ? ", then an object of options" : ""}`);
  }
  const known = (signature.options ?? []).flatMap((name) => table.optionGroups[name] ?? name);
  const unknown = Object.keys(options).find((name) => !known.includes(name));
  if (unknown === undefined) return;
  const advice = adviceFor(table.insteadOfOptions, unknown) ?? `It takes ${known.join(", ") || "none"}.`;
  throw new TypeError(`there is no option \`${unknown}\` for \`${method}\`. ${advice}`);
}

/** Refuses Playwright's own additions to CSS. @param {string} selector */
export function checkCss(selector) {
  const unquoted = selector.split(/["']/).filter((_, index) => index % 2 === 0).join(" ");
  for (const [marks, advice] of Object.entries(table.insteadOfSelectors)) {
    const mark = marks.split(" ").find((own) => unquoted.includes(own));
    if (mark) throw new TypeError(`a selector cannot have \`${mark}\`. ${advice}`);
  }
}

/** The locator's methods that the page has too, with a selector as their first argument. */
export const SHORTHANDS = table.types.page?.shorthands ?? [];
