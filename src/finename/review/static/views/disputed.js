// How far the reviewers agree, and the photos on which they do not.

import { empty, fill, h } from "../dom.js";
import { buttons } from "../keys.js";
import { labelling } from "../parts/labelling.js";
import { answerList, photoGrid, tile } from "../parts/photo-grid.js";
import { openPhoto } from "../router.js";
import { run } from "../run.js";
import { get } from "../server.js";
import { counted, number, percent, unit } from "../words.js";

// A frame without a subject can be answered for too.
const things = (count) =>
  run.state.hasBoxes
    ? counted(count, "subject or frame", "subjects or frames")
    : counted(count, "photo");

function figures({ reviewers, shared, alpha }) {
  const row = (each) =>
    h(
      "tr",
      h("th", { scope: "row" }, each.name),
      h("td", number(each.answers)),
      h("td", number(each.shared)),
      h("td", each.agreement === null ? "–" : percent(each.agreement)),
    );
  const titles = ["Reviewer", "Answers", "Shared", "Agree"].map((title) =>
    h("th", { scope: "col" }, title),
  );
  return h(
    "section.estimate",
    { "aria-label": "Agreement" },
    h("h2", "Krippendorff’s alpha"),
    h("p.big", alpha === null ? "–" : alpha.toFixed(2)),
    h(
      "p.faint",
      `On the ${things(shared)} that two or more reviewers named. 1 is full agreement, and 0 is chance.`,
    ),
    reviewers.length && h("table", h("thead", h("tr", titles)), h("tbody", reviewers.map(row))),
  );
}

export async function disputedView() {
  const [summary, aside] = [h("p.faint"), h("div.aside")];
  const none = empty(
    `No ${unit()} is disputed`,
    h(
      "p",
      `A ${unit()} shows here when its reviewers disagree, until another answer decides it. Press W to answer under another name.`,
    ),
  );
  const grid = photoGrid({
    label: `Disputed ${unit()}s`,
    draw: (photo) => [tile(photo), answerList(photo)],
    isLeft: (photo) => !photo.isDisputed,
    open: (photo) => openPhoto(photo.digest),
  });
  grid.element.prepend(none);
  const answer = labelling({
    targets: () => grid.targets,
    likely: () => [grid.targets[0].classId, ...grid.targets[0].runnersUp].map((id) => ({ id })),
    sent: () => grid.advance(),
    relabel: "Give your answer",
  });

  async function refresh() {
    const agreement = await get("agreement");
    fill(summary, `${things(agreement.disputed.length)}, the most evenly split first`);
    fill(aside, figures(agreement));
    await grid.update([...new Set([...grid.keys, ...agreement.disputed])]);
    none.hidden = grid.keys.length > 0;
  }

  await refresh();
  return {
    title: "Disputed",
    grid,
    element: h(
      "div.view",
      h("header.bar", h("div.grow", h("h1", `Disputed ${unit()}s`), summary)),
      h("div.with-figures", grid.element, aside),
      h(
        "footer.bar",
        h("span.faint.grow", "Your answer replaces only your own."),
        buttons(answer.others),
      ),
    ),
    commands: () => answer.others,
    focus: () => grid.focus(),
    refresh,
  };
}
