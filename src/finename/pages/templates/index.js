// Searches, filters and sorts the list and the photos. Without it, the page shows every class.
const form = document.querySelector("form");
const { words, only, order } = form.elements;
const folded = (text) => text.normalize("NFKD").replace(/[\p{M}'’]/gu, "").toLowerCase();

const classes = [...document.querySelectorAll("#list tbody tr")].map((row) => {
  const [name, latin, family] = [...row.cells].map((cell) => cell.firstChild?.textContent ?? "");
  return {
    row,
    article: document.getElementById(row.dataset.section),
    name,
    family,
    unsure: Number(row.dataset.unsure),
    has: row.dataset.has.split(" "),
    text: folded([name, latin, family, row.dataset.also].join(" ")),
  };
});

const { compare } = new Intl.Collator(undefined, { numeric: true });
const ORDERS = {
  "": () => 0,
  unsure: (a, b) => b.unsure - a.unsure,
  name: (a, b) => compare(a.name, b.name),
  family: (a, b) => !a.family - !b.family || compare(a.family, b.family) || compare(a.name, b.name),
};

// Each shows its first `most` matches, until its button asks for all.
const parts = [
  { section: "#list", holder: "tbody", element: "row", most: 30, noun: "rows" },
  { section: "#photos", holder: "div", element: "article", most: 10, noun: "classes" },
].map(({ section, holder, ...part }) => ({
  ...part,
  holder: document.querySelector(`${section} ${holder}`),
  button: document.querySelector(`${section} button`),
}));

function show() {
  const typed = folded(words.value).split(/[\s-]+/);
  const isMatch = ({ text, has }) =>
    typed.every((word) => text.includes(word)) && (!only.value || has.includes(only.value));
  const sorted = classes.toSorted(ORDERS[order.value]);
  for (const { holder, button, element, most, noun } of parts) {
    let matches = 0;
    for (const each of sorted.filter((each) => each[element])) {
      each[element].hidden = !isMatch(each);
      matches += isMatch(each);
      each[element].classList.toggle("beyond", matches > most);
      holder.append(each[element]);
    }
    button.hidden = matches <= most;
    button.textContent = `These are the first ${most}. Show all ${matches.toLocaleString("en")} ${noun}`;
  }
  const counts = [classes.filter(isMatch), classes].map(({ length }) => length.toLocaleString("en"));
  form.querySelector("output").value = words.value || only.value ? `${counts.join(" of ")} match` : "";
}

for (const part of parts) {
  part.button.addEventListener("click", () => {
    part.most = Infinity;
    show();
  });
}
form.addEventListener("submit", (event) => event.preventDefault());
form.addEventListener("input", () => {
  show();
  // From far down the page, the few matches would lie above the window.
  if (form.parentElement.getBoundingClientRect().top < 0) form.parentElement.scrollIntoView();
});
// A table of detections may link to a class that the filter hides.
document.addEventListener("click", ({ target }) => {
  if (target.hash && document.querySelector(target.hash)?.hidden) {
    form.reset();
    show();
  }
});
form.hidden = false;
// Only by now has the browser put back what was typed before leaving the page.
addEventListener("pageshow", show);
show();
