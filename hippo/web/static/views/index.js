/** `draw(page)` gives the view's elements. Moving between `daily` views keeps the day and the source. */
export const VIEWS = [
  view("home", "Home"),
  view("memories", "Memories"),
  view("reflexes", "Reflexes"),
  view("journal", "Journal", { daily: true }),
  view("save-state", "Save-State", { daily: true }),
  view("timeline", "Timeline"),
  view("workstreams", "Workstreams"),
  view("briefing", "Briefing"),
  view("settings", "Settings"),
];

/** A browser takes longer over fifty files than over drawing a view, so each is loaded by itself. */
function view(name, title, more) {
  const load = () => import(`./${name}.js`);
  return { name, title, load, draw: async (page) => (await load()).draw(page), ...more };
}
