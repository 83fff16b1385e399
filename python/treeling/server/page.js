"use strict";

const form = document.querySelector("form");
const button = document.querySelector("button");
const COLUMNS = ["lemmas", "features"]; // drawn on request
const element = (id) => document.getElementById(id);

function say(message, isError = false) {
  element("status").textContent = message;
  element("status").classList.toggle("error", isError);
}

async function ask(path, body) {
  const reply = await fetch(path, { method: "POST", body }).catch(() => {
    throw new Error("The server does not answer. Check that it is still running.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

function parameters() {
  const body = new FormData();
  const input = element("input").value;
  body.set("data", element("data").value);
  body.set("model", element("model").value);
  if (input !== "lines") body.set("input", input);
  if (input !== "horizontal") body.set("tokenizer", input === "lines" ? "presegmented" : "");
  const checked = ["confidence", "keep"].filter((id) => element(id).checked);
  for (const name of ["tagger", "parser", ...checked]) body.set(name, "");
  body.set("trees", COLUMNS.filter((id) => element(id).checked).join(";"));
  return body;
}

function show({ result, trees }) {
  const link = element("download");
  URL.revokeObjectURL(link.href);
  link.href = URL.createObjectURL(new Blob([result], { type: "text/plain;charset=utf-8" }));
  link.hidden = !result;
  element("trees").innerHTML = trees; // drawn by the server, which escapes the user's text
  const count = result.split("\n\n").length - 1;
  const legend = element("confidence").checked ? " Amber marks doubt: the darker, the less sure." : "";
  say(`${count} sentence${count === 1 ? "" : "s"}.${legend}`);
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  if (button.disabled) return;
  button.disabled = true;
  say("Parsing…");
  try {
    show(await ask("process", parameters()));
  } catch (error) {
    show({ result: "", trees: "" });
    say(error.message, true);
  }
  button.disabled = false;
});

for (const id of COLUMNS) {
  element(id).addEventListener("change", () => {
    if (element("trees").hasChildNodes()) form.requestSubmit();
  });
}

element("data").addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});

ask("models").then(
  ({ models, default_model }) => {
    for (const name of Object.keys(models)) element("model").add(new Option(name));
    element("model").value = default_model;
  },
  (error) => say(error.message, true),
);
