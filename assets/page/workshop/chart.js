// A line chart. Every point of a short line has a dot, so that a line of one point shows too; the first line has larger ones, which no other hides.
import { make } from "../dom.js";
import { drawn } from "./parts.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [260, 132, 38, 14, 8, 20];
const MOST_DOTS = 24;

// Three to five round values that span the range.
function ticks(low, high, leastGap = 0) {
  const rough = Math.max((high - low) / 4.001, leastGap);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const gap = unit * [1, 2, 5, 10].find((factor) => factor * unit >= rough * 0.8);
  const first = Math.floor(low / gap + 1e-9);
  return Array.from({ length: Math.ceil(high / gap - 1e-9) - first + 1 }, (_, index) => (first + index) * gap);
}

const scale = (values, from, to) => (value) => from + ((to - from) * (value - values[0])) / (values.at(-1) - values[0]);
const short = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3, notation: Math.abs(value) >= 1e15 ? "scientific" : "compact" });

export function chart({ title, about, along, lines, range, isShare, waiting }) {
  const said = (value) => (isShare ? `${Math.round(100 * value)}%` : short(value));
  const caption = make("figcaption", {}, make("h4", {}, title), make("p", { className: "quiet" }, about));
  if (!lines.length) return make("figure", { className: "chart" }, caption, make("p", { className: "waiting quiet" }, waiting));

  const points = lines.flatMap((line) => line.points);
  const values = [...range, ...points.map(([, value]) => value)];
  const [across, up] = [ticks(0, Math.max(1, ...points.map(([place]) => place)), 1), ticks(Math.min(...values), Math.max(...values))];
  const [x, y] = [scale(across, LEFT, WIDTH - RIGHT), scale(up, HEIGHT - BOTTOM, TOP)];
  const axes = [
    ...up.flatMap((value) => [drawn("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(value), y2: y(value) }), drawn("text", { x: LEFT - 6, y: y(value) + 3.5, "text-anchor": "end" }, said(value))]),
    ...across.map((place, index) => drawn("text", { x: x(place), y: HEIGHT - 5, "text-anchor": "middle" }, index ? short(place) : `${along} 0`)),
  ];
  const curves = lines.map(({ points }, index) => {
    const dots = points.length > MOST_DOTS ? [] : points.map(([place, value]) => drawn("circle", { cx: x(place), cy: y(value), r: index ? 2.4 : 4.2 }));
    return drawn("g", { class: `curve curve-${index}` }, drawn("polyline", { points: points.map(([place, value]) => `${x(place)},${y(value)}`).join(" ") }), ...dots);
  });
  const latest = lines.map(({ label, points }) => `${label} ${said(points.at(-1)[1])}`);
  const picture = drawn("svg", { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": `${title} by ${along}. Now: ${latest.join(", ")}` }, ...axes, ...curves);
  const legend = make("p", { className: "legend" }, ...latest.map((text, index) => make("span", {}, make("i", { className: `curve-${index}` }), text)));
  return make("figure", { className: "chart" }, caption, picture, legend);
}
