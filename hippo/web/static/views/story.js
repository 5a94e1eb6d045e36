// One session, told in order: what was said or done, what came to mind, and why.

import { api, path } from "../api.js";
import { button } from "../controls/buttons.js";
import { readable } from "../controls/context.js";
import { emptyState, folded, meta, prose, withCode } from "../controls/layout.js";
import { nearMoment, spell } from "../dates.js";
import { h, whenShown } from "../dom.js";
import { because } from "../reasons.js";
import { count, projectName, spaced } from "../words.js";

const STEPS_READ = 400;
const TOOLS_NAMED = 4;
const TOOLS = "tool_step";
const STARTS = { resume: "The session was resumed", compact: "It went on after compaction", clear: "The context was cleared" };
const WHO = {
  prompt: "You",
  reply: "Claude",
  subagent_start: "A subagent began",
  subagent_stop: "The subagent reported",
  before_compaction: "Compaction began",
  after_compaction: "Compaction ended",
  session_end: "The session ended",
};
const GIVEN = { briefing: "Claude was given the briefing.", rules: "It was given the rules." };
const OUTCOMES = { said: "surfaced", held: "held for the next prompt", dropped: "left out" };

export function storyTitle({ title }) {
  return title.replaceAll("`", "") || "A session with no request";
}

export function storyFacts({ project, last_heard_at, prompts, surfaced }, page, { isBrief = false } = {}) {
  return meta(
    nearMoment(last_heard_at),
    !page.project && projectName(project),
    !isBrief && count(prompts, "request"),
    surfaced > 0 && `${surfaced} came to mind`,
  );
}

export async function story(page, session) {
  const steps = h("ol.rows.steps-told");
  const more = button("Show more", readOn, "more");
  let read = 0;

  async function readOn() {
    const told = await api.get(path`/api/stories/${session}`, { limit: STEPS_READ, offset: read });
    read += told.items.length;
    steps.append(...runsOf(told.items).map((run) => (run.length > 1 ? quietRun(run) : stepRow(page, run[0]))));
    more.hidden = read >= told.total;
    return told;
  }

  let told = await readOn();
  if (!told.story) return emptyState("Nothing is left of this session", "A trace is dropped after 30 idle days.");
  const wanted = Number(page.query.step);
  while (!more.hidden && told.items.at(-1)?.id < wanted) told = await readOn();
  const linked = wanted > 0 && steps.querySelector(`#step-${Math.floor(wanted)}`);
  if (linked) whenShown(linked).then(() => linked.scrollIntoView());
  return h("article.story.stack",
    h("header", h("h2.clamped", storyTitle(told.story)), storyFacts(told.story, page)),
    steps,
    more,
  );
}

/** What surfaced, was stored or failed. The rest is in `workings`. */
export function thoughts(page, verdicts) {
  return verdicts.filter(isTold).map(({ listener, outcome, reason, key, text }) => {
    const mark = key?.match(/^(?:memory|pause):(\d+)(?::|$)/)?.[1];
    const link = mark && h("a", { href: page.href(["memories"], { q: `m${mark}` }) }, `m${mark}`);
    const [what, why] =
      outcome === "acted" ? [reason]
      : outcome === "failed" ? [`The listener ${listener} failed: ${reason}`]
      : Object.hasOwn(GIVEN, key) ? [GIVEN[key]]
      : [text, because(reason)];
    const small = meta(link && [link, outcome === "said" && " came to mind"], why && withCode(why));
    return h("div.thought", { "data-outcome": outcome }, prose(what ?? ""), small);
  });
}

/** Every listener's verdict, with its score. */
export function workings(verdicts) {
  const row = ({ listener, outcome, reason, key, score }) =>
    h("li", meta(h("b", listener), OUTCOMES[outcome] ?? outcome, reason, key, score !== null && `score ${score.toFixed(2)}`));
  return h("ul.verdicts", verdicts.map(row));
}

function isTold({ outcome }) {
  return ["said", "acted", "failed"].includes(outcome);
}

/** Tool steps that brought nothing to mind are told together. */
function runsOf(steps) {
  const isQuiet = (step) => step?.event === TOOLS && !step.verdicts.some(isTold);
  const runs = [];
  steps.forEach((step, at) => {
    const before = steps[at - 1];
    if (isQuiet(step) && isQuiet(before) && step.agent === before.agent) runs.at(-1).push(step);
    else runs.push([step]);
  });
  return runs;
}

function quietRun(run) {
  const tools = [...new Set(run.flatMap((step) => step.heard.split(", ")))].slice(0, TOOLS_NAMED);
  const summary = `${run[0].agent ? "The subagent" : "Claude"} took ${run.length} tool steps: ${tools.join(", ")}`;
  const row = (step) => h("li", meta(h("b", step.heard), step.verdicts.map((it) => it.reason).join("; ")));
  return h("li.step", { class: run[0].agent && "subagent" }, folded(summary, () => h("ul.verdicts", run.map(row))));
}

function stepRow(page, { id, at, event, agent, heard, milliseconds, verdicts, context }) {
  const isLit = verdicts.some(isTold);
  const isBoundary = ["session_start", "session_end"].includes(event);
  const isAsked = event === "prompt";
  const who =
    event === "session_start" ? STARTS[heard] ?? "The session began"
    : event === TOOLS ? `Claude used ${heard}`
    : event === "before_tool" ? (isLit ? "Hippo paused a command" : "A command went ahead")
    : WHO[event] ?? spaced(event);
  const named = agent ? who.replace("Claude", "The subagent") : who;
  const looks = [isLit && "lit", isAsked && "asked", agent && "subagent"].filter(Boolean).join(" ");
  const isShown = heard && !isBoundary && ![TOOLS, "before_tool"].includes(event);
  const details = () => [workings(verdicts), meta(isBoundary && heard, `Hippo took ${Math.round(milliseconds)} ms`)];
  return h("li.step", { id: `step-${id}`, class: looks },
    folded([isAsked || event === "reply" ? h("b", named) : named, isAsked && h("time", spell(at, "time"))], details),
    isShown && (isAsked ? prose(heard, "heard") : prose(heard.replaceAll("**", ""), "heard clamped")),
    thoughts(page, verdicts),
    context && folded("What Claude read", () => h("div.briefing", readable(page, context))),
  );
}
