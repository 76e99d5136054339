// Asks for a class or a name, with completion from the run's classes and then the lexicon.

import { fill, h } from "../dom.js";
import { thumbnail } from "../pictures.js";
import { allClasses } from "../run.js";
import { get } from "../server.js";
import { folded, sizeOf } from "../words.js";
import { showDialog } from "./dialog.js";

const MOST_CLASSES = 8;

const spellings = (each) => [each.name, each.scientificName ?? "", ...each.aliases].map(folded);

/** The classes that `typed` may mean, the best match first. */
export function matching(classes, typed, alsoBy = () => []) {
  const wanted = folded(typed);
  const rank = (each) => {
    const names = spellings(each);
    if (names.includes(wanted)) return names[0] === wanted ? 0 : 1;
    if (names[0].startsWith(wanted)) return 2;
    if (` ${names[0]}`.includes(` ${wanted}`)) return 3;
    const hasWords = (name) => wanted.split(" ").every((word) => name.includes(word));
    return [...names, ...alsoBy(each).map(folded)].some(hasWords) ? 4 : null;
  };
  const ranked = classes.map((each) => [rank(each), each]).filter(([place]) => place !== null);
  return ranked.sort(([a], [b]) => a - b).map(([, each]) => each);
}

/**
 * Resolves to a class, to {name} for a name that no class has, or to null.
 *
 * `first` are the ids to suggest before anything is typed, and `but` those to leave out. `newNames`
 * is "first" where what is typed is the likely answer, "last", or "none".
 */
export function pick(
  title,
  { first = [], but = [], value = "", newNames = "last", existing } = {},
) {
  const loading = allClasses();
  return showDialog(title, "narrow", (finish) => {
    let [classes, fromLexicon, options, active] = [[], [], [], 0];
    const list = h("div.options", { id: "options", role: "listbox", "aria-label": "Names" });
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

    function choices(typed) {
      if (!typed && newNames === "first") return [];
      const place = (each) => (first.includes(each.id) ? first.indexOf(each.id) : first.length);
      const found = typed
        ? matching(classes, typed)
        : classes.toSorted((a, b) => place(a) - place(b));
      const known = found.slice(0, MOST_CLASSES);
      if (!typed || newNames === "none") return known;
      // Accents count here: a name that differs by one is another name.
      const is = (name) => (each) => each.name.toLowerCase() === name.toLowerCase();
      const own = classes.some(is(typed)) ? [] : [{ name: typed, note: "as typed" }];
      const others = fromLexicon.filter(({ name }) => ![...own, ...classes].some(is(name)));
      return newNames === "first" ? [...own, ...known, ...others] : [...known, ...own, ...others];
    }

    function draw() {
      options = choices(input.value.trim().replace(/\s+/g, " "));
      active = Math.max(0, Math.min(active, options.length - 1));
      const row = (each, place) =>
        h(
          "div.option",
          {
            id: `option-${place}`,
            role: "option",
            "aria-selected": String(place === active),
            onclick: () => finish(each),
          },
          each.id
            ? thumbnail(each.covers[0])
            : h("span.picture.new", { "aria-hidden": "true" }, "+"),
          h("span.clipped", each.name),
          h("span.faint.clipped", each.id ? (existing ?? sizeOf(each)) : each.note),
        );
      fill(list, options.map(row));
      input.setAttribute("aria-activedescendant", `option-${active}`);
      list.children[active]?.scrollIntoView({ block: "nearest" });
    }

    const ready = loading.then((all) => {
      classes = all.filter((each) => !but.includes(each.id));
      draw();
    });

    input.addEventListener("input", async () => {
      const typed = input.value;
      [active, fromLexicon] = [0, []];
      draw();
      if (newNames === "none" || typed.trim().length < 2) return;
      const names = await get(`names?${new URLSearchParams({ start: typed })}`);
      if (input.value !== typed) return;
      fromLexicon = names;
      draw();
    });

    input.addEventListener("keydown", async (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
      if (step === undefined || event.isComposing) return;
      event.preventDefault();
      await ready;
      active += step;
      if (step) draw();
      else if (options.length) finish(options[active]);
    });

    return { body: [input, list], focus: () => (input.focus(), input.select()) };
  });
}
