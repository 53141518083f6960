/** Challenges: a goal, a budget, and a few controls with which to meet it. */

import { mountCard } from "./card.js";
import { openMaker } from "./maker.js";
import { createPlay } from "./play.js";

/** @param {Lab} lab */
export function mountChallenges(lab) {
  lab.loadStyles(new URL("challenges.css", import.meta.url));
  lab.challenges = createPlay(lab);
  mountCard(lab);
  // Whoever sets a challenge tries it first, and their try would be its answer.
  lab.router.add({
    open() {},
    published(scene) {
      const { entry, ...view } = scene.view;
      return view.challenge ? { experiment: view.challenge.experiment ?? {}, view } : scene;
    },
  });
  lab.lessonTools.add({
    title: "Make this scene a challenge…",
    about: "A goal, a budget and a few free controls",
    run: () => lab.state.run && openMaker(lab, lab.state.run),
  });
  lab.challenges.onTry(({ met }) => {
    const { lesson, onScript } = lab.state.script;
    if (met && lesson?.challenge && onScript) lab.progress.finish(lesson);
  });
}
