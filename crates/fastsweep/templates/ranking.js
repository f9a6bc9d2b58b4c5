const ROWS_AT_ONCE = 100;
const view = { column: 0, direction: 1, rows: ROWS_AT_ONCE };
const ranking = element("ranking");
const rowTexts = data.ranking[0].cells.map((_, row) => data.ranking.map((column) => column.cells[row]).join("\t").toLowerCase());

function showRanking() {
  const wanted = element("search").value.trim().toLowerCase();
  const { order } = data.ranking[view.column];
  const found = [...rowTexts.keys()].filter((row) => rowTexts[row].includes(wanted));
  found.sort((a, b) => view.direction * (order[a] - order[b]));
  const shown = found.slice(0, view.rows);

  ranking.tBodies[0].replaceChildren();
  for (const row of shown) {
    const line = ranking.tBodies[0].insertRow();
    data.ranking.forEach((column) => (line.insertCell().textContent = column.cells[row]));
  }
  [...ranking.rows[0].cells].forEach((heading, index) => {
    heading.ariaSort = index !== view.column ? null : view.direction > 0 ? "ascending" : "descending";
  });
  element("shown").textContent = `${shown.length} of ${found.length} rows.`;
  element("more").hidden = shown.length === found.length;
}

data.ranking.forEach((column, index) => {
  const heading = ranking.rows[0].appendChild(document.createElement("th"));
  const button = heading.appendChild(document.createElement("button"));
  button.textContent = column.title;
  button.onclick = () => {
    view.direction = view.column === index ? -view.direction : 1;
    view.column = index;
    showRanking();
  };
});
element("search").oninput = showRanking;
element("more").onclick = () => {
  view.rows *= 4;
  showRanking();
};
showRanking();
