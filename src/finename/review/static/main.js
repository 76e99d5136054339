// Starts the page.

import { answers, resume } from "./answers.js";
import { empty, fill, h } from "./dom.js";
import { listen } from "./keys.js";
import { fail, notify } from "./notices.js";
import { everywhere, showHeader } from "./parts/header.js";
import { followMoves } from "./parts/moves.js";
import { front, refresh, reopen, start, turnBack } from "./router.js";
import { follow, run } from "./run.js";
import { classView } from "./views/class.js";
import { classesView } from "./views/classes.js";
import { disputedView } from "./views/disputed.js";
import { emptiesView } from "./views/empties.js";
import { movedView } from "./views/moved.js";
import { photoView } from "./views/photo.js";
import { queueView } from "./views/queue.js";
import { searchView } from "./views/search.js";
import { spotCheckView } from "./views/spot-check.js";
import { suspectsView } from "./views/suspects.js";

const VIEWS = {
  classes: classesView,
  class: classView,
  queue: queueView,
  search: searchView,
  moved: movedView,
  empties: emptiesView,
  "spot-check": spotCheckView,
  disputed: disputedView,
  suspects: suspectsView,
};

addEventListener("unhandledrejection", ({ reason }) => fail(reason.message));

try {
  await follow();
  resume();
  showHeader();
  followMoves();
  listen(document, () =>
    document.querySelector("dialog") ? [] : [...(front()?.commands() ?? []), ...everywhere()],
  );
  // After a click on nothing, an arrow brings the focus back.
  addEventListener("keydown", ({ key, target }) => {
    if (key.startsWith("Arrow") && target === document.body) front()?.focus?.();
  });
  run.addEventListener("change", refresh);
  run.addEventListener("fit", () => {
    notify("discover has labelled the photos again. Every answer is kept.");
    reopen();
  });
  answers.addEventListener("undoing", ({ detail }) => turnBack(detail.step, detail.undone));
  await start(VIEWS, photoView);
} catch (error) {
  fill(document.getElementById("view"), empty("This page cannot open", h("p", error.message)));
}
