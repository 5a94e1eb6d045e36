import { fill, h } from "../dom.js";
import { button } from "./buttons.js";

/**
 * A list that is fetched a page at a time.
 *
 * `load({limit, offset})` gives `{items, total}`, `row(item, previous)` draws an item, and `empty()` stands
 * in for none. A row marked `data-left` is still shown, but is no longer in the daemon's list, unless
 * that list `keepsPlace` for it.
 */
export function pagedList({ load, row, empty, summary, limit = 25, look = "", keepsPlace = false }) {
  const element = h("div.paged");
  const status = h("p.meta", { role: "status" });
  const rows = h("ul.rows", { class: look });
  const more = button("Show more", extend, "more");
  let latest = 0;
  let last;

  async function reload() {
    const turn = ++latest;
    const page = await load({ limit, offset: 0 });
    if (turn !== latest) return;
    last = undefined;
    fill(rows);
    add(page, 0);
    status.textContent = page.total && summary ? summary(page.total) : "";
    fill(element, status, page.items.length ? [rows, more] : empty());
  }

  async function extend() {
    const turn = latest;
    const offset = keepsPlace ? rows.childElementCount : rows.querySelectorAll(":scope > :not([data-left])").length;
    const page = await load({ limit, offset });
    if (turn === latest) add(page, offset)[0]?.querySelector("a, button, textarea, input")?.focus();
  }

  function add({ items, total }, offset) {
    const added = items.map((item, index) => row(item, items[index - 1] ?? last));
    last = items.at(-1);
    rows.append(...added);
    more.hidden = offset + items.length >= total;
    return added;
  }

  return { element, reload };
}
