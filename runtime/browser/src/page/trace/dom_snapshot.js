// Copies the DOM for a trace, with the attributes from which Playwright's viewer restores its state.

/** A text, an element's start, or 0 for its end. The list is flat, so that no depth is too great to parse. @typedef {string | [string, Record<string, string>] | 0} DomToken */

const MAX_DOM_TOKENS = 500_000;
const LEFT_OUT_OF_TRACE = 'script,noscript,base,refrain-overlay,meta[http-equiv],meta[charset],link:not([rel~="stylesheet" i])';
/** Scripts, inline pages, and names that the viewer would take for its own or for markup. */
const UNTRACED_ATTRIBUTES = /^on|^srcdoc$|^integrity$|^__playwright|[\s"'<>/=]/i;

/** @param {CSSStyleSheet} sheet */
function rulesOf(sheet) {
  return [...sheet.cssRules].map((rule) => rule.cssText).join("\n");
}

/** What an element shows that its markup does not say. An undefined value removes an attribute. @param {Element} element @returns {Record<string, string | number | boolean | undefined>} */
function liveStateOf(element) {
  if (element instanceof HTMLOptionElement) return { __playwright_selected_: element.selected };
  if (isToggleInput(element)) return { __playwright_checked_: element.checked };
  if (element instanceof HTMLImageElement) return { __playwright_current_src__: element.currentSrc || undefined };
  if (element instanceof HTMLDialogElement && element.open) return { __playwright_dialog_open_: element.matches(":modal") ? "modal" : "true", open: undefined };
  if (element instanceof HTMLCanvasElement) return { __playwright_bounding_rect__: JSON.stringify(element.getBoundingClientRect()) };
  if (/^i?frame$/.test(element.localName)) {
    const frame = [...frameOwners].find(([, owner]) => owner === element)?.[0];
    return { src: frame ? `/snapshot/${frame}` : "", __playwright_bounding_rect__: JSON.stringify(element.getBoundingClientRect()) };
  }
  const isInput = element instanceof HTMLInputElement;
  if (isInput && element.type === "hidden") return /csrf|xsrf|token|nonce/i.test(element.name) ? { value: MASK } : {};
  if (!(isInput || element instanceof HTMLTextAreaElement) || !asField(element)) return {};
  return { __playwright_value_: element.value && isConfidential(element) ? MASK : element.value };
}

/** @param {Element} element @param {boolean} isTarget */
function tracedAttributes(element, isTarget) {
  /** @type {Record<string, string>} */
  const traced = Object.create(null);
  // A form's named fields can shadow its properties (DOM clobbering).
  for (const name of Element.prototype.getAttributeNames.call(element)) {
    if (!UNTRACED_ATTRIBUTES.test(name) && !isHiddenAttribute(element, name)) traced[name] = Element.prototype.getAttribute.call(element, name) ?? "";
  }
  for (const [name, value] of Object.entries(liveStateOf(element))) {
    if (value === undefined) delete traced[name];
    else traced[name] = String(value);
  }
  if (element.scrollTop) traced.__playwright_scroll_top_ = String(element.scrollTop);
  if (element.scrollLeft) traced.__playwright_scroll_left_ = String(element.scrollLeft);
  if ("popover" in traced && Element.prototype.matches.call(element, ":popover-open")) traced.__playwright_popover_open_ = "true";
  if (isTarget) traced.__playwright_target__ = "";
  return traced;
}

/** @param {Document | ShadowRoot} root @returns {DomToken[]} */
function adoptedSheetsOf(root) {
  return root.adoptedStyleSheets.flatMap((sheet) => /** @type {DomToken[]} */ ([["TEMPLATE", { __playwright_style_sheet_: rulesOf(sheet) }], 0]));
}

/** @param {Element} element @returns {(Node | DomToken)[]} */
function tracedChildren(element) {
  // By place, so that neither a secret nor its length is in the trace.
  if ((element instanceof HTMLTextAreaElement || secretEditors.has(element)) && isConfidential(element)) return contentOf(element) ? [MASK] : [];
  // CSS-in-JS libraries put their rules into an empty element's sheet.
  if (element instanceof HTMLStyleElement) return [element.textContent?.trim() || (element.sheet ? rulesOf(element.sheet) : "")];
  const [children, shadow] = [[...Reflect.get(Node.prototype, "childNodes", element)], shadowOf(element)];
  if (element === document.head) return [["BASE", { href: document.baseURI }], 0, ...children];
  if (element === document.documentElement) return [...children, ...adoptedSheetsOf(document)];
  if (!(shadow instanceof ShadowRoot)) return children;
  return [["TEMPLATE", { __playwright_shadow_root_: "open" }], ...shadow.childNodes, ...adoptedSheetsOf(shadow), 0, ...children];
}

/** Returns null for a page that is empty or too large. @param {Element | undefined} target */
function domSnapshot(target) {
  if (!document.documentElement) return null;
  watchPasswordFields(currentRoots(document));
  /** @type {DomToken[]} */
  const tokens = [];
  const customNames = new Set();
  /** @type {Record<string, string>} */
  let bodyAttributes = {};
  /** @type {(Node | DomToken)[]} */
  const unread = [document.documentElement];
  for (let next; (next = unread.pop()) !== undefined; ) {
    if (tokens.length > MAX_DOM_TOKENS) return null;
    if (!(next instanceof Node)) tokens.push(next);
    else if (next instanceof Text) tokens.push(next.data);
    else if (next instanceof Element && !Element.prototype.matches.call(next, LEFT_OUT_OF_TRACE)) {
      const [name, attributes] = [Reflect.get(Node.prototype, "nodeName", next), tracedAttributes(next, next === target)];
      if (next === document.body) bodyAttributes = attributes;
      if (name.includes("-") && next instanceof HTMLElement && next.matches(":defined")) customNames.add(next.localName);
      tokens.push([name, attributes]);
      unread.push(0);
      for (const child of tracedChildren(next).reverse()) unread.push(child);
    }
  }
  if (customNames.size) bodyAttributes.__playwright_custom_elements__ = [...customNames].join();
  return { url: location.href, doctype: document.doctype?.name, viewport: [innerWidth, innerHeight], tokens };
}

Object.assign(api, {
  /** @param {Ref | null} target */
  domSnapshot: (target) => domSnapshot(target ? slots.get(target[0])?.[target[1]] : undefined),
});
