// The audit's random sample. The page is never told which label a photo has.

import { answers } from "../answers.js";
import { empty, fill, h, meter } from "../dom.js";
import { buttons } from "../keys.js";
import { notify } from "../notices.js";
import { crop, framed } from "../parts/boxes.js";
import { candidateList } from "../parts/candidates.js";
import { earlierChecks, estimate, unitOf } from "../parts/estimate.js";
import { labelling } from "../parts/labelling.js";
import { withdrawOffer } from "../parts/look-alikes.js";
import { oneAtATime, run } from "../run.js";
import { get, post } from "../server.js";
import { counted, number, unit } from "../words.js";

const USUAL_SIZE = 100;
const STALE =
  "The labels have changed since this sample was drawn, so the figure is for the earlier ones.";

const ofFoundSubjects = (check) =>
  run.state.hasBoxes &&
  !check?.isOfFrames &&
  h(
    "p.faint",
    "A check of subjects is of the boxes that were found, and one that was rightly deleted counts as right. A check of whole frames also sees what was missed.",
  );

export async function spotCheckView() {
  const element = h("div.view", { tabindex: -1 });
  const [figures, progress] = [h("div.aside"), h("span.caption.grow.checked")];
  let [check, look, starting] = [null, null, []];
  // It stays, with its choices, until this tab answers it, whatever other reviewers do.
  let asked = null;
  let [turn, awaited, shown] = [0, 0, ""];
  withdrawOffer();

  function drawing(label, key) {
    const size = h("input", {
      type: "number",
      min: 1,
      max: 2000,
      required: true,
      value: USUAL_SIZE,
    });
    const frames = h("input", { type: "checkbox", checked: check?.isOfFrames });
    async function draw() {
      if (!size.reportValidity()) return;
      notify("Drawing the sample");
      const follows = check?.drawnAt ?? "";
      await resting(
        post("spot-check", { size: size.valueAsNumber, follows, frames: frames.checked }),
      );
    }
    starting = [{ key, label, isMain: true, run: draw }];
    return h(
      "p.caption.sample",
      { onkeydown: (event) => event.key === "Enter" && event.target.matches("input") && draw() },
      h("label.caption", run.state.hasBoxes ? "How many" : "Photos", size),
      run.state.hasBoxes && h("label.caption", frames, "Whole frames, as in labels.csv"),
      buttons(starting),
    );
  }

  /** No key works until what follows `request` is shown, which is `next` if that has no answer. */
  async function resting(request, next = shown) {
    element.inert = true;
    awaited++;
    try {
      await request;
    } finally {
      [awaited, turn, shown] = [awaited - 1, turn + 1, next];
      await refresh();
    }
  }

  function invitation() {
    return empty(
      "How many labels are right?",
      h(
        "p",
        `Name a random sample of the ${unit()}s without seeing their labels. Your answers give the run’s accuracy, with an interval that you can cite.`,
      ),
      h(
        "p.faint",
        "Do it after your corrections: it measures the labels as they stand, and the machine’s own beside them.",
      ),
      ofFoundSubjects(),
      drawing("Start a spot check", "Enter"),
    );
  }

  function result() {
    return empty(
      `The check of ${counted(check.answered, unitOf(check))} is finished`,
      estimate(check),
      h(
        check.isStale ? "p.doubt" : "p.faint",
        check.isStale ? STALE : "finename audit reports these figures.",
      ),
      ofFoundSubjects(check),
      drawing("Start another", "n"),
      earlierChecks(check),
    );
  }

  function ask(photo) {
    shown = photo.digest;
    const answer = labelling({
      targets: () => [photo],
      likely: () => photo.candidates,
      sent: resting,
      relabel: "Another name",
      emptying: "Nothing there",
      drawn: "spot check",
    });
    const list = candidateList(photo.candidates, answer);
    const zoom = framed(photo, "The photo to name");
    const hint = "The choices are in alphabetical order. If none is right, give another name.";
    fill(
      element,
      h(
        "header.bar",
        h(
          "div.grow",
          h("h1", `What is in this ${photo.box ? "box" : "photo"}?`),
          h("p.faint.clipped", hint),
        ),
      ),
      h("div.compare.measured", zoom.element, h("div.aside", crop(photo), list.element), figures),
      h("footer.bar", progress, buttons(answer.others)),
    );
    return { turn, commands: [...list.commands, ...answer.others, ...zoom.commands()] };
  }

  function show() {
    starting = [];
    if (asked?.turn !== turn) asked = check?.next ? ask(check.next) : null;
    if (!asked) return fill(element, check ? result() : invitation());
    const stale = check.isStale && [h("p.doubt", STALE), drawing("Start afresh", "n")];
    fill(figures, estimate(check), stale, earlierChecks(check));
    fill(
      progress,
      meter(check.answered / check.size),
      h("span.faint", `${number(check.answered)} of ${number(check.size)} checked`),
    );
  }

  const refresh = oneAtATime(async () => {
    const before = turn;
    const latest = await get(`spot-check?${new URLSearchParams({ tab: answers.tab, shown })}`);
    // It may be from before the last answer, which brings another round.
    if (awaited || before !== turn) return;
    check = latest;
    if (look !== (look = JSON.stringify([turn, check]))) show();
    if (!element.inert) return;
    element.inert = false;
    element.focus();
  });

  await refresh();
  return {
    title: "Spot check",
    element,
    commands: () => (element.inert ? [] : [...(asked?.commands ?? []), ...starting]),
    focus: () => element.focus(),
    refresh,
    undoing: (step, undone) => resting(undone, step.targets?.[0]),
  };
}
