import { trust, trustedOrigin } from "./trust.js";

const [briefing, address, status] = ["briefing", "address", "status"].map((id) => document.getElementById(id));

onSubmit("wake", async () => {
  // Copied now, so that it is at hand if the composer is not found.
  await navigator.clipboard.writeText(briefing.value).catch(() => {});
  const { ok, cause } = await chrome.runtime.sendMessage({ type: "wake", text: briefing.value });
  return ok ? "Opened a new chat." : cause;
});

onSubmit("trust", async () => {
  address.value = await trust(address.value);
  return `Only ${address.value} may wake Claude.`;
});

const trusted = await trustedOrigin();
address.value ||= trusted;

function onSubmit(id, action) {
  const form = document.getElementById(id);
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = true;
    status.textContent = await action().catch((error) => error.message);
    form.ariaBusy = false;
  });
}
