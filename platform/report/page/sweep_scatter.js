// The scatter plot, with its front.
const axisChoices = [...figures, ...settings];
const [firstX, firstY] = new Set([...headline, ...axisChoices]);
const axes = {
  x: offer("x", axisChoices, firstX, () => changeAxis("x")),
  y: offer("y", axisChoices, firstY ?? firstX, () => changeAxis("y")),
};
const colouring = offer("colour", swept, swept[0], drawScatter);
const isLog = (axis) => byId(`${axis}-log`).checked;

function suggestScale(axis) {
  Object.assign(byId(`${axis}-log`), { checked: spansDecades(axes[axis]()), disabled: !axes[axis]()?.isNumeric });
}

function changeAxis(axis) {
  suggestScale(axis);
  drawScatter();
}

function scatterAxis(axis, dots) {
  const column = axes[axis]();
  if (!column.isNumeric) {
    return {
      ...numberAxis(column.name),
      min: -0.5,
      max: column.values.length - 0.5,
      afterBuildTicks: (scale) => (scale.ticks = column.values.map((_, value) => ({ value }))),
      ticks: { callback: (value) => shortened(column.values[value], 20) },
    };
  }
  const scale = numberAxis(column.name, column.unit, isLog(axis));
  if (!isLog(axis) || dots.length === 0) return scale;
  const [least, most] = extent(dots.map((dot) => dot[axis]));
  const margin = Math.max((most / least) ** 0.05, 1.05);
  return { ...scale, min: least / margin, max: most * margin };
}

/** Gives a test that passes only the first dot of a series in each patch of a few pixels. */
function thinner(dots) {
  const patches = 200;
  const [column, row] = ["x", "y"].map((axis) => {
    const place = (dot) => (isLog(axis) ? Math.log(dot[axis]) : dot[axis]);
    const [least, most] = extent(dots.map(place));
    return (dot) => Math.round((patches * (place(dot) - least)) / (most - least || 1));
  });
  return (series) => [...new Map(series.map((dot) => [column(dot) * (patches + 1) + row(dot), dot])).values()];
}

function drawScatter() {
  const [x, y] = [axes.x(), axes.y()];
  if (!x) return;
  const shows = (axis, value) => Number.isFinite(value) && (value > 0 || !isLog(axis));
  const dotOf = (point) => ({ x: x.position(point), y: y.position(point), point });
  const dotsOf = (members) => members.map(dotOf).filter((dot) => shows("x", dot.x) && shows("y", dot.y));
  const dots = dotsOf(ran);
  const isCrowded = dots.length > 2000;
  const thinned = isCrowded ? thinner(dots) : (series) => series;
  const radius = isCrowded ? 2 : 4;

  const fitting = ran.filter((point) => point.state !== "unfit");
  const groups = colouring() ? groupsOf(colouring(), fitting, palette.length) : [];
  const rest = fitting.filter((point) => !colouring()?.cell(point));
  const series = (label, members, colour) => ({
    label,
    data: thinned(dotsOf(members)),
    backgroundColor: `${colour}c0`,
    borderColor: colour,
    borderWidth: 0,
    pointRadius: radius,
  });
  // Only between the two aims is the front a line: the border of what can be had.
  const isBorder = aims.length === 2 && aims.includes(x) && aims.includes(y) && x !== y;
  const datasets = [
    {
      label: "front",
      data: dotsOf(ran.filter((point) => point.state === "front")).sort((a, b) => a.x - b.x),
      showLine: isBorder,
      stepped: data.study.maximized.includes(x.name) ? "after" : "before",
      backgroundColor: "transparent",
      borderColor: theme("ink"),
      borderWidth: 1.5,
      pointRadius: radius + 3.5,
      pointHoverRadius: radius + 5,
    },
    ...groups.map((group, i) => series(group.label, group.members, palette[i])),
    series(groups.length > 0 ? "not set" : "points", rest, groups.length > 0 ? "#8a93a3" : palette[0]),
    {
      ...series("does not fit", ran.filter((point) => point.state === "unfit"), "#8a93a3"),
      pointStyle: "crossRot",
      borderWidth: 1.5,
    },
  ].filter((dataset) => dataset.data.length > 0);

  const describe = ({ raw: { point } }) => [x, y].map((column) => `${column.name}: ${column.text(point)}`);
  drawChart(byId("scatter"), "scatter", { datasets }, {
    interaction: { mode: "nearest", intersect: false },
    scales: { x: scatterAxis("x", dots), y: scatterAxis("y", dots) },
    onClick: (_, [hit]) => hit && choose(datasets[hit.datasetIndex].data[hit.index].point),
    plugins: {
      tooltip: {
        filter: (_, index) => index === 0,
        callbacks: { title: ([item]) => item && settingsText(item.raw.point), label: describe },
      },
    },
  });
  const missing = points.length - dots.length;
  byId("scatter-caption").textContent = [
    isBorder || !aims.length ? "" : `The front is by ${aims.map((aim) => aim.name).join(", ")}.`,
    "Click a point for the command that reproduces it.",
    isCrowded ? "Points that would cover each other are drawn once." : "",
    missing > 0 ? `Points that failed or have no place on these axes: ${figureText(missing)}.` : "",
  ].join(" ");
}

for (const axis of ["x", "y"]) {
  suggestScale(axis);
  byId(`${axis}-log`).addEventListener("change", drawScatter);
}
drawScatter();
if (points.length > 0) choose(points.find((point) => point.state === "front") ?? points[0]);

