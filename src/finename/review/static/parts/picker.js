// Asks for a class or a name, with completion from the run's classes, checklist and lexicon.

import { fill, h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { allClasses, run } from "../run.js";
import { getNow } from "../server.js";
import { sizeOf } from "../words.js";
import { choices, isCutShort, suggestions } from "./choices.js";
import { showDialog } from "./dialog.js";

const ask = (route, query) => getNow(`${route}?${new URLSearchParams(query)}`);

/** Until the server has said what a text means, or where it cannot. It checks the answer too. */
function guess(typed, classes) {
  const meant = classes.find((each) => each.name.toLowerCase() === typed.toLowerCase());
  const meaning = { meant, isFirm: true, new: { name: typed, note: "a new name" } };
  return { meaning, completions: [] };
}

async function lookUp(typed) {
  const [meaning, completions] = await Promise.all([
    ask("meaning", { typed }),
    ask("names", { start: typed }),
  ]);
  return { meaning, completions };
}

/**
 * Resolves to a class, to {name, asTyped} for a name that no class has, or to null.
 *
 * `first` are the ids to suggest before anything is typed, and `but` those to leave out. `renaming`
 * are those of the classes that are to bear the name.
 */
export function pick(
  title,
  { first = [], but = [], renaming = [], takesNewNames = true, value = "" } = {},
) {
  const how = { first, but, renaming, takesNewNames };
  const loading = allClasses();
  return showDialog(title, "narrow", (finish) => {
    let [classes, shown, active, hasMoved] = [[], { options: [] }, -1, false];
    const list = h("div.options", { id: "options", role: "listbox", "aria-label": "Names" });
    const hint = h("p.faint", { "aria-live": "polite" }, run.lost && "Waiting for the server…");
    const input = h("input", {
      value,
      role: "combobox",
      "aria-label": title,
      "aria-controls": "options",
      "aria-expanded": "true",
      placeholder: "Type a name",
      autocomplete: "off",
      spellcheck: "false",
      maxlength: 200,
    });
    const text = () => input.value.trim().replace(/\s+/g, " ");

    function noteOn(each) {
      if (!each.id) return each.note;
      if (renaming.length && !renaming.includes(each.id)) return "merge with this class";
      return each.by && each.by !== "name" ? `by its ${each.by}` : sizeOf(each);
    }

    const row = (each, place) =>
      h(
        "div.option",
        { id: `option-${place}`, role: "option", onclick: () => finish(each) },
        each.id ? thumbnail(each.covers[0]) : h("span.picture.new", { "aria-hidden": "true" }, "+"),
        h("span.clipped", each.name),
        h("span.faint.clipped", noteOn(each)),
      );

    function mark(place) {
      active = place;
      [...list.children].forEach((each, own) => (each.ariaSelected = String(own === active)));
      input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
      list.children[active]?.scrollIntoView({ block: "nearest" });
    }

    function draw(listing) {
      // What an arrow has reached stays chosen as more names arrive.
      const held = hasMoved ? shown.options[active] : listing.chosen;
      shown = listing;
      fill(list, shown.options.map(row));
      hint.textContent = shown.hint;
      hint.hidden = !shown.hint;
      mark(shown.options.findIndex((each) => each.name === held?.name && each.id === held.id));
    }

    /** Resolves to the listing that Enter goes by. */
    async function follow() {
      const typed = text();
      hasMoved = false;
      classes = await loading;
      const guessed = guess(typed, classes);
      const listed = (known) => {
        const listing = typed ? choices(typed, classes, known, how) : suggestions(classes, how);
        if (text() === typed) draw(listing);
        return listing;
      };
      const atOnce = listed(guessed);
      if (!typed) return atOnce;
      const looking = lookUp(typed).then(listed, () => listed({ ...guessed, isUnchecked: true }));
      // The usual answer waits for no request, so that the keys behind Enter are not lost.
      const isClear = atOnce.chosen?.id && isCutShort(typed, atOnce.chosen.name);
      return guessed.meaning.meant || isClear ? atOnce : looking;
    }

    let settled = follow();
    input.addEventListener("input", () => (settled = follow()));

    input.addEventListener("keydown", async (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, PageDown: 8, PageUp: -8, Enter: 0 }[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      if (step) {
        await loading;
        hasMoved = true;
        return mark(Math.max(0, Math.min(active + step, shown.options.length - 1)));
      }
      if (event.repeat) return;
      const listing = hasMoved ? shown : await settled;
      const chosen = hasMoved ? shown.options[active] : listing.chosen;
      if (chosen) return finish(chosen);
      if (!listing.fallback || listing !== shown) return;
      hasMoved = true;
      mark(shown.options.indexOf(listing.fallback));
    });

    return { body: [input, hint, list], focus: () => (input.focus(), input.select()) };
  });
}
