// Modal dialogs.

import { h } from "../dom.js";
import { button, buttons, listen } from "../keys.js";

/**
 * `build(finish)` gives {body, commands, keys, focus}, where `keys` are commands with no button.
 * Resolves to what `finish` is called with, or to null where the dialog is dismissed.
 */
export function showDialog(title, style, build) {
  return new Promise((resolve) => {
    function finish(result) {
      removeEventListener("popstate", dismiss.run);
      dialog.close();
      dialog.remove();
      resolve(result);
    }
    const { body, commands = [], keys = [], focus } = build(finish);
    const dismiss = { key: "Escape", label: "Close", run: () => finish(null) };
    const dialog = h(
      `dialog.${style}`,
      { "aria-label": title, closedby: "any", oncancel: dismiss.run },
      h("header", h("h2", title), button(dismiss, "quiet")),
      h("div.body", body),
      commands.length && h("footer", buttons(commands)),
    );
    listen(dialog, () => [...commands, ...keys, dismiss]);
    // After Back, it would ask about a view that has gone.
    addEventListener("popstate", dismiss.run);
    document.body.append(dialog);
    dialog.showModal();
    focus?.();
  });
}

export function askText(title, value) {
  return showDialog(title, "narrow", (finish) => {
    const input = h("input", { value, "aria-label": title, maxlength: 200, spellcheck: "false" });
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || event.isComposing || !input.value.trim()) return;
      event.preventDefault();
      finish(input.value.trim());
    });
    return { body: input, focus: () => (input.focus(), input.select()) };
  });
}
