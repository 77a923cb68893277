// Line drawings on a grid of 16. They are decoration: whatever shows one has a name of its own.
const PATHS = {
  play: "M5 3l8 5-8 5z",
  pause: "M4.5 3h1.5v10h-1.5zM10 3h1.5v10h-1.5z",
  star: "M8 1.8l1.9 4 4.3.6-3.1 3 .7 4.4L8 11.7l-3.8 2.1.7-4.4-3.1-3 4.3-.6z",
  pencil: "M2.5 13.5l.7-3.2 7.8-7.8 2.5 2.5-7.8 7.8zM9.5 4l2.5 2.5",
  bin: "M2.5 4h11M6 4V2.3h4V4M4 4l.6 9.7h6.8L12 4M6.7 6.5v5M9.3 6.5v5",
  cross: "M4 4l8 8M12 4l-8 8",
  down: "M8 2v8M4.5 7L8 10.5 11.5 7M2.5 13.5h11",
  up: "M8 11V2.5M4.5 6L8 2.5 11.5 6M2.5 13.5h11",
  list: "M2.5 4h11M2.5 8h11M2.5 12h11",
  speaker: "M2 6h2.5L8 3v10l-3.5-3H2zM10.5 5.8a3 3 0 010 4.4M12.5 3.8a5.8 5.8 0 010 8.4",
  tick: "M3 8.5l3.2 3.2L13 4.5",
  alert: "M8 2l6.5 11.5h-13zM8 6.5v3.2M8 11.5v.2",
};

export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  for (const [key, value] of Object.entries({ viewBox: "0 0 16 16", class: `icon ${name}`, "aria-hidden": true })) svg.setAttribute(key, value);
  path.setAttribute("d", PATHS[name]);
  svg.append(path);
  return svg;
}
