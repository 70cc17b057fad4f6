// The document as HTML, as it stands: with its shadow roots and what its fields hold, but no password and no script.

const VOID_ELEMENTS = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const LONGEST_SNAPSHOT = 8_000_000;

/** @param {string} text @returns {string} */
function escapeHtml(text) {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll('"', "&quot;");
}

/** @returns {string} */
function snapshot() {
  /** @type {Set<string>} */
  const secrets = new Set();
  /** Pages copy a password into hidden fields and attributes. @param {string} key @param {string} value @returns {string} */
  const withoutSecrets = (key, value) =>
    /^(value$|data-)/.test(key) ? [...secrets].reduce((text, secret) => text.replaceAll(secret, "•••"), value) : value;
  /** @param {Element} element @returns {string} */
  const write = (element) => {
    const name = element.localName;
    if (name === "script") return "";
    const attributes = new Map([...element.attributes].filter((one) => !/^on/.test(one.name)).map((one) => [one.name, one.value]));
    const flag = (/** @type {string} */ key, /** @type {boolean} */ isOn) => (isOn ? attributes.set(key, "") : attributes.delete(key));
    let content = name === "style" ? (element.textContent ?? "") : writeChildren(element);
    if (element instanceof HTMLInputElement || element instanceof HTMLTextAreaElement) {
      const isHidden = isSecret(element);
      if (isHidden) {
        tellSecret(element);
        // A short one would blank out unrelated values.
        for (const secret of [element.value, element.defaultValue]) if (secret.length >= 4) secrets.add(secret);
      }
      if (element instanceof HTMLTextAreaElement) content = isHidden ? "" : escapeHtml(element.value);
      else if (/^(checkbox|radio)$/.test(element.type)) flag("checked", element.checked);
      else if (isHidden || !element.value) attributes.delete("value");
      else attributes.set("value", element.value);
    }
    if (element instanceof HTMLOptionElement) flag("selected", element.selected);
    if (element.shadowRoot) content = `<template shadowrootmode="open">${writeChildren(element.shadowRoot)}</template>${content}`;
    const tag = `<${name}${[...attributes].map(([key, value]) => ` ${key}="${escapeHtml(withoutSecrets(key, value))}"`).join("")}>`;
    return VOID_ELEMENTS.test(name) ? tag : `${tag}${content}</${name}>`;
  };
  /** @param {Node} parent @returns {string} */
  const writeChildren = (parent) =>
    [...parent.childNodes].map((node) => (node instanceof Element ? write(node) : node instanceof Text ? escapeHtml(node.data) : "")).join("");
  const first = writeChildren(document);
  // A copy may come before the password's own field.
  let html = `<!doctype html>\n${secrets.size > 0 ? writeChildren(document) : first}`;
  if (html.length > LONGEST_SNAPSHOT) html = `${html.slice(0, LONGEST_SNAPSHOT)}\n<!-- The rest was left out. -->`;
  return html.replace(/\p{Surrogate}/gu, "\ufffd");
}
