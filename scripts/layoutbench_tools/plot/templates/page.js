const body = document.querySelector("#all tbody");
const headings = [...document.querySelectorAll("#all th")];
const collator = new Intl.Collator("en", { numeric: true });

function compare(a, b) {
  return a.dataset.value
    ? a.dataset.value - b.dataset.value
    : collator.compare(a.textContent, b.textContent);
}

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    // Empty cells come last in either direction.
    const empty = (cell) => cell.textContent.trim() === "";
    const cells = [...body.rows].map((row) => row.cells[column]);
    cells.sort((a, b) => empty(a) - empty(b) || sign * compare(a, b));
    body.replaceChildren(...cells.map((cell) => cell.parentElement));
  });
});

document.querySelector("input").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of body.rows) {
    const text = [...row.cells].map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
  }
});
