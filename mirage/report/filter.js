const filter = document.getElementById("filter"), rows = [...document.querySelectorAll("#lexicon tbody tr")];
const texts = rows.map(row => (row.cells[0].textContent + " " + row.cells[1].textContent).toLowerCase());
filter?.addEventListener("input", () => {
  const words = filter.value.toLowerCase().split(/\s+/);
  rows.forEach((row, index) => { row.hidden = !words.every(word => texts[index].includes(word)); });
  const shown = rows.filter(row => !row.hidden).length;
  document.getElementById("matches").textContent = `${shown} of ${rows.length}`;
});
