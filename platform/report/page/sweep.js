// A sweep's points and columns, for the plot, the effects and the table.
const points = data.points.map(([state, command, cells]) => ({ state, command, cells }));
const ran = points.filter((point) => point.state !== "failed");
const collator = new Intl.Collator("en", { numeric: true });

class Column {
  constructor(description, index) {
    Object.assign(this, description, { index });
    const filled = (point) => this.cell(point) !== "";
    const first = points.find(filled);
    this.isEmpty = !first;
    this.varies = points.some((point) => filled(point) && this.cell(point) !== this.cell(first));
    this.isNumeric = !this.isEmpty && points.every((point) => Number.isFinite(Number(this.cell(point))));
  }

  cell(point) {
    return point.cells[this.index] ?? "";
  }

  /** Its different cells, in order. */
  get values() {
    const order = this.isNumeric ? (a, b) => a - b : collator.compare;
    this.sorted ??= [...new Set(points.map((point) => this.cell(point)))].filter(Boolean).sort(order);
    return this.sorted;
  }

  /** The cell's place among `values`. */
  rank(point) {
    this.ranks ??= new Map(this.values.map((value, rank) => [value, rank]));
    return this.ranks.get(this.cell(point)) ?? NaN;
  }

  /** Where the point lies on an axis. NaN if it has no value. */
  position(point) {
    return this.isNumeric ? parseFloat(this.cell(point)) : this.rank(point);
  }

  /** Settings stay as they were written. */
  text(point) {
    const cell = this.cell(point);
    return this.role === "figure" && this.isNumeric && cell ? figureText(Number(cell), this.unit) : cell;
  }
}

const columns = data.study.columns.map((description, index) => new Column(description, index));
const named = (name) => columns.find((column) => column.name === name);
const settings = columns.filter((column) => column.role === "setting" && !column.isEmpty);
const swept = settings.filter((column) => column.varies);
const aims = [...data.study.minimized, ...data.study.maximized].map(named).filter((aim) => aim?.isNumeric);
const figures = [...new Set([...aims, ...columns.filter((column) => column.role === "figure" && column.isNumeric)])];
const usual = ["seconds", "power.joules", "cycles", "power.watts"].map(named).filter((column) => column?.isNumeric);
const headline = [...new Set([...aims, ...usual])];

/** Fills a menu, and returns a function that gives the column chosen. */
function offer(id, choices, first, onChange) {
  const select = byId(id);
  select.append(...choices.map((column) => new Option(column.name, column.name, false, column === first)));
  select.addEventListener("change", onChange);
  return () => choices[select.selectedIndex];
}

const settingsText = (point) =>
  settings.filter((column) => column.cell(point)).map((column) => `${column.name}=${column.cell(point)}`);

function choose(point) {
  const results = headline.filter((aim) => aim.cell(point)).map((aim) => `${aim.name} ${aim.text(point)}`);
  byId("chosen-settings").replaceChildren(element("b", {}, settingsText(point).join(" · ")), results.join(" · "));
  byId("chosen-notes").textContent = named("notes")?.cell(point) ?? "";
  byId("chosen-command").textContent = point.command;
}

function extent(numbers) {
  const finite = numbers.filter(Number.isFinite);
  return [finite.reduce((a, b) => Math.min(a, b), Infinity), finite.reduce((a, b) => Math.max(a, b), -Infinity)];
}

/** Whether a logarithmic axis would show the column better. */
function spansDecades(column) {
  if (!column?.isNumeric) return false;
  const [least, most] = extent(ran.map((point) => column.position(point)));
  return least > 0 && most / least > 20;
}

/** The points that have a value of a setting, in up to `most` groups of neighbouring values. */
function groupsOf(setting, members, most) {
  const size = Math.ceil(setting.values.length / most);
  const groups = [];
  for (let first = 0; first < setting.values.length; first += size) {
    const ends = [setting.values[first], setting.values[Math.min(first + size, setting.values.length) - 1]];
    const label = [...new Set(ends)].map((end) => (size > 1 && setting.isNumeric ? figureText(+end) : end));
    groups.push({ label: shortened(label.join(" – "), 28), members: [] });
  }
  for (const point of members) groups[Math.floor(setting.rank(point) / size)]?.members.push(point);
  return groups.filter((group) => group.members.length > 0);
}

