// The overlay that lists the keys.

import { h } from "../dom.js";
import { keyCaps } from "../keys.js";
import { showDialog } from "./dialog.js";

const IN_A_GRID = [
  { key: "ArrowLeft ArrowUp ArrowDown ArrowRight", label: "Move" },
  { key: "Space", label: "Select" },
  { key: "Shift+ArrowRight", label: "Select a range" },
  { key: "a", label: "Select all that is loaded" },
  { key: "Escape", label: "Select nothing" },
  { key: "Enter", label: "Open" },
  { key: "Ctrl+Click", label: "Select several" },
  { key: "Shift+Click", label: "Select a range" },
  { key: "Double-click", label: "Open" },
];

function section(heading, commands) {
  const line = ({ key, label }) => h("div", h("dt", label), h("dd.keys", keyCaps(key)));
  const listed = commands.filter((command) => command.label);
  return listed.length && h("section", h("h3", heading), h("dl", listed.map(line)));
}

export function showHelp(here, everywhere) {
  const body = [
    section("Here", here),
    section("In a grid", IN_A_GRID),
    section("Everywhere", everywhere),
  ];
  return showDialog("Keys", "help", () => ({ body }));
}
