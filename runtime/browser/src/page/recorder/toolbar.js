// The recorder's toolbar. It intercepts input by position, before the page sees it,
// so it works above a modal dialog and never takes the focus.

/** @typedef {{mode: typeof recorder.mode, steps: number, message: string, isWarning: boolean, corner: [number, number]}} PanelState */

const PANEL_STYLE = `
  * { box-sizing: border-box; }
  [popover] { all: initial; position: fixed; inset: 0; pointer-events: none; direction: ltr; font: 500 12px/16px system-ui, sans-serif; color: #f4f4f5; }
  [popover]::backdrop { display: none; }
  .dock { position: absolute; display: flex; flex-direction: column; align-items: flex-end; gap: 6px; }
  .bar, .message { background: #1c1c21; box-shadow: 0 0 0 1px #ffffff24, 0 4px 16px #0005; }
  .bar { display: flex; height: 44px; padding: 4px; border-radius: 12px; pointer-events: auto; user-select: none; }
  .grip { display: flex; align-items: center; gap: 7px; width: 84px; padding-left: 10px; cursor: grab; white-space: nowrap; color: #c4c4cc; }
  .dot { flex: none; width: 9px; height: 9px; border-radius: 50%; background: #ff5257; box-shadow: 0 0 0 3px #ff525733; }
  .paused .dot { background: #8b8b95; box-shadow: none; }
  .tool { display: grid; place-items: center; align-content: center; gap: 1px; width: 52px; border-radius: 8px; font-size: 10px; line-height: 12px; cursor: pointer; }
  .tool.under { background: #ffffff1f; }
  .tool.chosen { background: #3e63dd; }
  svg { width: 16px; height: 16px; fill: none; stroke: currentColor; stroke-width: 1.5; stroke-linecap: round; stroke-linejoin: round; }
  .message { max-width: 352px; padding: 6px 10px; border-radius: 8px; font-weight: 400; overflow-wrap: anywhere; }
  .message.warning { background: #ffd666; color: #33260a; }
  .message:empty, .outline:not([style]) { display: none; }
  .outline { position: absolute; border-radius: 3px; outline: 2px solid #3e63dd; background: #3e63dd22; }
`;

const PANEL_TOOLS = /** @type {const} */ ([
  { tool: "pause", label: "Pause", icon: "M5.5 3v10M10.5 3v10", tip: "Leave out what you do next" },
  { tool: "check", label: "Check", icon: "M3 8.5l3.5 3.5L13 4.5", tip: "Click a text that must be there on every run" },
  { tool: "read", label: "Read", icon: "M3.5 5V3h9v2M8 3v10M6 13h4", tip: "Click a value to make it an output" },
  { tool: "table", label: "Table", icon: "M2.5 3h11v10h-11zM2.5 6.5h11M6.5 3v10", tip: "Click a table to make it an output" },
  { tool: "gate", label: "Gate", icon: "M8 2l5 2v4c0 3-2 5-5 6-3-1-5-3-5-6V4z", tip: "Ask for approval before the last step" },
]);

const panel = {
  /** @type {HTMLElement | null} */
  host: null,
  /** @type {ShadowRoot | null} */
  root: null,
  /** @type {PanelState} */
  state: { mode: "record", steps: 0, message: "", isWarning: false, corner: [16, 16] },
  /** The tool that the pointer is on. */
  under: "",
  /** @type {Point | null} */
  grabbedAt: null,
  /** A press that began on the toolbar is hidden from the page until it ends. */
  ownsPress: false,
  shift: 0,
  fading: 0,
};

/** @param {string} selector */
function panelPart(selector) {
  return /** @type {HTMLElement | null} */ (panel.root?.querySelector(selector) ?? null);
}

/** Built from nodes and a constructed sheet, which no content security policy forbids. */
function buildPanel() {
  /** @param {ParentNode} parent @param {string} className */
  const add = (parent, className) => parent.appendChild(Object.assign(document.createElement("div"), { className }));
  panel.host = document.createElement("refrain-recorder");
  panel.host.style.setProperty("display", "contents", "important");
  panel.root = panel.host.attachShadow({ mode: "closed" });
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(PANEL_STYLE);
  panel.root.adoptedStyleSheets = [sheet];
  const layer = Object.assign(add(panel.root, "layer"), { popover: "manual" });
  add(layer, "outline");
  if (window !== top) return;
  const dock = add(layer, "dock");
  add(dock, "message");
  const bar = add(dock, "bar");
  const grip = add(bar, "grip");
  add(grip, "dot");
  add(grip, "count");
  for (const { tool, label, icon } of PANEL_TOOLS) {
    const button = add(bar, `tool ${tool}`);
    const drawing = button.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
    drawing.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path")).setAttribute("d", icon);
    add(button, "label").textContent = label;
  }
}

/** @param {boolean} [raises] Puts it above what the page has since put in the top layer. */
function drawPanel(raises = false) {
  const { mode, steps, message, isWarning, corner } = panel.state;
  // A frame has no bar, and draws only the outline of what is being picked.
  if (!recorder.hasPanel || !(document.documentElement instanceof HTMLElement) || document.readyState === "loading" || (window !== top && !isPicking())) return panel.host?.remove();
  if (panel.host?.ownerDocument !== document) buildPanel();
  if (panel.host && !panel.host.isConnected) document.documentElement.append(panel.host);
  if (raises) panelPart(".layer")?.togglePopover(false);
  panelPart(".layer")?.togglePopover(true);
  if (!isPicking()) panelPart(".outline")?.removeAttribute("style");
  const [dock, note, count, pause] = [".dock", ".message", ".count", ".pause .label"].map(panelPart);
  if (!dock || !note || !count || !pause) return;
  if (!panel.under && !panel.grabbedAt) panel.shift = String(corner) === "16,16" ? clearShift() : 0;
  dock.style.right = `clamp(0px, ${corner[0] + panel.shift}px, 100% - 352px)`;
  dock.style.bottom = `clamp(0px, ${corner[1]}px, 100% - 44px)`;
  dock.classList.toggle("paused", mode === "pause");
  count.textContent = mode === "pause" ? "Paused" : `${steps} step${steps === 1 ? "" : "s"}`;
  pause.textContent = mode === "pause" ? "Resume" : "Pause";
  panelPart(".pause path")?.setAttribute("d", mode === "pause" ? "M5 3l8 5-8 5z" : PANEL_TOOLS[0].icon);
  for (const { tool } of PANEL_TOOLS) {
    panelPart(`.${tool}`)?.classList.toggle("chosen", tool === mode);
    panelPart(`.${tool}`)?.classList.toggle("under", tool === panel.under);
  }
  const tipOf = (/** @type {string} */ name) => PANEL_TOOLS.find(({ tool }) => tool === name && name !== (mode === "pause" ? "pause" : ""))?.tip ?? "";
  note.textContent = message || (isPicking() ? `${tipOf(mode)}. Esc cancels.` : tipOf(panel.under));
  note.classList.toggle("warning", isWarning && message !== "");
}

/** How far to the left the bar must go from its corner, so as not to cover a control. */
function clearShift() {
  const covers = (/** @type {number} */ shift) =>
    [20, 100, 180, 260, 340].flatMap((across) => [22, 50].map((up) => elementAt(innerWidth - 16 - shift - across, innerHeight - up)))
      .some((hit) => closestWhere(hit, (at) => at.matches("button,input,select,[role=button]")));
  return [0, Math.round(innerWidth / 2) - 192, innerWidth - 384].find((shift) => shift >= 0 && !covers(shift)) ?? 0;
}

/** @param {PanelState} state */
function showState(state) {
  if (state.mode !== recorder.mode) {
    endEdit();
    [recorder.mode, recorder.lastStep, pressing, scrolling] = [state.mode, null, null, null];
  }
  const kept = state.message || state.mode !== panel.state.mode ? {} : { message: panel.state.message, isWarning: panel.state.isWarning };
  panel.state = { ...state, ...kept };
  if (state.message) {
    clearTimeout(panel.fading);
    panel.fading = setTimeout(() => ((panel.state.message = ""), drawPanel()), state.isWarning ? 8000 : 2500);
  }
  drawPanel();
}

function isPicking() {
  return recorder.mode !== "record" && recorder.mode !== "pause";
}

/** @param {typeof recorder.mode} mode */
function chooseMode(mode) {
  showState({ ...panel.state, mode, message: "" });
  sendToHost("mode", { mode });
}

/** Handles an event if it is meant for the toolbar, and says whether it was. @param {Event} event */
function panelHandles(event) {
  if (event instanceof KeyboardEvent && event.type === "keydown" && event.key === "Escape" && isPicking()) return chooseMode("record"), true;
  if (!(event instanceof MouseEvent) || event instanceof WheelEvent || event instanceof DragEvent || (event.type === "click" && event.detail === 0)) return false;
  const { clientX: x, clientY: y } = event;
  const isOn = (/** @type {string} */ part) => {
    const box = panelPart(part)?.getBoundingClientRect();
    return box !== undefined && x >= box.left && x < box.right && y >= box.top && y < box.bottom;
  };
  const isOnBar = isOn(".bar");
  const tool = isOnBar ? PANEL_TOOLS.find(({ tool }) => isOn(`.${tool}`))?.tool : undefined;
  if (event.type === "pointerdown") {
    panel.ownsPress = isOnBar || isPicking();
    if (panel.ownsPress) endEdit();
    if (tool === "gate") sendToHost("gate");
    else if (tool) chooseMode(tool === recorder.mode ? "record" : tool);
    else if (isOnBar) panel.grabbedAt = { x, y };
    else if (isPicking()) pick(deepTarget(event));
  } else if (event.type === "pointermove") {
    followPointer({ x, y }, tool ?? "", isOnBar ? null : deepTarget(event));
  } else if (event.type === "pointerup" && panel.grabbedAt) {
    panel.grabbedAt = null;
    sendToHost("moved", { corner: panel.state.corner });
  }
  return /move|over/.test(event.type) ? panel.grabbedAt !== null || (isOnBar && !event.buttons) : panel.ownsPress;
}

/** @param {Point} point @param {string} tool @param {Element | null} hit */
function followPointer(point, tool, hit) {
  const { grabbedAt, state } = panel;
  if (grabbedAt) {
    state.corner = [Math.round(state.corner[0] + panel.shift - point.x + grabbedAt.x), Math.round(state.corner[1] - point.y + grabbedAt.y)];
    [panel.grabbedAt, panel.shift] = [point, 0];
  }
  if (grabbedAt || tool !== panel.under) {
    panel.under = tool;
    drawPanel();
  }
  const [outline, box] = [panelPart(".outline"), isPicking() ? pickedElement(hit)?.getBoundingClientRect() : null];
  if (outline && box) outline.style.cssText = `left:${box.left}px;top:${box.top}px;width:${box.width}px;height:${box.height}px`;
  else outline?.removeAttribute("style");
}

/** @param {Element | null} hit */
function pickedElement(hit) {
  return recorder.mode === "table" ? closestWhere(hit, isTable) : (editableOf(hit) ?? hit);
}

/** Records a check or a read of the clicked element. @param {Element | null} hit */
function pick(hit) {
  const [element, { mode }] = [pickedElement(hit), recorder];
  if (!element) return warnUser("There is no table here. Click inside one, or press Esc.");
  if (takesSecret(element)) return warnUser("A field that holds a secret cannot be read or checked.");
  const text = textOf(element);
  const target = nameElement(element, { ignoresText: mode !== "check" });
  if (!target) return warnUser("That element has no box that a replay could find.");
  chooseMode("record");
  recordHovers(element, Date.now());
  if (mode !== "check") return void recordStep({ do: mode === "table" ? "table" : asField(element) ? "value" : "read", target, field: { name: captionOf(element) } });
  // A check matches a part, so a long text is cut between words.
  const words = text.length > MAX_NAME_LENGTH ? text.slice(0, MAX_NAME_LENGTH).replace(/ \S*$/, "") : text;
  recordStep({ do: "expect", target: { ...target, print: {}, chains: words ? [[{ kind: "text", text: words }]] : target.chains } });
}
