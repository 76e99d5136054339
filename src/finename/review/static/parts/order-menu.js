// Chooses the order of a grid, from a menu or by a key.

import { h } from "../dom.js";

export function orderMenu(names, chosen, onChange, [title, label] = ["Order", "Change the order"]) {
  const options = names.map((name) => h("option", { selected: name === chosen }, name));
  const element = h(
    "select",
    { "aria-label": title, onchange: () => onChange(element.value) },
    options,
  );
  function next() {
    element.selectedIndex = (element.selectedIndex + 1) % names.length;
    return onChange(element.value);
  }
  return { element, command: { key: "o", label, run: next } };
}
