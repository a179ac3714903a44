// What the page can tell about why a step failed.

/** The page's own alerts and validation messages. */
function noticesOnPage() {
  const roots = allRoots();
  const marked = "[role=alert],.errorlist,.errornote,.error,.alert-danger,.alert-error,.invalid-feedback,.flash-error,.negative.message,.errors,.notice-error,[id^=error i],[class*=error-message i]";
  // A "danger zone" section uses error styles too.
  const isSection = (/** @type {Element} */ element) => roleOf(element) === "heading" || (roleOf(element) !== "alert" && element.querySelectorAll("button").length > 1);
  const all = selectAll(marked, roots).slice(0, 200).filter((element) => isVisible(element) && textOf(element) && !element.querySelector("input,select,textarea") && !isSection(element));
  // Keep the outermost, as a message's heading is often marked as an alert too.
  const alerts = all.filter((element) => !all.some((outer) => outer !== element && containsDeep(outer, element)));
  const invalid = selectAll(":user-invalid", roots).flatMap((element) => asField(element) ?? []).filter((field) => !holdsSecret(field));
  const texts = [...alerts.map((alert) => textOf(alert)), ...invalid.map((field) => `${nameOf(field)} ${field.validationMessage}`.trim())];
  return [...new Set(texts)].slice(0, 5).map((text) => shorten(text, 1000));
}

function looksLikeLogin() {
  return selectAll("input[type=password]:not([autocomplete=new-password])").filter(isVisible).length === 1;
}

/** Why nothing matches, and what comes closest. The result must not depend on a secret. @param {Link[]} chain */
function nearMisses(chain) {
  const nothing = { missing: 0, isHidden: false, nearest: [] };
  if (chain.some(probesSecret)) return nothing;
  const lookup = new Lookup();
  const missing = chain.findIndex((_, index) => index === chain.length - 1 || !lookup.containers(chain.slice(0, index + 1)).length);
  const link = chain[missing];
  if (!link) return nothing;
  const isHidden = !(link.partial && link.kind === "text" && showsSecret(markupText)) && new Lookup(true).all(chain.slice(0, missing + 1)).length > 0;
  const isRole = !["css", "xpath", "text", "label", "description", "enabled", ...KIND_ATTRIBUTES.keys()].includes(link.kind);
  const sameKind = isRole ? lookup.all([{ kind: link.kind }]) : [];
  const pool = new Set([...sameKind, ...selectAll(`${CONTROLS},h1,h2,h3${link.kind === "text" ? ",p,li,td" : ""}`, lookup.roots).slice(0, 2000).filter(isVisible)]);
  const wanted = bigramsOf(link.text ?? "");
  const scored = [...pool].slice(0, 2000).map((element) => {
    const own = bigramsOf(shorten(withoutSecrets(nameOf(element) || textOf(element, lookup.texts)), 120));
    const shared = [...own].filter((pair) => wanted.has(pair)).length;
    return { element, score: (2 * shared) / (own.size + wanted.size || 1) + (roleOf(element) === link.kind ? 0.3 : 0) };
  });
  const best = scored.filter(({ score }) => score >= 0.3).sort((one, other) => other.score - one.score);
  return { missing, isHidden, nearest: [...new Set(best.slice(0, 10).map(({ element }) => describeInContext(element, lookup)))].slice(0, 3) };
}

/** @param {string} text */
function bigramsOf(text) {
  const lower = ` ${text.toLowerCase()}`;
  return new Set(Array.from({ length: lower.length - 1 }, (_, index) => lower.slice(index, index + 2)));
}

/** Describes an element with nearby text that tells it from duplicates. @param {Element} element @param {Lookup} lookup */
function describeInContext(element, lookup) {
  const near = GROUPING_ROLES.has(roleOf(element)) ? "" : nearWords(element, lookup);
  return near ? `${describe(element)} (near ${JSON.stringify(near)})` : describe(element);
}
