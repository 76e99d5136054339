// The photos that match some words or an example, or that are of one class or group.

import { label } from "../answers.js";
import { h } from "../dom.js";
import { buttons } from "../keys.js";
import { labelling } from "../parts/labelling.js";
import { photoGrid } from "../parts/photo-grid.js";
import { go, openPhoto } from "../router.js";
import { get } from "../server.js";
import { counted, described } from "../words.js";

const HINT = "Describe what to look for, such as “birds in flight”, or name a class or group.";

/** `asked` may have `words` or `like`, which is a digest, and `within`. */
export function searchFor(asked) {
  const given = Object.entries(asked).filter(([, value]) => value?.trim());
  return go(`search/${new URLSearchParams(given)}`);
}

export async function searchView(query = "") {
  const asked = Object.fromEntries(new URLSearchParams(query));
  let [digests, problem] = [[], null];
  if (query) {
    digests = await get(`search?${new URLSearchParams(asked)}`).catch((error) => {
      problem = error.message;
      return [];
    });
  }

  const selection = h("span.faint.grow");
  const grid = photoGrid({
    label: "Results",
    open: (photo) => openPhoto(photo.digest),
    onChange() {
      selection.textContent = grid.selected.size ? `${described(grid.selection)} selected` : "";
    },
  });
  if (!digests.length) grid.element.prepend(h("p.empty.faint", problem ?? HINT));

  function onkeydown(event) {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    grid.focus();
    const like = words.value.trim() ? null : asked.like;
    searchFor({ words: words.value, like, within: within.value });
  }
  const field = (name, placeholder, value) =>
    h("input", { type: "search", "aria-label": name, placeholder, value, onkeydown });
  const words = field("Words", "Words   /", asked.words);
  const within = field("Class or group", "Class or group", asked.within);

  /** Each keeps its own label, since the results are of many classes. */
  function confirm() {
    const photos = grid.targets;
    if (!photos.length) return;
    const groups = [...Map.groupBy(photos, (photo) => photo.classId)].map(([id, own]) => ({
      photos: own,
      classes: [{ id, name: own[0].name }],
    }));
    const targets = photos.map((photo) => photo.digest);
    label(groups, `${described(photos)}: confirmed`, { targets });
    grid.advance();
  }
  const answer = labelling({
    targets: () => grid.targets,
    likely: () => [grid.targets[0].classId, ...grid.targets[0].runnersUp].map((id) => ({ id })),
    sent: () => grid.advance(),
  });
  const answerCommands = [
    { key: "c", label: "Confirm", run: confirm, isMain: true },
    ...answer.others,
  ];
  const similar = {
    key: "s",
    label: "Similar",
    run: () => digests.length && searchFor({ like: grid.targets[0].digest, within: asked.within }),
  };
  const type = { key: "/", label: "Search", run: () => (words.focus(), words.select()) };
  const summary =
    asked.words || asked.like
      ? "The closest first. Later ones may not match."
      : `${counted(digests.length, "photo")}, the surest first`;

  await grid.show(digests);
  return {
    title: "Search",
    grid,
    element: h(
      "div.view",
      h(
        "header.bar",
        h(
          "div.grow",
          h("h1", asked.like ? "Similar photos" : "Search"),
          digests.length && h("p.faint.clipped", summary),
        ),
        words,
        within,
      ),
      grid.element,
      h("footer.bar", selection, buttons([similar, ...answerCommands])),
    ),
    commands: () => [...answerCommands, similar, type],
    focus: () => (digests.length ? grid.focus() : words.focus()),
    refresh: () => grid.refresh(),
  };
}
