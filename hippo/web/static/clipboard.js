import { h } from "./dom.js";

/** False if the browser refused. */
export async function copy(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return copyBySelecting(text);
  }
}

// A daemon on another machine is often reached over plain HTTP, where there is no navigator.clipboard.
function copyBySelecting(text) {
  const focused = document.activeElement;
  const holder = h("textarea.unseen", { value: text, readonly: true });
  document.body.append(holder);
  holder.select();
  const copied = document.execCommand("copy");
  holder.remove();
  focused?.focus();
  return copied;
}
