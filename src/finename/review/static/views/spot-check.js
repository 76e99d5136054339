// The audit's random sample. The page is never told which label the machine gave.

import { empty, fill, h, meter } from "../dom.js";
import { buttons } from "../keys.js";
import { notify } from "../notices.js";
import { crop, framed } from "../parts/boxes.js";
import { candidateList } from "../parts/candidates.js";
import { estimate } from "../parts/estimate.js";
import { labelling } from "../parts/labelling.js";
import { withdrawOffer } from "../parts/look-alikes.js";
import { oneAtATime, run } from "../run.js";
import { get, post } from "../server.js";
import { number, unit } from "../words.js";

const USUAL_SIZE = 100;
const STALE =
  "The run has been refitted since this sample was drawn, so the figure is for its earlier labels.";

const ofFoundSubjects = () =>
  run.state.hasBoxes &&
  h("p.faint", "It says nothing of subjects that were missed: look for those in the empties.");

export async function spotCheckView() {
  const element = h("div.view", { tabindex: -1 });
  let [commands, look, zoom] = [[], null, null];
  withdrawOffer();

  function drawing(label, key) {
    const size = h("input", {
      type: "number",
      min: 1,
      max: 2000,
      required: true,
      value: USUAL_SIZE,
    });
    async function draw() {
      if (!size.reportValidity()) return;
      notify("Drawing the sample");
      await resting(post("spot-check", { size: size.valueAsNumber }));
    }
    commands = [{ key, label, isMain: true, run: draw }];
    size.addEventListener("keydown", (event) => event.key === "Enter" && draw());
    return h(
      "p.caption",
      h("label.caption", run.state.hasBoxes ? "Subjects" : "Photos", size),
      buttons(commands),
    );
  }

  /** No key works until what follows `request` is shown. */
  async function resting(request) {
    commands = [];
    element.inert = true;
    try {
      await request;
    } finally {
      look = null;
      await refresh().finally(() => (element.inert = false));
      element.focus();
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
        "Do it after your corrections: it measures the labels as they are when it starts.",
      ),
      ofFoundSubjects(),
      drawing("Start a spot check", "Enter"),
    );
  }

  function result(check) {
    return empty(
      `All ${number(check.answered)} ${unit()}s are checked`,
      estimate(check),
      h(
        check.isStale ? "p.doubt" : "p.faint",
        check.isStale ? STALE : "finename audit reports this figure.",
      ),
      ofFoundSubjects(),
      drawing("Start another", "n"),
    );
  }

  function question(check) {
    const { digest, candidates } = check.next;
    const answer = labelling({
      targets: () => [check.next],
      likely: () => candidates,
      sent: resting,
      relabel: "Another name",
      emptying: "Nothing there",
      drawn: "spot check",
    });
    const list = candidateList(candidates, answer);
    if (zoom?.digest !== digest) zoom = { digest, ...framed(check.next, "The photo to name") };
    const stale = check.isStale && [h("p.doubt", STALE), drawing("Start afresh", "n")];
    commands = [...list.commands, ...answer.others, ...zoom.commands(), ...(stale ? commands : [])];
    const hint = "The choices are in alphabetical order. If none is right, give another name.";
    return [
      h(
        "header.bar",
        h(
          "div.grow",
          h("h1", `What is in this ${check.next.box ? "box" : "photo"}?`),
          h("p.faint.clipped", hint),
        ),
      ),
      h(
        "div.compare.measured",
        zoom.element,
        h("div.aside", crop(check.next), list.element),
        h("div.aside", estimate(check), stale),
      ),
      h(
        "footer.bar",
        meter(check.answered / check.size),
        h("span.faint.grow", `${number(check.answered)} of ${number(check.size)} checked`),
        buttons(answer.others),
      ),
    ];
  }

  const refresh = oneAtATime(async () => {
    const check = await get("spot-check");
    if (look === (look = JSON.stringify(check))) return;
    fill(element, !check ? invitation() : check.next ? question(check) : result(check));
  });

  await refresh();
  return {
    title: "Spot check",
    element,
    commands: () => commands,
    focus: () => element.focus(),
    refresh,
  };
}
