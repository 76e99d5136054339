// Commands. One {key, label, run} gives a shortcut, a button and a line in the help.

import { h } from "./dom.js";

const SHOWN = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
  Delete: "Del",
};

/** As commands spell it: "r", "Enter", "Shift+ArrowUp" or "Ctrl+z". */
export function keyOf(event) {
  const name = event.key === " " ? "Space" : event.key;
  // Some layouts need AltGr or Option for a bracket, and Shift for a digit.
  const isCharacter = name.length === 1;
  const control = (event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph");
  const alt = event.altKey && (!isCharacter || /\w/.test(name));
  const shift = event.shiftKey && (!isCharacter || control);
  const held = `${control ? "Ctrl+" : ""}${alt ? "Alt+" : ""}${shift ? "Shift+" : ""}`;
  return held + (isCharacter ? name.toLowerCase() : name);
}

/** `commands` gives those in force, of which the first match wins. "g q" is two keys in turn. */
export function listen(target, commands) {
  let leader = "";
  target.addEventListener("keydown", (event) => {
    const key = keyOf(event);
    const typing = event.target.matches("input") && key !== "Escape";
    const pressing = event.target.matches("button, a, select") && ["Enter", "Space"].includes(key);
    if (typing || pressing || event.defaultPrevented || event.isComposing) return;
    const [wanted, known] = [leader + key, commands()];
    leader = known.some((each) => each.key.startsWith(`${wanted} `)) ? `${wanted} ` : "";
    const command = known.find((each) => each.key === wanted || each.also === wanted);
    if (!command) return;
    event.preventDefault();
    // A key that is held down must not answer for photos that nobody has seen.
    if (!event.repeat || command.repeats) command.run();
  });
}

export function keyCaps(key) {
  const caps = key.split(/ |\+(?=.)/).map((name) => SHOWN[name] ?? name);
  return caps.map((cap) => h("kbd", cap.length === 1 ? cap.toUpperCase() : cap));
}

/** A click leaves the focus where it was, so that the keys go on working. */
export const keepFocus = (event) => event.preventDefault();

/** The second half of a double click would answer for whatever the first half brought up. */
export const onClick = (command) => (event) =>
  (event.detail < 2 || command.repeats) && command.run();

export function button(command, style = "plain") {
  return h(
    `button.${style}`,
    { onclick: onClick(command), onmousedown: keepFocus, "aria-keyshortcuts": command.key },
    command.label,
    h("span.keys", { "aria-hidden": "true" }, keyCaps(command.key)),
  );
}

export function buttons(commands) {
  return commands.map((command) => button(command, command.isMain ? "main" : "plain"));
}
