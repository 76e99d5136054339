// A grid with a cursor and a selection, which loads a page at a time as it is scrolled.

import { fill, h } from "../dom.js";
import { keyOf } from "../keys.js";
import { oneAtATime } from "../run.js";

const PAGE = 120;
const FURTHEST_JUMP = 10 * PAGE;

export class Grid {
  /** All that the grid holds, in order. Only the first ones have cells. */
  keys = [];
  selected = new Set();
  #cells = [];
  #cursor = 0;
  #anchor = 0;
  #wanted = PAGE;

  /**
   * `load(keys)` gives a Map of their items, and `draw(item)` a cell's content. `click` is what a
   * plain click does: "select", "toggle" or "open".
   */
  constructor({ label, style, load, draw, open, click = "select", isLeft, onChange }) {
    Object.assign(this, { load, draw, open, click, isLeft, onChange });
    const role = { role: "listbox", "aria-multiselectable": "true", "aria-label": label };
    this.list = h(`div.grid.${style}`, { ...role, onkeydown: (event) => this.#onKey(event) });
    this.end = h("div.end");
    this.element = h("div.scroller", this.list, this.end);
    const options = { root: this.element, rootMargin: "600px" };
    this.watcher = new IntersectionObserver(
      (e) => e.at(-1).isIntersecting && this.#more(),
      options,
    );
  }

  /** The selected items, or else the one under the cursor. */
  get targets() {
    return this.selected.size ? this.selection : this.items.slice(this.#cursor, this.#cursor + 1);
  }

  get selection() {
    return this.#cells.filter((cell) => this.selected.has(cell.key)).map((cell) => cell.item);
  }

  get items() {
    return this.#cells.map((cell) => cell.item);
  }

  /** The cells, each {key, item, element}, whose pictures are whole on the screen. */
  get onScreen() {
    const room = this.element.getBoundingClientRect();
    return this.#cells.filter(({ element }) => {
      const { top, bottom } = element.querySelector(".picture").getBoundingClientRect();
      return top >= room.top - 1 && bottom <= room.bottom + 1;
    });
  }

  /** On to the item behind `key`, whose row comes to the top. */
  turnPast(key) {
    this.#moveTo(this.#cells.findIndex((cell) => cell.key === key) + 1);
    this.#cells[this.#cursor]?.element.scrollIntoView({ block: "start" });
  }

  /** Start again from the top. */
  show(keys) {
    [this.#cursor, this.#anchor, this.#wanted, this.element.scrollTop] = [0, 0, PAGE, 0];
    return this.update(keys);
  }

  update(keys) {
    this.keys = keys;
    return this.refresh();
  }

  /** Load the items again. Cells stay where they are, and only those that changed are drawn. */
  refresh = oneAtATime(async () => {
    const keys = this.keys.slice(0, this.#wanted);
    const items = await this.load(keys);
    const before = new Map(this.#cells.map((cell) => [cell.key, cell]));
    const hadFocus = this.list.contains(document.activeElement);
    this.#cells = keys
      .filter((key) => items.has(key))
      .map((key) => before.get(key) ?? this.#cell(key));
    for (const cell of this.#cells) {
      cell.item = items.get(cell.key);
      const look = JSON.stringify({ ...cell.item, seen: null });
      if (look !== cell.look) fill(cell.element, this.#handles(), this.draw(cell.item));
      cell.look = look;
    }
    const elements = this.#cells.map((cell) => cell.element);
    const shown = [...this.list.children];
    if (shown.length !== elements.length || elements.some((each, place) => each !== shown[place])) {
      fill(this.list, elements);
    }
    this.selected = new Set([...this.selected].filter((key) => items.has(key)));
    this.#cursor = Math.max(0, Math.min(this.#cursor, this.#cells.length - 1));
    this.#mark();
    if (hadFocus) this.focus({ preventScroll: true });
    // Observing afresh reports again, for a window so large that the end is still in view.
    this.watcher.unobserve(this.end);
    this.watcher.observe(this.end);
  });

  focus(options) {
    this.#cells[this.#cursor]?.element.focus(options);
  }

  select(keys) {
    this.selected = new Set(keys);
    this.#mark();
  }

  /** After an answer: on to the item behind those that it was for. */
  advance() {
    const last = this.#cells.findLastIndex((cell) => this.selected.has(cell.key));
    this.selected.clear();
    this.#moveTo((last < 0 ? this.#cursor : last) + 1);
  }

  /** After an undo: back to the items that the answer was for. */
  returnTo(keys) {
    const wanted = new Set(keys);
    const cells = this.#cells.filter((cell) => wanted.has(cell.key));
    if (!cells.length) return;
    this.selected = new Set(cells.length > 1 ? cells.map((cell) => cell.key) : []);
    this.#moveTo(this.#cells.indexOf(cells[0]));
  }

  async pointAt(key) {
    const ahead = this.keys.indexOf(key) - this.#wanted;
    if (ahead >= 0 && ahead < FURTHEST_JUMP) await this.#more(ahead + PAGE);
    const place = this.#cells.findIndex((cell) => cell.key === key);
    if (place >= 0) this.#moveTo(place);
  }

  #more(count = PAGE) {
    if (this.#wanted >= this.keys.length) return;
    this.#wanted += count;
    return this.refresh();
  }

  /** For the mouse. The keys have their own way to do the same. */
  #handles() {
    const handle = (style, title) => h(`span.${style}`, { title, "aria-hidden": "true" });
    return [
      handle("tick", "Select this too, or with Shift all up to here"),
      this.open && this.click === "select" && handle("opener", "Open"),
    ];
  }

  #cell(key) {
    const cell = { key };
    const onclick = (event) => this.#onClick(cell, event);
    const ondblclick = (event) => event.target.matches(".tick, .opener") || this.open?.(cell.item);
    return Object.assign(cell, { element: h("div.cell", { role: "option", onclick, ondblclick }) });
  }

  #onClick(cell, event) {
    const place = this.#cells.indexOf(cell);
    const isTick = event.target.matches(".tick") || event.ctrlKey || event.metaKey;
    this.#moveTo(place, event.shiftKey);
    if (event.shiftKey) return;
    if (isTick || this.click === "toggle") this.#toggle();
    else if (this.click === "open" || event.target.matches(".opener")) this.open(cell.item);
    else this.select([cell.key]);
  }

  #onKey(event) {
    const key = keyOf(event);
    const columns = getComputedStyle(this.list).gridTemplateColumns.split(" ").length;
    const steps = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns };
    Object.assign(steps, {
      PageUp: -3 * columns,
      PageDown: 3 * columns,
      Home: -Infinity,
      End: Infinity,
    });
    const step = steps[key.replace("Shift+", "")];
    const cells = this.#cells;
    if (step) this.#moveTo(this.#cursor + step, event.shiftKey);
    else if (key === "Space") this.#toggle();
    else if (key === "Enter" && this.open) this.open(cells[this.#cursor].item);
    else if (key === "Escape" && this.selected.size && this.click !== "toggle") this.select([]);
    else if (key === "a" || key === "Ctrl+a") {
      this.select(cells.filter((cell) => !this.isLeft?.(cell.item)).map((cell) => cell.key));
    } else return;
    event.preventDefault();
  }

  #moveTo(place, extend = false) {
    const range = () => {
      const [from, to] = [this.#anchor, this.#cursor].sort((a, b) => a - b);
      return this.#cells.slice(from, to + 1).map((cell) => cell.key);
    };
    if (extend) range().forEach((key) => this.selected.delete(key));
    this.#cursor = Math.max(0, Math.min(place, this.#cells.length - 1));
    if (extend) range().forEach((key) => this.selected.add(key));
    else this.#anchor = this.#cursor;
    this.#mark();
    this.focus();
  }

  #toggle() {
    const { key } = this.#cells[this.#cursor];
    if (!this.selected.delete(key)) this.selected.add(key);
    this.#mark();
  }

  #mark() {
    this.#cells.forEach(({ key, item, element }, place) => {
      element.tabIndex = place === this.#cursor ? 0 : -1;
      element.ariaSelected = String(this.selected.has(key));
      element.classList.toggle("left", Boolean(this.isLeft?.(item)));
    });
    this.onChange?.();
  }
}
