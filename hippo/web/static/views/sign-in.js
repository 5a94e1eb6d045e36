import { signIn } from "../api.js";
import { form, submitButton } from "../controls/buttons.js";
import { labelled } from "../controls/fields.js";
import { seahorse } from "../controls/icons.js";
import { h } from "../dom.js";

export function signInView(page, refusal) {
  const problem = h("p.warning", { role: "alert" }, refusal);
  const token = h("input", { type: "password", required: true, autocomplete: "off", pattern: "\\s*[!-~]+\\s*" });

  async function submit() {
    try {
      await signIn(token.value.trim());
      await page.refresh();
    } catch (error) {
      problem.textContent = error.status === 401 ? "Hippo does not know that token." : error.message;
    }
  }

  return h("div.sign-in",
    seahorse(),
    h("h1", "Hippo"),
    h("p", "To sign in, run ", h("code", "hippo open"), " in a terminal."),
    problem,
    h("details",
      h("summary", "No terminal on this device?"),
      form("form.stack", submit, labelled("A device’s token", token), submitButton("Sign in")),
    ),
  );
}
