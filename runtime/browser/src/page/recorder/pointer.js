// Turns presses of the mouse into clicks and checks.

/** A press that moves less than this many pixels is a click. */
const DRAG_THRESHOLD = 4;
/** A larger element without text is a surface, such as a canvas, where the click position matters. */
const ICON_SIZE = 64;
/** A press of more than this many milliseconds may be meant as a hold. */
const LONGEST_CLICK = 800;
/** How many milliseconds a box may take to show the state that a person gave it. */
const TOGGLE_TIMEOUT = 3000;

/**
 * @typedef {object} Press
 * @property {Element} element
 * @property {RecordedStep} step
 * @property {Point} start
 * @property {DOMRect} box
 * @property {DOMRect | null} titleBox Set if the step names the element by its title.
 * @property {Point[]} path
 * @property {Map<Element, DOMRect> | null} layout Where everything was as the pointer began to move.
 * @property {boolean} isDown
 * @property {boolean | null} wasChecked
 * @property {boolean} isOnBlank
 * @property {number} changes
 * @property {Press | null} before
 * @property {{item: Element, siblings: Element[]}} [dragged] What a native drag moves, and its list as the drag began.
 */

/** @type {Press | null} */
let pressing = null;

/** The element that the user means by clicking `hit`. @param {Element} hit @returns {Element} */
function pressedElement(hit) {
  // A slot has no box of its own, and a highlight no meaning.
  if (hit.localName === "slot" || isHighlight(hit)) return pressedElement(parentOf(hit) ?? document.body);
  if (hit.localName === "canvas") return hit;
  const isControl = (/** @type {Element} */ at) => at.matches("input,select,textarea,label,[role=slider],[role=combobox]") || isEditingHost(at) || PRESSED_ROLES.has(roleOf(at));
  const control = hit.closest("select") ?? closestWhere(hit, isControl);
  const remover = [...lineage(hit)].slice(0, 3).find(isRemoveIcon);
  if (remover && control && control !== remover && containsDeep(control, remover) && textOf(control) !== textOf(remover) && !control.matches("a,button")) return remover;
  if (control instanceof HTMLLabelElement) {
    if (control.control && isPresent(control.control)) return control.control;
    // A component draws its label inside itself.
    const root = control.getRootNode();
    if (root instanceof ShadowRoot && PRESSED_ROLES.has(roleOf(root.host))) return root.host;
  } else if (control) {
    // A tab's close icon or a tree item's arrow has a different action from its label.
    const isOwnIcon = ["tab", "treeitem", "option"].includes(roleOf(control)) && !textOf(hit) && textOf(control);
    if (!isOwnIcon) return control;
  }
  const label = labelOfShape(hit);
  if (label) return label;
  const drawing = hit instanceof SVGElement ? hit.ownerSVGElement : null;
  const element = drawing && (isIcon(drawing) || !(textOf(hit) || identityLinks(hit).length || nameOf(hit))) ? drawing : hit;
  if (textOf(element)) return element;
  const wrappers = [...lineage(element)].slice(0, 3).filter((at) => isIcon(at) && !textOf(at));
  return wrappers.find((at) => at.matches("[title],[aria-label],[onclick]")) ?? element;
}

/** @param {Element} element */
function isIcon(element) {
  const { width, height } = element.getBoundingClientRect();
  return width <= ICON_SIZE && height <= ICON_SIZE;
}

/** Whether a press in the element's middle might do something else. @param {Element} element */
function isSurface(element) {
  if (element.matches("a[href],button,input,select,textarea,summary") || isEditingHost(element)) return false;
  if (element.localName === "canvas" || (!isIcon(element) && (element.localName === "svg" || (!textOf(element) && !PRESSED_ROLES.has(roleOf(element)))))) return true;
  const [box] = element.getClientRects();
  const middle = box && elementAt(box.left + box.width / 2, box.top + box.height / 2);
  return Boolean(middle && pressedElement(middle) !== element && !(containsDeep(element, middle) && textOf(middle) === textOf(element)));
}

/** @param {Point} point @param {DOMRect} box @returns {[number, number]} */
function offsetIn({ x, y }, box) {
  const inside = (/** @type {number} */ offset, /** @type {number} */ size) => Math.max(0, Math.min(Math.round(offset), Math.ceil(size) - 1));
  return [inside(x - box.left, box.width), inside(y - box.top, box.height)];
}

/** @param {PointerEvent} event */
function onPointerDown(event) {
  const hit = deepTarget(event);
  if (!hit || event.button > 2) return;
  findRevealed();
  noteInput();
  if (isOnScrollbar(hit, event)) return noteScrolling(hit);
  const element = pressedElement(hit);
  const editable = editableOf(element);
  // Moving the caret is part of the edit.
  if (editable && editable === editing?.element && !editable.isContentEditable) return void (pressing = null);
  const leavesEdit = Boolean(editing?.step);
  endEdit();
  recordScrolling(element);
  const before = pressing && Object.assign(pressing, { before: null, layout: null });
  pressing = null;
  const at = Date.now();
  if (element instanceof HTMLSelectElement) return recordOpening(element, at, leavesEdit);
  if (event.button === 1 || event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) {
    return warnUser("A click with the middle button or with a key held cannot be recorded. Use a plain click.");
  }
  const [start, box] = [{ x: event.clientX, y: event.clientY }, element.getBoundingClientRect()];
  const place = isSurface(element) ? offsetIn(start, box) : undefined;
  const without = PRESSED_ROLES.has(roleOf(element)) ? partsShownByPointer(element) : [];
  const title = titleOfCard(element);
  const target = title?.target ?? nameElement(element, { at: place, without });
  if (!target) return warnUser("That click was not recorded: the element has no box that a replay could find.");
  recordHovers(element, at);
  const step = recordStep({ do: event.button === 2 ? "rightclick" : "click", target }, at);
  if (event.button === 0) watchPress(element, at);
  const isPlain = !nameableRole(element) || SECTION_ROLES.has(roleOf(element));
  const isOnBlank = Boolean(place) && isPlain && element.matches(":has(*):not(svg)") && getComputedStyle(element).cursor === "auto" && !editableOf(focusedElement());
  pressing = { element, step, start, box, titleBox: title?.box ?? null, path: [], layout: null, isDown: event.button === 0, wasChecked: checkedState(element), isOnBlank, changes: recorder.changes, before };
  if (editable) noteCaretStep(editable, step);
}

/**
 * Opening a list is no step, unless a field saves itself as it is left, or the press may close a menu.
 * @param {HTMLSelectElement} list @param {number} at @param {boolean} leavesEdit
 */
function recordOpening(list, at, leavesEdit) {
  recordHovers(list, at);
  const closesPopup = !list.multiple && list.size <= 1 && hasPopupBeside(list);
  const target = (leavesEdit || closesPopup) && !isDisabled(list) ? nameElement(list) : null;
  if (!target) return;
  const step = recordStep({ do: closesPopup ? "click" : "focus", target }, at);
  if (!closesPopup) retractIfIdle(step, () => true);
}

/** @param {PointerEvent} event */
function onPointerMove(event) {
  if (!pressing?.isDown || !event.buttons) return;
  pressing.path.push({ x: event.clientX, y: event.clientY });
  pressing.layout ??= new Map(inTreeOrder().slice(0, MAX_WATCHED).map((element) => [element, element.getBoundingClientRect()]));
}

/** @param {PointerEvent} event */
function onPointerUp(event) {
  noteInput();
  const press = pressing;
  if (!press?.isDown) return;
  press.isDown = false;
  const { element, step, start } = press;
  const end = { x: event.clientX, y: event.clientY };
  const hit = elementAt(end.x, end.y);
  const released = hit && pressedElement(hit);
  const hasMoved = Math.hypot(end.x - start.x, end.y - start.y) >= DRAG_THRESHOLD;
  const { left, top } = element.getBoundingClientRect();
  const isShakyClick = released === element && !step.target?.at && Math.hypot(left - press.box.left, top - press.box.top) < 2 && (PRESSED_ROLES.has(roleOf(element)) || getSelection()?.isCollapsed);
  if (hasMoved && !isShakyClick && !asField(element)) {
    const isChoice = (/** @type {Element} */ at) => /^(option|menuitem)/.test(roleOf(at));
    // In a list that opens on mouse down, releasing chooses an option.
    const choice = released && isChoice(released) && !isChoice(element) ? nameElement(released) : null;
    return void (choice ? recordStep({ do: "click", target: choice }) : recordDrag(press, end));
  }
  if (Date.now() - step.at > LONGEST_CLICK && !editableOf(element)) warnUser("A long press cannot be recorded. A replay makes a plain click of it.");
  keepCaretPoint(press);
  if (press.isOnBlank) retractIfIdle(step, () => recorder.changes === press.changes);
  if (/^(checkbox|switch|radio)$/.test(roleOf(element)) && !isToggleInput(element)) {
    setTimeout(() => {
      if (step.do === "click" && element.isConnected && checkedState(element) !== press.wasChecked) amendStep(step, { do: press.wasChecked ? "uncheck" : "check" });
    }, IMMEDIATE_MS);
  }
}

/** @param {MouseEvent} event */
function onDoubleClick(event) {
  const hit = deepTarget(event);
  const option = hit instanceof HTMLOptionElement && nameElement(hit);
  if (option) {
    // Its first click makes the choice too.
    if (lastChoice?.step === recorder.lastStep) retractStep(lastChoice.step);
    return void recordStep({ do: "dblclick", target: option });
  }
  const [second, first] = [pressing, pressing?.before];
  // A double click toggles a checkbox twice, too fast to attribute requests to either step.
  const isPress = (/** @type {Press} */ { step }) => /^(click|check|uncheck)$/.test(step.do);
  if (!second || !first || !isPress(first) || !isPress(second) || first.element !== second.element) return;
  retractStep(Object.assign(second.step, { do: "" }), first.step);
  amendStep(first.step, { do: "dblclick" });
  const editable = editableOf(first.element);
  if (editable) noteCaretStep(editable, first.step);
  pressing = null;
}

/** @param {MouseEvent} event */
function onContextMenu(event) {
  const press = pressing;
  if (press?.step.do !== "rightclick") return;
  setTimeout(() => {
    if (event.defaultPrevented) return;
    retractIfIdle(press.step, () => recorder.changes === press.changes);
    if (!editableOf(press.element)) warnUser("What you choose in the browser's own menu is not recorded.");
  });
}

/** The state to which a person has just set a box, before the page can set it back. @type {{box: Element, isChecked: boolean, target: RecordedTarget | null, at: number} | null} */
let toggling = null;

/** A label and the keyboard also click a checkbox. @param {MouseEvent} event */
function onClick(event) {
  const hit = deepTarget(event);
  const box = hit && pressedElement(hit);
  if (!box || !isToggleInput(box)) return;
  const isPressed = pressing?.element === box && pressing.step === recorder.lastStep && pressing.step.do === "click";
  // A click on its label has yet to reach the box, and a script may pass it on.
  const isChecked = hit === box ? box.checked : box.type === "radio" || !box.checked;
  toggling = { box, isChecked, at: Date.now(), target: isPressed ? null : nameElement(box) };
}

function recordToggle() {
  if (!toggling) return;
  const { box, isChecked, target, at } = toggling;
  toggling = null;
  const action = { do: isChecked ? "check" : "uncheck" };
  if (!target && pressing?.element === box) amendStep(pressing.step, action);
  const step = target ? recordStep({ ...action, target }, at) : pressing?.element === box ? pressing.step : null;
  verifyToggle = onceWithin(TOGGLE_TIMEOUT, () => {
    if (step?.do === action.do && isPresent(box) && checkedState(box) !== isChecked) amendStep(step, { do: "click" });
  });
}

/** Turns the latest toggle into a click if the state did not change, as when the page asks to confirm. @type {(() => void) | null} */
let verifyToggle = null;

/** The step that opened a file chooser becomes the upload. @param {Element} field */
function watchChooser(field) {
  const step = recorder.lastStep;
  if (!(field instanceof HTMLInputElement) || step?.do !== "click") return warnOfLostInput("This upload cannot be recorded. Open the file chooser with a click.");
  const watching = new AbortController();
  const chosen = () => {
    watching.abort();
    const values = [...(field.files ?? [])].map((file) => file.name);
    if (values.length) amendStep(step, { do: "upload", values, field: { name: captionOf(field) } });
    else retractStep(step);
  };
  // Use `input`, because pages often clear the field on `change`.
  for (const type of ["input", "cancel"]) field.addEventListener(type, chosen, { capture: true, signal: watching.signal });
}
