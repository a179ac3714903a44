// The role and states on a snapshot's line. Roles are `roleOf`'s, except where Playwright's differ.

/** @param {string} words */
const roleSet = (words) => new Set(words.split(" "));

const ARIA_ROLES = new Set([
  ...Object.values(TAG_ROLES), ...Object.values(INPUT_ROLES), ...NAMED_BY_CONTENT,
  ...roleSet("alert alertdialog application combobox directory document feed generic grid listbox log mark marquee menu menubar"),
  ...roleSet("note radiogroup scrollbar tablist tabpanel timer toolbar tree treegrid"),
]);

const OTHER_TAG_ROLES = new Map([["datalist", "listbox"], ["dfn", "term"], ["html", "document"], ["mark", "mark"], ["summary", "generic"]]);

/** The parts of a table or a list that is only there for layout. */
const LAYOUT_PARTS = ["table > *", "table > tr > *", "table > * > tr", "table > * > tr > *", ":is(ul,ol) > li", "dl > *"]
  .map((path) => path.replace(" ", ":is([role=none],[role=presentation]) "))
  .join();

/** An empty role means that the element has no line of its own. @param {Element} element */
function lineRoleOf(element) {
  const tag = element.localName;
  if (tag === "iframe" || tag === "frame") return "iframe";
  let role = roleOf(element);
  if (element.hasAttribute("role")) {
    if (ARIA_ROLES.has(role) && role !== "iframe") return role;
    role = element.matches("a[href]") ? "link" : element.matches("input") ? "textbox" : Object.hasOwn(TAG_ROLES, tag) ? (TAG_ROLES[tag] ?? "") : "generic";
  }
  switch (role) {
    case "form":
    case "region":
      return element.matches("[aria-label],[aria-labelledby]") ? role : "generic";
    case "img":
      return element.matches("img[alt='']:not([title],[tabindex],[aria-label],[aria-labelledby],[aria-hidden])") ? "" : role;
    case "textbox":
      return asField(element) ? role : Object.hasOwn(TAG_ROLES, tag) ? (TAG_ROLES[tag] ?? "") : "generic";
    case "combobox":
      return element instanceof HTMLInputElement && !/^(text|search|email|tel|url)$/.test(element.type) ? (INPUT_ROLES[element.type] ?? "textbox") : role;
  }
  if (/^(t[dhr]|tbody|thead|tfoot|li|d[dt])$/.test(tag) && element.matches(LAYOUT_PARTS)) return "";
  return OTHER_TAG_ROLES.get(tag) ?? role;
}

const CHECKED_ROLES = roleSet("checkbox menuitemcheckbox menuitemradio option radio switch treeitem");
const SELECTED_ROLES = roleSet("columnheader gridcell option row rowheader tab treeitem");
const LEVELLED_ROLES = roleSet("heading listitem row treeitem");
const VALIDATED_ROLES = roleSet("application checkbox columnheader combobox gridcell listbox radiogroup rowheader searchbox slider spinbutton switch textbox tree");
const EXPANDED_ROLES = roleSet(
  "application button checkbox columnheader combobox gridcell link listbox menuitem menuitemcheckbox menuitemradio row rowheader switch tab treeitem",
);
const DISABLED_ROLES = new Set([
  ...CHECKED_ROLES, ...VALIDATED_ROLES, ...EXPANDED_ROLES, ...roleSet("grid group menu menubar scrollbar separator tablist toolbar treegrid"),
]);

/**
 * @typedef {{checked?: true | "mixed", disabled?: true, expanded?: true, active?: true, invalid?: true | "grammar" | "spelling",
 *   level?: number, pressed?: true | "mixed", selected?: true}} States
 */

/** The states that are on, in the order in which they are printed. @param {Element} element @param {string} role @param {boolean} isAriaDisabled */
function statesOf(element, role, isAriaDisabled) {
  /** @type {States} */
  const states = {};
  const aria = (/** @type {string} */ name) => element.getAttribute(`aria-${name}`)?.toLowerCase();
  if (CHECKED_ROLES.has(role)) {
    const checked = isToggleInput(element) ? (element.indeterminate ? "mixed" : String(element.checked)) : aria("checked");
    if (checked === "true" || checked === "mixed") states.checked = checked === "true" || checked;
  }
  if (DISABLED_ROLES.has(role) && (isAriaDisabled || element.matches(":disabled:not(fieldset,select:disabled :not([disabled]))"))) states.disabled = true;
  if (EXPANDED_ROLES.has(role) && aria("expanded") === "true") states.expanded = true;
  // Every frame has an active element, whether or not it has the focus.
  if (element === document.activeElement && (window === top || document.hasFocus())) states.active = true;
  const invalid = VALIDATED_ROLES.has(role) && aria("invalid")?.trim();
  if (invalid && invalid !== "false") states.invalid = invalid === "grammar" || invalid === "spelling" ? invalid : true;
  const level = LEVELLED_ROLES.has(role) ? Number(/^h([1-6])$/.exec(element.localName)?.[1] ?? aria("level")) : 0;
  if (Number.isSafeInteger(level) && level > 0) states.level = level;
  const pressed = role === "button" && aria("pressed");
  if (pressed === "true" || pressed === "mixed") states.pressed = pressed === "true" || pressed;
  if (SELECTED_ROLES.has(role) && (element instanceof HTMLOptionElement ? element.selected : aria("selected") === "true")) states.selected = true;
  return states;
}
