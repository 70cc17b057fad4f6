// Finds the elements to which a style sheet's `content` may give words. No mutation tells of those, and asking every
// element for its ::before and ::after in every frame would cost too much.

/** A `content` that has a letter or a digit in a string, or takes its text from elsewhere. */
const MAY_BE_WORDS = /attr\(|var\(|^(?!url\()[^"]*"[^"]*[\p{L}\p{N}]/u;
const PSEUDO_ELEMENT = /::?(before|after)\b/g;

class GeneratedContent {
  /** @type {Set<Document | ShadowRoot>} */
  roots = new Set();
  /** Each sheet's selectors, with the number of rules that it had when it was read. @type {WeakMap<CSSStyleSheet, {count: number, selectors: string[]}>} */
  sheets = new WeakMap();
  /** As they were at the last look. @type {Set<Element>} */
  found = new Set();

  /** @param {Document | ShadowRoot} root @returns {void} */
  watch(root) {
    this.roots.add(root);
  }

  /** @param {Element} element @returns {boolean} */
  mayHave(element) {
    return this.found.has(element);
  }

  /** Looks again. @returns {Set<Element>} */
  elements() {
    this.found = new Set();
    for (const root of this.roots) {
      if (!root.isConnected) this.roots.delete(root);
      for (const sheet of [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])]) {
        for (const selector of this.selectorsOf(sheet)) for (const element of root.querySelectorAll(selector)) this.found.add(element);
      }
    }
    return this.found;
  }

  /** @param {CSSStyleSheet} sheet @returns {string[]} */
  selectorsOf(sheet) {
    const rules = rulesOf(sheet);
    // Another site's sheet cannot be read. Its words are found on the elements that have a class and no content of their own.
    if (!rules) return ["[class]:empty"];
    let known = this.sheets.get(sheet);
    if (known?.count !== rules.length) this.sheets.set(sheet, (known = { count: rules.length, selectors: joined(wordSelectors(rules, ":root")) }));
    return known.selectors;
  }
}

/** @param {CSSStyleSheet} sheet @returns {CSSRuleList | null} */
function rulesOf(sheet) {
  try {
    return sheet.cssRules;
  } catch {
    return null;
  }
}

/** @param {CSSRuleList | null} rules @param {string} outer what `&` stands for @returns {string[]} */
function wordSelectors(rules, outer) {
  return [...(rules ?? [])].flatMap((rule) => {
    if (rule instanceof CSSImportRule) return wordSelectors(rule.styleSheet && rulesOf(rule.styleSheet), outer);
    const inner = "cssRules" in rule ? /** @type {CSSRuleList} */ (rule.cssRules) : null;
    if (!(rule instanceof CSSStyleRule)) return wordSelectors(inner, outer);
    const hasWords = MAY_BE_WORDS.test(rule.style.content);
    if (!hasWords && !inner?.length) return [];
    const own = rule.selectorText.replace(PSEUDO_ELEMENT, ":is(*)").replace(/(?<!\\)&/g, () => `:is(${outer})`);
    return [...(hasWords ? [own] : []), ...wordSelectors(inner, own)];
  });
}

/** One query for all. `:is` passes over a selector that it does not know. @param {string[]} selectors @returns {string[]} */
function joined(selectors) {
  return selectors.length ? [`:is(${selectors.join(", ")})`] : [];
}

const generatedContent = new GeneratedContent();
