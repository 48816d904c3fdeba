// The table: sorted, filtered, and shown a page at a time, however many points there are.
const pageRows = 20;
const table = { sortedBy: aims[0], direction: data.study.maximized.includes(aims[0]?.name) ? -1 : 1, page: 0 };
const marks = { front: "front", unfit: "does not fit", failed: "failed", behind: "" };
const remarks = columns.filter((column) => column.role === "other" && !column.isEmpty);

function shownColumns() {
  if (byId("all-columns").checked) return columns;
  // The first cell of a row says what `pareto` and `fits` would. The notes stand under the plot.
  return [...settings, ...headline, ...remarks.filter(({ name }) => !["pareto", "fits", "notes"].includes(name))];
}

function selectRows() {
  const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
  const frontOnly = byId("front-only").checked;
  // A whole value stands for itself alone: bus_bytes=1 is not the start of bus_bytes=16.
  const whole = new Set(settings.flatMap(({ name, values }) => values.map((value) => `${name}=${value}`.toLowerCase())));
  const matches = (point) => {
    point.words ??= ["", ...settingsText(point), ...remarks.map((column) => column.cell(point)), marks[point.state]]
      .join(" ")
      .toLowerCase();
    return words.every((word) => point.words.includes(whole.has(word) ? ` ${word} ` : word));
  };
  const rows = points.filter((point) => (!frontOnly || point.state === "front") && (!words.length || matches(point)));
  // A point without the value comes last in either direction.
  const keyed = rows.map((point) => [table.direction * table.sortedBy?.position(point), point]);
  const key = ([value]) => (Number.isNaN(value) ? Number.MAX_VALUE : value);
  table.rows = keyed.sort((a, b) => key(a) - key(b)).map(([, point]) => point);
  turnTo(0);
}

function sortBy(column) {
  table.direction = column === table.sortedBy ? -table.direction : 1;
  table.sortedBy = column;
  selectRows();
  byId("points").querySelector("[aria-sort] button").focus({ preventScroll: true });
}

function turnTo(page) {
  table.page = page;
  const shown = shownColumns();
  const className = (column) => (column.isNumeric ? "" : "words");
  const heading = (column) => {
    const button = element("button", { onclick: () => sortBy(column) }, column.name);
    const cell = element("th", { className: className(column) }, button);
    if (column === table.sortedBy) cell.setAttribute("aria-sort", table.direction > 0 ? "ascending" : "descending");
    return cell;
  };
  const row = (point) =>
    element("tr", { onclick: () => choose(point) },
      element("td", { className: "words" }, element("span", { className: `tag ${point.state}` }, marks[point.state])),
      ...shown.map((column) => element("td", { className: className(column), title: column.cell(point) }, column.text(point))),
      element("td", { className: "words command" }, element("code", {}, point.command)));

  const first = page * pageRows;
  const rows = table.rows.slice(first, first + pageRows);
  const headings = [element("th"), ...shown.map(heading), element("th", { className: "words" }, "command")];
  byId("points").tHead.replaceChildren(element("tr", {}, ...headings));
  byId("points").tBodies[0].replaceChildren(...rows.map(row));
  const [from, to, all] = [first + 1, first + rows.length, table.rows.length].map((count) => figureText(count));
  byId("range").textContent = rows.length > 0 ? `${from} to ${to} of ${all}` : "No point matches.";
  byId("previous").disabled = page === 0;
  byId("next").disabled = first + pageRows >= table.rows.length;
}

byId("filter").addEventListener("input", selectRows);
byId("front-only").addEventListener("change", selectRows);
byId("all-columns").addEventListener("change", () => turnTo(table.page));
byId("previous").addEventListener("click", () => turnTo(table.page - 1));
byId("next").addEventListener("click", () => turnTo(table.page + 1));
selectRows();
