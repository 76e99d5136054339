// Chooses the order of a grid, from a menu or by a key.

import { h } from "../dom.js";

export function orderMenu(names, chosen, onChange) {
  const options = names.map((name) => h("option", { selected: name === chosen }, name));
  const element = h(
    "select",
    { "aria-label": "Order", onchange: () => onChange(element.value) },
    options,
  );
  function next() {
    element.selectedIndex = (element.selectedIndex + 1) % names.length;
    return onChange(element.value);
  }
  return { element, command: { key: "o", label: "Change the order", run: next } };
}
