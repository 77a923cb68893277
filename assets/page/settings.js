// How the settings bear on each other.
export const [RESTYLE, REARRANGE] = ["restyle", "re-arrange"];
export const [AUTO, BROUGHT] = ["auto", "/brought"];

export const ownModel = ({ engine, model }, offers) => (engine === RESTYLE ? offers.models.find(({ key }) => key === model) : undefined);
export const targetsOf = (settings, offers) => ownModel(settings, offers)?.genres ?? offers.genres;

// The user's own styles have no genre, and go with any.
export const stylesOf = ({ to }, offers) => [...offers.styles.filter(({ genre }) => genre === to), ...offers.styles.filter(({ genre }) => !genre)];

// Null where it differs from song to song, or there is no song yet.
export function sourceOf({ settings, song }, offers) {
  const genres = ownModel(settings, offers)?.genres ?? offers.variants[settings.variant];
  return genres.length === 2 ? genres.find((genre) => genre !== settings.to) : (settings.source ?? song?.sources[settings.to] ?? null);
}

// Of the values that give the same drummer, the first stands for all.
export function drumsOf({ settings, song }, offers) {
  const table = song?.drums ?? offers.drums;
  const { suited, [settings.band]: drummers } = table[offers.genres.find((genre) => genre === settings.to.toLowerCase()) ?? ""];
  const valueOf = (drummer) => (drummer === "nobody" && drummers.keep !== drummer ? "none" : Object.keys(drummers).find((value) => drummers[value] === drummer));
  const possible = ["own", "new", "nobody"].filter((drummer) => Object.values(drummers).includes(drummer));
  return { choices: possible.map((drummer) => [drummer, valueOf(drummer)]), chosen: valueOf(drummers[settings.drums ?? (settings.strength ? suited : "keep")]) };
}

export function feelApplies(state, offers) {
  const { settings, song } = state;
  const isJazz = (genre) => genre.toLowerCase() === "jazz";
  return [sourceOf(state, offers) ?? "jazz", settings.to].some(isJazz) && settings.strength > 0 && (song?.canSwing ?? true);
}

// The new values, and whatever has to give way to them.
export function consistent(values, old, offers) {
  const next = { ...old, ...values };
  const targets = targetsOf(next, offers);
  if ("source" in values && next.source === next.to) next.to = targets.find((genre) => genre !== next.source);
  if (!targets.includes(next.to)) next.to = targets.find((genre) => genre.toLowerCase() === next.to.toLowerCase()) ?? targets.at(ownModel(next, offers) ? -1 : 0);
  const known = offers.variants[next.variant];
  if ("variant" in values) [next.to, next.source] = [known.includes(next.to) ? next.to : known.at(-1), known.includes(next.source) ? next.source : null];
  else if (!ownModel(next, offers) && ![next.to, next.source ?? next.to].every((genre) => known.includes(genre))) next.variant = offers.defaults.variant;
  if (next.source === next.to) next.source = null;
  if (next.to !== old.to || next.band !== old.band) next.drums = null;
  if (next.style !== BROUGHT && !stylesOf(next, offers).some(({ name }) => name === next.style)) next.style = AUTO;
  return Object.fromEntries(Object.entries(next).filter(([name, value]) => name in values || value !== old[name]));
}
