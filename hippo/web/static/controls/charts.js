import { dateOf, spell } from "../dates.js";
import { h, svg } from "../dom.js";
import { count } from "../words.js";
import { meta } from "./layout.js";

const WEEK_MS = 7 * 24 * 3600 * 1000;
const HOUR_MS = 3600 * 1000;
const TOP_SCORE = 10;
const MOST_POINTS = 90;

/** A bar for each of the `weeks` that end on `last`, as tall as that week has `days`. */
export function activityStrip(days, last, weeks) {
  const counts = Array(weeks).fill(0);
  const end = dateOf(last);
  for (const day of new Set(days)) {
    // The hour allows for daylight saving.
    const age = Math.floor((end - dateOf(day) + HOUR_MS) / WEEK_MS);
    if (age >= 0 && age < weeks) counts[weeks - 1 - age] += 1;
  }
  const busiest = Math.max(...counts, 3);
  const bar = (active, index) => {
    const height = active ? (100 * active) / busiest : 4;
    const across = { x: `${(100 * index) / weeks}%`, width: `${72 / weeks}%` };
    return svg("rect", { ...across, y: `${100 - height}%`, height: `${height}%`, rx: 1.5, class: active ? "active" : "idle" });
  };
  const label = `Active in ${counts.filter(Boolean).length} of ${weeks} weeks`;
  return svg("svg.strip", { role: "img", "aria-label": label }, counts.map(bar));
}

/** `scores` are `{date, score}`, the oldest first. A long run is averaged, so that its trend can be seen. */
export function shockPlot(scores) {
  const size = Math.ceil(scores.length / MOST_POINTS);
  const points = averaged(scores, size);
  const [first, last] = [points[0].time, points.at(-1).time];
  const x = ({ time }) => (first === last ? 50 : (100 * (time - first)) / (last - first));
  const y = ({ score }) => 100 - (100 * Math.min(Math.max(score, 0), TOP_SCORE)) / TOP_SCORE;
  const line = points.map((point) => `${x(point)},${y(point)}`).join(" ");
  const level = (score) => {
    const at = `${y({ score })}%`;
    return [svg("line", { x1: 0, x2: "100%", y1: at, y2: at }), svg("text", { x: -10, y: at }, score)];
  };
  const dot = (point) =>
    svg("circle", { cx: `${x(point)}%`, cy: `${y(point)}%`, r: points.length > 40 ? 2 : 3.5 },
      svg("title", `${spell(point.time)}: ${Number(point.score.toFixed(1))}`),
    );
  const summary = `${count(scores.length, "score")}, the latest ${scores.at(-1).score} of ${TOP_SCORE}`;
  return h("figure.plot",
    svg("svg", { role: "img", "aria-label": `Shock scores: ${summary}` },
      [0, TOP_SCORE / 2, TOP_SCORE].map(level),
      svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        svg("polygon", { points: `${x(points[0])},100 ${line} ${x(points.at(-1))},100` }),
        svg("polyline", { points: line }),
      ),
      points.map(dot),
    ),
    h("div.spread", meta(spell(scores[0].date)), meta(spell(scores.at(-1).date))),
    h("figcaption", meta(summary, size > 1 && `each point is the mean of ${size}`, "lower is smoother")),
  );
}

function averaged(scores, size) {
  const mean = (numbers) => numbers.reduce((sum, it) => sum + it, 0) / numbers.length;
  return Array.from({ length: Math.ceil(scores.length / size) }, (_, index) => {
    const run = scores.slice(index * size, (index + 1) * size);
    return { time: mean(run.map((it) => dateOf(it.date).getTime())), score: mean(run.map((it) => it.score)) };
  });
}
