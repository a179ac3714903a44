// Lists what a person could use now: visible, enabled and uncovered. It changes nothing in the page.
async () => {
  const ROLES = `button checkbox columnheader combobox gridcell link menuitem menuitemcheckbox
    menuitemradio option radio slider spinbutton switch tab textbox treeitem`.split(/\s+/);
  const CONTROLS = `a[href], button, input, select, summary, textarea, [contenteditable=true],
    ${ROLES.map((role) => `[role=${role}]`)}`;
  // A walk stays on its site, and opens none of the browser's own windows.
  const avoided = (element) => {
    const link = element.closest('a[href]');
    const leaves = link && link.origin !== location.origin && link.protocol !== 'javascript:';
    return leaves || element.matches('[type=file], [type=color], [type=password], #save');
  };
  const parent = (node) => node.assignedSlot ?? node.parentElement ?? node.parentNode?.host;
  const cursor = (element) => element && getComputedStyle(element).cursor;

  function* elements(root) {
    for (const element of root.querySelectorAll('*')) {
      yield element;
      if (element.shadowRoot) yield* elements(element.shadowRoot);
    }
  }

  function kindOf(element) {
    if (element.matches('select:not([multiple])')) return 'select';
    if (element.matches('[type=range], [role=slider]')) return 'slider';
    const typed = 'textarea, input:not([type=checkbox], [type=radio], [type=button], [type=submit])';
    if (element.matches(`:is(${typed}):not([readonly]), [contenteditable=true]`)) {
      const numeric = '[type=number], [type=date], [inputmode=numeric], [role=spinbutton]';
      if (element.matches(numeric)) return 'number';
      return element.matches('[role=combobox], [type=search]') ? 'search' : 'text';
    }
    if (element.matches('[role=gridcell]:not(button)')) return 'cell';
    if (element.matches(CONTROLS)) return 'button';
    const own = cursor(element);
    if (own === cursor(parent(element))) return undefined;
    return { pointer: 'button', move: 'handle', grab: 'handle' }[own];
  }

  function pointOf(element) {
    const box = element.getClientRects()[0];
    if (!box || box.width < 3 || box.height < 3) return undefined;
    const [x, y] = [box.left + box.width / 2, box.top + box.height / 2].map(Math.round);
    let hit = element.getRootNode().elementFromPoint(x, y);
    if (hit && avoided(hit)) return undefined;
    while (hit && hit !== element) hit = parent(hit);
    return hit && [x, y];
  }

  function describe(element) {
    const words = [
      element.ariaLabel,
      element.getAttribute('label'),
      element.labels?.[0]?.firstChild?.textContent,
      element.placeholder,
      element.isContentEditable ? '' : element.innerText,
      element.name,
      element.classList[0],
    ].find((text) => typeof text === 'string' && text.trim());
    return `${element.role ?? element.localName} ${(words ?? '').trim().replace(/\s+/g, ' ').slice(0, 40)}`;
  }

  // A person waits for a menu to open, but not for a spinner to stop.
  const ending = document.getAnimations().filter((a) => a.effect.getComputedTiming().endTime < 1000);
  const patience = new Promise((done) => setTimeout(done, 1000));
  await Promise.race([Promise.allSettled(ending.map((animation) => animation.finished)), patience]);

  const counts = {};
  const things = [];
  for (const element of elements(document)) {
    const kind = element.checkVisibility({ visibilityProperty: true }) && kindOf(element);
    if (!kind || avoided(element) || element.matches(':disabled, [aria-disabled=true]')) continue;
    const point = pointOf(element);
    if (!point) continue;
    const words = describe(element);
    counts[words] = (counts[words] ?? 0) + 1;
    const name = counts[words] > 1 ? `${words} (${counts[words]})` : words;
    const family = `${element.localName} ${element.role} ${element.classList[0]}`;
    things.push({ name, kind, family, x: point[0], y: point[1], options: element.options?.length ?? 0 });
  }

  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  // After a Tab past the last field, keys would go to the browser's address bar.
  const takesKeys = document.hasFocus() && focused && focused !== document.body && !avoided(focused);
  return { things, focus: takesKeys ? (kindOf(focused) ?? 'other') : null };
}
