// The bar of the recorder, and of a paused run. It intercepts input by position, before the page sees it,
// so it works above a modal dialog and never takes the focus.

/** @typedef {{mode: typeof recorder.mode, tools: ToolName[], caption: string, note: string, isDebugger: boolean, steps: number, message: string, isWarning: boolean, corner: [number, number]}} PanelState */

const PANEL_STYLE = `
  * { box-sizing: border-box; }
  [popover] { all: initial; position: fixed; inset: 0; pointer-events: none; direction: ltr; font: 500 12px/16px system-ui, sans-serif; color: #f4f4f5; }
  [popover]::backdrop { display: none; }
  .dock { position: absolute; display: flex; flex-direction: column; align-items: flex-end; gap: 6px; }
  .bar, .message, .note { background: #1c1c21; box-shadow: 0 0 0 1px #ffffff24, 0 4px 16px #0005; }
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
  .note { max-width: min(560px, 100vw - 32px); max-height: 60vh; overflow: hidden; padding: 8px 10px; border-radius: 8px; font-weight: 400; white-space: pre-wrap; overflow-wrap: anywhere; }
  .note div:first-child { font-weight: 600; }
  .note .added, .note .removed, .note .same { font: 11px/15px ui-monospace, monospace; color: #a1a1aa; }
  .note .added { color: #7ee2a8; }
  .note .removed { color: #ff9592; }
  .message:empty, .note:empty, .outline:not([style]) { display: none; }
  .outline { position: absolute; border-radius: 3px; outline: 2px solid #3e63dd; background: #3e63dd22; }
`;

const panel = {
  /** @type {HTMLElement | null} */
  host: null,
  /** @type {ShadowRoot | null} */
  root: null,
  /** @type {PanelState} */
  state: { mode: "record", tools: [], caption: "", note: "", isDebugger: false, steps: 0, message: "", isWarning: false, corner: [16, 16] },
  /** The tool that the pointer is on. @type {ToolName | ""} */
  under: "",
  /** @type {Point | null} */
  grabbedAt: null,
  /** A press that began on the toolbar is hidden from the page until it ends. */
  ownsPress: false,
  /** Reported when the press ends, as the host may then take the bar away. @type {ToolName | null} */
  pressed: null,
  changedAt: 0,
  shift: 0,
  fading: 0,
};

/** @param {string} selector */
function panelPart(selector) {
  return /** @type {HTMLElement | null} */ (panel.root?.querySelector(selector) ?? null);
}

/** @param {ParentNode} parent @param {string} className */
function addPanelPart(parent, className) {
  return parent.appendChild(Object.assign(document.createElement("div"), { className }));
}

/** Built from nodes and a constructed sheet, which no content security policy forbids. */
function buildPanel() {
  const add = addPanelPart;
  panel.host?.remove();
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
  const note = add(dock, "note");
  for (const line of panel.state.note.split("\n").filter(Boolean)) add(note, { "+": "added", "-": "removed", " ": "same" }[line[0]] ?? "").textContent = line;
  add(dock, "message");
  const bar = add(dock, "bar");
  const grip = add(bar, "grip");
  add(grip, "dot");
  add(grip, "count");
  for (const tool of panel.state.tools) {
    const { label, icon } = PANEL_TOOLS[tool];
    const button = add(bar, `tool ${tool}`);
    const drawing = button.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "svg"));
    drawing.appendChild(document.createElementNS("http://www.w3.org/2000/svg", "path")).setAttribute("d", icon);
    add(button, "label").textContent = label;
  }
}

/** @param {boolean} [raises] Puts it above what the page has since put in the top layer. */
function drawPanel(raises = false) {
  const { mode, tools, caption, steps, message, isWarning, corner } = panel.state;
  // A frame has no bar, and draws only the outline of what is being picked.
  if (!recorder.hasPanel || !tools.length || !(document.documentElement instanceof HTMLElement) || document.readyState === "loading" || (window !== top && !isPicking())) return panel.host?.remove();
  if (panel.host?.ownerDocument !== document) buildPanel();
  if (panel.host && !panel.host.isConnected) document.documentElement.append(panel.host);
  if (raises) panelPart(".layer")?.togglePopover(false);
  panelPart(".layer")?.togglePopover(true);
  if (!isPicking()) panelPart(".outline")?.removeAttribute("style");
  const [dock, note, count, pause] = [".dock", ".message", ".count", ".pause .label"].map(panelPart);
  if (!dock || !note || !count) return;
  if (!panel.under && !panel.grabbedAt) panel.shift = String(corner) === "16,16" ? clearShift() : 0;
  if (panel.state.isDebugger) panelPart(".layer")?.style.setProperty("inset", visibleInset());
  dock.style.right = `clamp(0px, ${corner[0] + panel.shift}px, 100% - ${barWidth()}px)`;
  dock.style.bottom = `clamp(0px, ${corner[1]}px, 100% - 44px)`;
  dock.classList.toggle("paused", mode === "pause");
  count.textContent = caption || (mode === "pause" ? "Paused" : `${steps} step${steps === 1 ? "" : "s"}`);
  if (pause) pause.textContent = mode === "pause" ? "Resume" : "Pause";
  panelPart(".pause path")?.setAttribute("d", PANEL_TOOLS[mode === "pause" ? "run" : "pause"].icon);
  for (const tool of tools) {
    panelPart(`.${tool}`)?.classList.toggle("chosen", tool === mode);
    panelPart(`.${tool}`)?.classList.toggle("under", tool === panel.under);
  }
  const tip = panel.under && panel.under !== mode ? PANEL_TOOLS[panel.under].tip : "";
  note.textContent = message || (isPicking() ? `${PANEL_TOOLS[panel.state.isDebugger ? "pick" : mode].tip}. Esc cancels.` : tip);
  note.classList.toggle("warning", isWarning && message !== "");
}

/** A run has the viewport of its recording, which may not fit the window or the screen. */
function visibleInset() {
  const browserBars = 80;
  const right = innerWidth - Math.min(outerWidth, screen.availWidth - (screenX % screen.availWidth));
  const bottom = innerHeight + browserBars - Math.min(outerHeight, screen.availHeight - (screenY % screen.availHeight));
  return `0 ${Math.max(right, 0)}px ${Math.max(bottom, 0)}px 0`;
}

function barWidth() {
  return 92 + 52 * panel.state.tools.length;
}

/** How far to the left the bar must go from its corner, so as not to cover a control. */
function clearShift() {
  const covers = (/** @type {number} */ shift) =>
    [20, 100, 180, 260, 340, 390, 440].filter((across) => across < barWidth()).flatMap((across) => [22, 50].map((up) => elementAt(innerWidth - 16 - shift - across, innerHeight - up)))
      .some((hit) => closestWhere(hit, (at) => at.matches("button,input,select,[role=button]")));
  return [0, Math.round((innerWidth - barWidth()) / 2) - 16, innerWidth - barWidth() - 32].find((shift) => shift >= 0 && !covers(shift)) ?? 0;
}

/** @param {PanelState} state */
function showState(state) {
  if (state.mode !== recorder.mode) {
    endEdit();
    [recorder.mode, recorder.lastStep, pressing, scrolling] = [state.mode, null, null, null];
  }
  const kept = state.message || state.mode !== panel.state.mode ? {} : { message: panel.state.message, isWarning: panel.state.isWarning };
  if (state.isDebugger && String(state.tools) !== String(panel.state.tools)) panel.changedAt = Date.now();
  const isRebuilt = String([state.tools, state.note]) !== String([panel.state.tools, panel.state.note]);
  panel.state = { ...state, ...kept };
  recorder.hasPanel ||= state.isDebugger;
  if (isRebuilt && panel.host) buildPanel();
  if (isRebuilt) panel.under = "";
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
  if (event instanceof KeyboardEvent && event.type === "keydown" && event.key === "Escape" && isPicking()) return panel.state.isDebugger ? sendToHost("tool", { tool: "cancel" }) : chooseMode("record"), true;
  if (!(event instanceof MouseEvent) || event instanceof WheelEvent || event instanceof DragEvent || (event.type === "click" && event.detail === 0)) return false;
  const { clientX: x, clientY: y } = event;
  const isOn = (/** @type {string} */ part) => {
    const box = panelPart(part)?.getBoundingClientRect();
    return box !== undefined && x >= box.left && x < box.right && y >= box.top && y < box.bottom;
  };
  const isOnBar = isOn(".bar");
  const tool = isOnBar ? panel.state.tools.find((tool) => isOn(`.tool.${tool}`)) : undefined;
  if (event.type === "pointerdown") {
    panel.ownsPress = isOnBar || isPicking();
    if (panel.ownsPress) endEdit();
    if (tool === "pause" || tool === "check" || tool === "read" || tool === "table") chooseMode(tool === recorder.mode ? "record" : tool);
    // The second click of a double click would land on whatever button has taken the first one's place.
    else if (tool) panel.pressed = Date.now() - panel.changedAt > 400 ? tool : null;
    else if (isOnBar) panel.grabbedAt = { x, y };
    else if (isPicking()) pick(deepTarget(event));
  } else if (event.type === "pointermove") {
    followPointer({ x, y }, tool ?? "", isOnBar ? null : deepTarget(event));
  } else if (event.type === "pointerup" && panel.grabbedAt) {
    panel.grabbedAt = null;
    sendToHost("moved", { corner: panel.state.corner });
  } else if (event.type === "pointerup" && panel.pressed) {
    // After the click, which follows in the same task.
    setTimeout(sendToHost, 0, "tool", { tool: panel.pressed });
    panel.pressed = null;
  }
  return /move|over/.test(event.type) ? panel.grabbedAt !== null || (isOnBar && !event.buttons) : panel.ownsPress;
}

/** @param {Point} point @param {ToolName | ""} tool @param {Element | null} hit */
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
  if (recorder.mode === "pick") return hit && (editableOf(hit) ?? pressedElement(hit));
  return recorder.mode === "table" ? closestWhere(hit, isTable) : (editableOf(hit) ?? hit);
}

/** Records a check or a read of the clicked element. @param {Element | null} hit */
function pick(hit) {
  const [element, { mode }] = [pickedElement(hit), recorder];
  if (!element) return warnUser("There is no table here. Click inside one, or press Esc.");
  if (mode !== "pick" && takesSecret(element)) return warnUser("A field that holds a secret cannot be read or checked.");
  const text = textOf(element);
  const target = nameElement(element, { ignoresText: mode === "read" || mode === "table" });
  if (!target) return warnUser("That element has no box that a replay could find.");
  chooseMode("record");
  if (panel.state.isDebugger) panel.pressed = "done";
  recordHovers(element, Date.now());
  if (mode !== "check") return void recordStep({ do: mode === "table" ? "table" : asField(element) ? "value" : "read", target, field: { name: captionOf(element) } });
  // A check matches a part, so a long text is cut between words.
  const words = text.length > MAX_NAME_LENGTH ? text.slice(0, MAX_NAME_LENGTH).replace(/ \S*$/, "") : text;
  recordStep({ do: "expect", target: { ...target, print: {}, chains: words ? [[{ kind: "text", text: words }]] : target.chains } });
}
