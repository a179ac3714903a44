// Runs in a real application, and sends off its page as it is drawn.

/** @param {string} inbox */
function captureOnSignal(inbox) {
  addEventListener("keydown", (event) => event.key === "F9" && void fetch(inbox, { method: "POST", mode: "no-cors", body: JSON.stringify(capturedPage()) }), true);
}

function capturedPage() {
  const root = /** @type {HTMLElement} */ (document.documentElement.cloneNode(true));
  // Pictures are left behind, but keep their room.
  root.querySelectorAll("img").forEach((image, index) => {
    const { width = 0, height = 0 } = document.images[index] ?? {};
    image.removeAttribute("srcset");
    image.src = `data:image/svg+xml,<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}"/>`;
  });
  for (const element of root.querySelectorAll("script,noscript,link,style,meta,base,iframe")) element.remove();
  for (const element of root.querySelectorAll("*")) {
    for (const name of element.getAttributeNames()) if (name.startsWith("on")) element.setAttribute(name, "");
    element.removeAttribute("autofocus");
  }
  const css = [...document.styleSheets, ...document.adoptedStyleSheets].map(rulesInUse).join("\n");
  return { path: location.pathname, html: root.outerHTML.replaceAll(`="${location.origin}/`, '="/'), css: css.replace(/url\("(?!data:)[^"]*"\)/g, "none") };
}

/** @param {CSSStyleSheet | CSSGroupingRule} sheet @returns {string} */
function rulesInUse(sheet) {
  if ("media" in sheet && sheet.media instanceof MediaList && !matchMedia(sheet.media.mediaText).matches) return "";
  const texts = [...sheet.cssRules].map((rule) => {
    if (rule instanceof CSSImportRule) return rule.styleSheet ? rulesInUse(rule.styleSheet) : "";
    if (rule instanceof CSSStyleRule) return selectsSomething(rule.selectorText) ? rule.cssText : "";
    if (rule instanceof CSSMediaRule) return rulesInUse(rule);
    return rule instanceof CSSFontFaceRule || rule instanceof CSSKeyframesRule ? "" : rule.cssText;
  });
  return texts.filter(Boolean).join("\n");
}

/** @param {string} selector */
function selectsSomething(selector) {
  try {
    return document.querySelector(selector.replace(/::[\w-]+/g, "")) !== null;
  } catch {
    return true;
  }
}
