"use strict";
// Without this script the page shows every environment and every row. It writes only text, and never markup.

function setUpTable(holder) {
  const rows = [...holder.querySelectorAll("tbody tr")];
  const end = holder.querySelector(".table-end");
  if (!end) return;
  const search = holder.querySelector("input");
  const choices = [...holder.querySelectorAll("select")];
  const more = end.querySelector("button");
  const first = Number(holder.dataset.rows);
  let most = first;
  let texts;

  function update() {
    const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = choices.filter((choice) => choice.value);
    if (words.length) texts ??= rows.map((row) => row.textContent.toLowerCase());
    let matching = 0;
    rows.forEach((row, at) => {
      const matches =
        words.every((word) => texts[at].includes(word)) &&
        chosen.every((choice) => row.dataset[choice.name].split(" ").includes(choice.value));
      if (matches) matching += 1;
      row.classList.toggle("later", !matches || matching > most);
    });
    const count = (number) => number.toLocaleString("en");
    const shown = `Showing ${count(Math.min(most, matching))} of ${count(matching)}`;
    const status = matching < rows.length ? `${shown} that match.` : matching > first ? `${shown}.` : "";
    end.querySelector("span").textContent = matching ? status : "Nothing matches.";
    more.hidden = matching <= most;
  }

  function startOver() {
    most = first;
    update();
  }

  search.addEventListener("input", startOver);
  for (const choice of choices) choice.addEventListener("change", startOver);
  more.addEventListener("click", () => {
    most *= 5;
    update();
    // A button that has gone cannot keep the focus.
    if (more.hidden) end.focus({ preventScroll: true });
  });
  end.tabIndex = -1;
  for (const control of [end, ...holder.querySelectorAll("label")]) control.hidden = false;
  update();
}

function showEnvironment() {
  const environments = [...document.querySelectorAll(".environment")];
  const named = environments.find((one) => `#${one.id}` === location.hash);
  const shown = named ?? environments.find((one) => one.classList.contains("shown")) ?? environments[0];
  for (const one of environments) one.classList.toggle("shown", one === shown);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${shown.id}`;
  named?.focus({ preventScroll: true });
  named?.scrollIntoView();
}

// A link to the findings says in its data which of them it means.
function filterFindings(link) {
  const findings = document.getElementById("findings");
  for (const control of findings.querySelectorAll("input, select")) control.value = link.dataset[control.name] ?? "";
  findings.querySelector("input")?.dispatchEvent(new Event("input"));
}

document.querySelectorAll(".filtered").forEach(setUpTable);
for (const link of document.querySelectorAll("a[href='#findings']")) {
  link.addEventListener("click", () => filterFindings(link));
}
addEventListener("hashchange", showEnvironment);
showEnvironment();
