const search = document.getElementById('search');
const rows = [...document.querySelectorAll('#sample tbody tr')];
const plain = text => text.normalize('NFD').replace(/\p{M}/gu, '').toLowerCase();
const texts = rows.map(row => plain([...row.cells].map(cell => cell.textContent).join(' ')));
search?.addEventListener('input', () => {
  const words = plain(search.value).split(/\s+/);
  rows.forEach((row, index) => { row.hidden = !words.every(word => texts[index].includes(word)); });
  document.getElementById('shown').textContent = rows.filter(row => !row.hidden).length;
});
