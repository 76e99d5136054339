// The photos whose labels one refit moved.

import { fill, h } from "../dom.js";
import { buttons } from "../keys.js";
import { labelling } from "../parts/labelling.js";
import { movesText, undoCommands } from "../parts/moves.js";
import { photoGrid, tile } from "../parts/photo-grid.js";
import { openPhoto } from "../router.js";
import { get } from "../server.js";

export async function movedView(until) {
  const load = () => get(`moves/${encodeURIComponent(until)}`);
  const refit = await load();
  const pairOf = new Map(
    refit.digests.flatMap((digests, place) => digests.map((each) => [each, refit.pairs[place]])),
  );
  const grid = photoGrid({
    label: "Moved",
    draw: (photo) => [
      tile(photo, h("b", photo.name)),
      h("span.caption", h("span.clipped", `was ${pairOf.get(photo.digest).from}`)),
    ],
    isLeft: (photo) => photo.name === pairOf.get(photo.digest).from,
    open: (photo) => openPhoto(photo.digest),
  });
  const answer = labelling({
    targets: () => grid.targets,
    likely: () => [grid.targets[0].classId, ...grid.targets[0].runnersUp].map((id) => ({ id })),
    sent: () => grid.advance(),
  });
  const back = { key: "Escape", label: "Back", run: () => history.back() };
  const [summary, footer] = [h("p.faint.pairs"), h("footer.bar")];

  await grid.show([...pairOf.keys()]);
  return {
    title: "Moved",
    grid,
    element: h(
      "div.view",
      h("header.bar", h("div.grow", h("h1", "What the refit moved"), summary), buttons([back])),
      grid.element,
      footer,
    ),
    commands: () => [...answer.others, ...undoCommands(refit), back],
    focus: () => grid.focus(),
    async refresh() {
      const hint = h("span.faint.grow", "Those that have gone back are dimmed.");
      fill(summary, movesText(refit));
      fill(footer, hint, buttons([...undoCommands(refit), ...answer.others]));
      await grid.refresh();
    },
  };
}
