// Reports a step's effects: a confirmation, a panel that opened, or a cookie banner that closed.

const NOTICES = "[role=status],[role=alert],[aria-live=polite],[aria-live=assertive],output," +
  ["toast", "notice", "notif", "flash", "success", "snack", "message", "alert", "banner"].map((word) => `[class*=${word} i]`).join();
const DONE = "saved|created|added|updated|changed|deleted|removed|moved|sent|submitted|published|uploaded|imported|renamed|archived|restored|approved|paid|refunded|placed|booked|confirmed|completed|closed|cancell?ed|stored|done";
const SAYS_DONE = new RegExp(`\\b(${DONE}|success\\w*|thank you)\\b`, "i");
/** Outside a notice, the whole sentence must read as a confirmation. */
const IS_ABOUT_DONE = new RegExp(`\\bsuccessful|^thank you\\b|\\b(has|have) been (${DONE})\\b|^([^ ]+ ){0,4}(${DONE})[.!]$`, "i");
const SAYS_FAILED = /\b(not|no|never|cannot|unable|fail\w*|error|invalid|unsaved|will|would|sure|ago)\b|n['’]t\b|\?|(\.\.\.|…)$/i;
const LONGEST_CONFIRMATION = 200;
/** With more matches than this, they are ordinary page content. */
const MAX_CONFIRMATIONS = 20;
const CONSENT_WORDS = /\bcookie/i;
/** Tells a consent banner from a shop that sells cookies. */
const USE_WORDS = /\b(us(e|es|ing|a|amos)|utili[sz]\w+|verwend\w+|nutz\w+|gebruik\w*|consent|policy|privacy|settings|preferences|accept\w*|site|website)\b/i;

/** @param {number} at @param {string} kind @param {object} [details] */
function remark(at, kind, details) {
  sendToHost("remark", { at, remark: { kind, ...details } });
}

/** The confirmations that the last scan found. @type {Set<string>} */
let shownConfirmations = new Set();

function findConfirmations() {
  const roots = allRoots();
  const isGreen = (/** @type {Element} */ at) => /(^|[\s_-])(success|positive)/i.test(at.getAttribute("class") ?? "");
  /** @type {Set<string>} */
  const shown = new Set();
  const green = new Set(selectAll(NOTICES, roots).filter((at) => isGreen(at) && !at.matches("a,button,input") && (at.textContent ?? "").length < 1000));
  for (const text of textNodes(roots)) {
    if (shown.size >= MAX_CONFIRMATIONS) break;
    const isSuccess = green.size > 0 && /\p{L}{3}/u.test(text.data) && closestWhere(text.parentElement, (at) => green.has(at));
    if (!isSuccess && !SAYS_DONE.test(text.data)) continue;
    const block = closestWhere(parentOf(text), (at) => !isInline(getComputedStyle(at)));
    const isElse = (/** @type {Element} */ at) => at === panel.host || isEditingHost(at) || at.matches("a,button,label,select,textarea,th,dt,nav,tr,[role=row],[role=option],[role=tab]");
    if (!block || !isVisible(block) || block.clientHeight < 4 || closestWhere(parentOf(text), isElse)) continue;
    const sentences = textOf(block).split(/(?<=[\p{L}\p{N}"”)][.!]) (?=\p{Lu})|(?<=\p{L}:) /u);
    const sentence = sentences.find((own) => SAYS_DONE.test(own)) ?? (isSuccess ? sentences[0] : "");
    const notice = [...lineage(parentOf(text))].slice(0, 6).find((at) => at.matches(NOTICES) && textOf(at).length < 3 * LONGEST_CONFIRMATION);
    const isFailure = SAYS_FAILED.test(sentence ?? "") || /error|danger|warn|negative/i.test(notice?.getAttribute("class") ?? "");
    if (!sentence || sentence.length > LONGEST_CONFIRMATION || isFailure || !(notice || IS_ABOUT_DONE.test(sentence)) || shown.has(sentence)) continue;
    shown.add(sentence);
    const data = [...block.querySelectorAll("a,b,strong,em,i,code,q,time,button")].filter((part) => !containsDeep(part, text.parentElement ?? part)).map((part) => textOf(part));
    if (!shownConfirmations.has(sentence)) remark(Date.now(), "confirmation", { text: sentence, data, isNotice: Boolean(notice) });
  }
  shownConfirmations = shown;
}

/** @param {Node[]} roots @returns {Generator<Text>} */
function* textNodes(roots) {
  for (const root of roots) {
    for (const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT); walker.nextNode(); ) {
      const text = /** @type {Text} */ (walker.currentNode);
      if (!UNRENDERED.has(text.parentElement?.localName ?? "")) yield text;
    }
  }
}

let hasActed = false;
/** Elements that appeared soon after input, and so may be caused by it. @type {WeakSet<Element>} */
const prompted = new WeakSet();
let endPressWatch = () => {};

/** @param {Iterable<Node>} nodes @param {string | null} attribute The one that changed, if they were there before. */
function notePrompted(nodes, attribute) {
  if (Date.now() - (recorder.lastStep?.at ?? 0) > 1500 || !/^(|open|hidden|style|class)$/.test(attribute ?? "")) return;
  for (const node of nodes) if (node instanceof Element && !node.matches("html,body") && (!attribute || hiddenElements.has(node))) prompted.add(node);
}

/** Called as a click is recorded, before the page reacts. @param {Element} element @param {number} at */
function watchPress(element, at) {
  // A menu closes by itself, so its state is not recorded.
  const isToggle = !element.matches("[aria-haspopup]:not([aria-haspopup=false]),[role=combobox],[role=tab],[role=treeitem],[role=row],a[href]:not([href^='#']),input");
  const wasOn = isToggle && !/checkbox|radio|switch/.test(roleOf(element)) ? switchState(element) : null;
  const banner = bannerAround(element);
  if (banner) remark(at, "inBanner", { text: banner.text, isUnprompted: !closestWhere(element, (outer) => prompted.has(outer)) });
  if (wasOn === null && !banner) return;
  let [isOn, isClosed] = [wasOn, false];
  const isDisclosure = element.matches("summary,:is(h1,h2,h3,h4,h5,h6,[role=heading]) > *");
  const look = (isLeaving = false) => {
    const now = wasOn === null || !element.isConnected ? isOn : switchState(element);
    if (now !== isOn) remark(at, "toggled", { isOn: (isOn = now) === wasOn ? null : now, isDisclosure });
    if (banner && !isClosed && (isClosed = isLeaving || !isVisible(element) || [...lineage(element)].some(isConcealed))) remark(at, "bannerClosed");
  };
  const watching = new AbortController();
  const timer = setInterval(look, 50);
  addEventListener("beforeunload", () => look(true), { signal: watching.signal });
  const end = (endPressWatch = () => {
    if (!watching.signal.aborted) look();
    clearInterval(timer);
    watching.abort();
  });
  setTimeout(end, 2000);
}

/** @param {Element} element */
function bannerAround(element) {
  const floats = (/** @type {Element} */ at) => at.matches("dialog,[role=dialog],[role=alertdialog],[id*=cookie i],[class*=cookie i],[id*=consent i]") || /fixed|sticky/.test(getComputedStyle(at).position);
  const box = [...lineage(parentOf(element))].find((at) => floats(at) && !at.matches("html,body") && CONSENT_WORDS.test(textOf(at)));
  // An app's shell may have a fixed position too.
  if (!box || box.querySelector("main,table,input:is([type=text],[type=password],[type=email],[type=number])")) return null;
  const said = [...textNodes([box])].filter((text) => !text.parentElement?.closest("a,button") && isVisible(parentOf(text) ?? box)).map((text) => normalise(text.data));
  const [longest] = said.filter((text) => CONSENT_WORDS.test(text)).sort((one, other) => other.length - one.length);
  const isAboutUse = longest && USE_WORDS.test(longest);
  return isAboutUse ? { text: longest.length > 60 ? longest.slice(0, 60).replace(/ \S*$/, "") : longest } : null;
}

/** Whether the page offers to sign out, or keeps a token. */
function looksSignedIn() {
  const says = (/** @type {Element} */ at) => /\b(log|sign)[ _-]?(out|off)\b/i.test(`${at.getAttribute("href") ?? at.getAttribute("action")} ${at.matches("form") ? "" : at.textContent}`);
  const stored = () => [localStorage, sessionStorage].flatMap((storage) => Object.values(storage).map(String));
  return selectAll("a,button,form,[role=menuitem]").some(says) || (location.origin !== "null" && stored().some((value) => /\beyJ[\w-]+\.[\w-]+\./.test(value)));
}

recorder.beforeStep = () => {
  endPressWatch();
  if (!hasActed && window === top) {
    const { timeZone: timezone } = Intl.DateTimeFormat().resolvedOptions();
    const presentation = { languages: navigator.languages, timezone, viewport: [innerWidth, innerHeight], agent: navigator.userAgent };
    sendToHost("begun", { presentation, isSignedIn: looksSignedIn() });
  }
  hasActed = true;
};
