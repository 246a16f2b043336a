// Renders a template's HTML and handles its `data-go` links. See components/markup.py.

const FOCUSABLE = "button, summary, select";

// A stacked table has no header row, so each cell shows its column's title instead.
function labelCells(table) {
  const labels = [...table.tHead.rows[0].cells].flatMap((header) =>
    Array.from({ length: header.colSpan }, (_, index) => (index ? "" : (header.dataset.label ?? header.textContent))),
  );
  for (const row of table.querySelectorAll("tbody tr")) {
    let column = 0;
    for (const cell of row.cells) {
      if (column && labels[column]) cell.dataset.label = labels[column];
      column += cell.colSpan;
    }
  }
}

function render(root, html) {
  // A sortable table's header is searched on its own, since controls above it can appear when it is sorted.
  const focusable = document.activeElement.closest("thead") ? "thead button" : FOCUSABLE;
  const focusIndex = [...root.querySelectorAll(focusable)].indexOf(document.activeElement);
  const openKeys = new Set([...root.querySelectorAll("details[data-key][open]")].map((details) => details.dataset.key));
  root.innerHTML = root.renderedHtml = html;
  for (const details of root.querySelectorAll("details[data-key]")) details.open = openKeys.has(details.dataset.key);
  root.querySelectorAll("table.rs-stack:has(thead)").forEach(labelCells);
  root.querySelectorAll(focusable)[focusIndex]?.focus({ preventScroll: true }); // otherwise page.js focuses `root`
}

// A page can have a hundred selects with the same long list, so each gets its options when it is first used.
function fillSelect(select, names) {
  const present = new Set([...select.options].map((option) => option.value));
  select.append(...names.filter((name) => !present.has(name)).map((name) => new Option(name, name)));
}

function scrollToTop(root) {
  if (root.getBoundingClientRect().top < parseFloat(getComputedStyle(root).scrollMarginTop)) root.scrollIntoView();
}

// st.switch_page adds two history entries, so Back would return to this page without its query parameters.
function navigate(path, params) {
  const entries = Object.entries(params).flatMap(([name, value]) => [value ?? []].flat().map((item) => [name, item]));
  history.pushState({}, "", `./${path}?${new URLSearchParams(entries)}`);
  dispatchEvent(new PopStateEvent("popstate"));
  document.querySelector("[data-testid=stMain]").scrollTo(0, 0);
}

export default ({ data, parentElement, setTriggerValue }) => {
  const root = parentElement.querySelector(".rs-root");
  if (root.renderedHtml !== data.html) render(root, data.html);
  if ((root.pageNumber ?? data.pageNumber) !== data.pageNumber) scrollToTop(root);
  root.pageNumber = data.pageNumber;
  root.onpointerdown = root.onkeydown = (event) => {
    const select = event.target.closest("select[data-options]");
    if (!select) return;
    fillSelect(select, data.selectOptions[select.dataset.options]);
    // On a closed select these keys would change the value, and so save it, at every step.
    if (/^(\S|Arrow.*|Page.*|Home|End)$/.test(event.key ?? "") && !event.ctrlKey && !event.metaKey && select.showPicker) {
      event.preventDefault();
      select.showPicker();
    }
  };
  root.onchange = ({ target }) => {
    setTriggerValue("action", { ...JSON.parse(target.dataset.action), [target.name]: target.value });
  };
  root.onclick = (event) => {
    const action = event.target.closest("button[data-action]")?.dataset.action;
    // After the first click of a double click, another sentence can be under the pointer.
    if (action && event.detail < 2) setTriggerValue("action", JSON.parse(action));
    const link = JSON.parse(event.target.closest("[data-go]")?.dataset.go ?? "null");
    if (!link) return;
    const { view, ...params } = link;
    if (view) navigate(data.paths[view], { ...data.sharedParams, ...params });
    else setTriggerValue("go", params);
  };
};
