// Sorts, filters and opens the rows. It only moves and hides what is on the page already.
"use strict";
const FIRST_SHOWN = 20;
const table = document.querySelector("table.rows");
const search = document.getElementById("search");
const fault = document.getElementById("fault");
const more = document.getElementById("more");
const fold = (text) => text.toLowerCase().normalize("NFD").replace(/\p{M}/gu, "");
const words = (text) => text.split(/\s+/).filter(Boolean);
const rows = [...table.tBodies].map((body) => ({
  body,
  cells: body.rows[0].cells,
  faults: words(body.dataset.faults),
}));
const columns = new Set();
let limit = FIRST_SHOWN;

// Every row has every column's name, so names are kept out of the text that plain words match.
function index(row) {
  const found = [...row.body.querySelectorAll(".place, .found")].map((e) => e.textContent);
  row.values = new Map();
  for (const part of row.body.querySelectorAll(".values bdi")) {
    const value = part.lastChild.textContent;
    found.push(value);
    if (!part.firstElementChild) continue;
    const name = fold(part.firstChild.textContent.slice(0, -" = ".length));
    columns.add(name);
    row.values.set(name, fold(value));
  }
  row.text = fold(found.join("\n"));
}

// A test of a row for each term. In "birth weight = 34", the column's value must start with 34.
function testsOf(query) {
  if (!query) return [];
  if (!rows[0].values) rows.forEach(index);
  const tests = [];
  let rest = fold(query);
  for (const name of [...columns].sort((a, b) => b.length - a.length)) {
    if (!rest.includes(name)) continue;
    const literal = name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    rest = rest.replace(new RegExp(`(?:^|\\s)${literal}\\s*=\\s*(\\S*)`, "g"), (_, value) => {
      tests.push((row) => row.values.get(name).startsWith(value));
      return " ";
    });
  }
  return [...tests, ...words(rest).map((word) => (row) => row.text.includes(word))];
}

function show() {
  const query = search.value.trim();
  const tests = testsOf(query);
  const stated = query ? [`match the search “${query}”`] : [];
  if (fault?.value) {
    tests.push((row) => row.faults.includes(fault.value));
    stated.push(`have ${fault.selectedOptions[0].dataset.name} at fault`);
  }
  let matches = 0;
  for (const row of rows) {
    row.body.hidden = !tests.every((test) => test(row));
    matches += !row.body.hidden;
    // Only the screen leaves these out. Paper has no button to press.
    row.body.classList.toggle("later", !row.body.hidden && matches > limit);
  }
  more.hidden = matches <= limit;
  more.textContent = `Show the other ${matches - limit}`;
  document.getElementById("shown").textContent = stated.length
    ? `Filtered to ${matches} of ${rows.length}: the rows that ${stated.join(" and ")}.`
    : "";
}

function sortBy(heading) {
  const order = heading.getAttribute("aria-sort");
  const falling = order ? order === "ascending" : heading.matches(".number");
  table.querySelector("[aria-sort]").removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", falling ? "descending" : "ascending");
  const collator = new Intl.Collator(undefined, { numeric: true });
  const compare = (a, b) =>
    a.dataset.key ? a.dataset.key - b.dataset.key : collator.compare(a.textContent, b.textContent);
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
fault?.addEventListener("change", show);
more.addEventListener("click", () => {
  const next = table.querySelector(".later button");
  limit = Infinity;
  show();
  // The button has gone, and would take the keyboard's place with it.
  next.focus();
});
// After Back, a browser refills the search box and the filter late, and fires no event on them.
addEventListener("pageshow", () => setTimeout(show));
show();
