// Sorts, searches and opens the rows. It only moves and hides what is on the page already.
"use strict";
const FIRST_SHOWN = 20;
const table = document.querySelector("table.rows");
const search = document.getElementById("search");
const more = document.getElementById("more");
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
const rows = [...table.tBodies].map((body) => ({
  body,
  cells: body.rows[0].cells,
  text: fold([...body.querySelectorAll(".place, .found")].map((e) => e.textContent).join("\n")),
}));
let limit = FIRST_SHOWN;

function show() {
  // "odor = foul" is one term; other words may match anywhere in the row.
  const terms = fold(search.value).replace(/\s*=\s*/g, "\0").split(/\s+/);
  let matches = 0;
  for (const row of rows) {
    const match = terms.every((term) => row.text.includes(term.replaceAll("\0", " = ")));
    matches += match;
    row.body.hidden = !match || matches > limit;
  }
  more.hidden = matches <= limit;
  more.textContent = `Show the other ${matches - limit}`;
  document.getElementById("shown").textContent = search.value.trim()
    ? `${matches} of ${rows.length} match`
    : "";
}

function sortBy(heading) {
  const order = heading.getAttribute("aria-sort");
  const falling = order ? order === "ascending" : heading.matches(".number");
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const words = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) =>
    a.dataset.key ? a.dataset.key - b.dataset.key : words.compare(a.textContent, b.textContent);
  const blank = (cell) => !cell.textContent;
  rows.sort((first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    return blank(a) - blank(b) || (falling ? compare(b, a) : compare(a, b));
  });
  table.append(...rows.map((row) => row.body));
  show();
}

function toggle(line) {
  const open = line.parentElement.classList.toggle("open");
  line.querySelector("button").setAttribute("aria-expanded", open);
}

table.addEventListener("click", ({ target }) => {
  const [heading, line] = [target.closest("th"), target.closest(".line")];
  if (heading) sortBy(heading);
  // Selecting a reason to copy it is no request to open the row.
  else if (line && (target.closest("button") || getSelection().isCollapsed)) toggle(line);
});
search.addEventListener("input", show);
more.addEventListener("click", () => {
  limit = Infinity;
  show();
});
show();
