// ARIA snapshots: the page as an outline of roles and names, in Playwright's format.

/**
 * @typedef {{depth: number, role: string, name?: string, spelledName?: string, states?: [string, unknown][], ref?: string, cursor?: "pointer", url?: string,
 *   placeholder?: string, box?: number[], text?: string, frame?: string}} SnapshotNode
 */

/**
 * The nodes in document order. Child frames are left to the host.
 * @param {Element | null} root `null` for the whole document. @param {{prefix: string, boxes: boolean}} how
 */
function snapshotOf(root, { prefix, boxes }) {
  const start = root ?? document.body ?? document.documentElement;
  /** @type {(Line | string)[]} */
  const outermost = [];
  if (start) {
    const around = [...lineage(parentOf(start))].reduceRight((outer, element) => inheritedBy(element, outer), { depth: 0, isAriaHidden: false, isAriaDisabled: false });
    new Outline(prefix).add(start, { role: "", name: "", isUnderPointer: false, children: outermost }, around);
  }
  const frames = new Map([...frameOwners].map(([frame, owner]) => [owner, frame]));
  /** @type {SnapshotNode[]} */
  const nodes = [];
  /** @param {(Line | string)[]} lines @param {number} depth */
  const list = (lines, depth) => {
    for (const line of lines) {
      nodes.push(typeof line === "string" ? { depth, role: "text", text: line } : nodeOf(line, depth, boxes, frames.get(line.element)));
      if (typeof line !== "string" && !soleTextOf(line)) list(line.children, depth + 1);
    }
  };
  list(withTextsJoined(outermost), 0);
  return nodes;
}

/** @param {Line} line @param {number} depth @param {boolean} withBox @param {string} [frame] */
function nodeOf(line, depth, withBox, frame) {
  const { element, role, name, ref } = line;
  /** @type {SnapshotNode} */
  const node = { depth, role };
  if (name) node.name = name;
  if (line.spelledName) node.spelledName = line.spelledName;
  const states = Object.entries({ ...line.states, ...(line.isAriaHidden && { ariaHidden: true }) });
  if (states.length) node.states = states;
  if (ref) node.ref = ref;
  if (line.startsPointer) node.cursor = "pointer";
  if (withBox) {
    const { x, y, width, height } = element.getBoundingClientRect();
    node.box = [x, y, width, height].map(Math.round);
  }
  const url = role === "link" ? element.getAttribute("href") : null;
  if (url !== null) node.url = withoutSecrets(url).replace(/^(data:[^,]*,)[^]*/, "$1…");
  const placeholder = role === "textbox" ? element.getAttribute("placeholder") : null;
  if (placeholder !== null && placeholder !== name) node.placeholder = withoutSecrets(placeholder);
  const text = soleTextOf(line);
  if (text) node.text = text;
  if (frame !== undefined) node.frame = frame;
  return node;
}
