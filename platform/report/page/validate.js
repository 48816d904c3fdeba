// Ours against the outside figures: all models' ratios in one chart, and a scatter plot for each model.
const labelColours = { exact: palette[2], predicted: palette[0], calibrated: palette[1] };

const dots = (points) => ({
  data: points,
  backgroundColor: points.map(({ label }) => `${labelColours[label]}a0`),
  borderWidth: 0,
});
const guide = (from, to) => ({ type: "line", data: [from, to], borderColor: theme("muted"), borderWidth: 1, pointRadius: 0 });

const hints = {
  legend: { display: false },
  tooltip: {
    filter: ({ raw }) => raw.name,
    callbacks: {
      title: ([item]) => item?.raw.name,
      label: ({ raw }) => `ours ${figureText(raw.ours)}, outside ${figureText(raw.outside)} ${raw.unit}`,
    },
  },
};

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** Those that a logarithmic axis can show. */
const positive = (points) => points.filter(({ ours, outside }) => ours > 0 && outside > 0);

function drawRatios() {
  const goldenRatio = 0.618; // spreads a row's points over its height
  const points = data.flatMap((model, row) =>
    positive(model.points).map((point, i) => ({
      ...point,
      x: Math.log2(point.ours / point.outside),
      y: row + 0.6 * (((i * goldenRatio + 0.5) % 1) - 0.5),
    })));
  const [top, bottom] = [-0.5, data.length - 0.5];
  byId("ratios").parentElement.style.minHeight = `${70 + 26 * data.length}px`;
  drawChart(byId("ratios"), "scatter", { datasets: [dots(points), guide({ x: 0, y: top }, { x: 0, y: bottom })] }, {
    scales: {
      x: { suggestedMin: -1, suggestedMax: 1, ticks: { stepSize: 1, callback: (x) => `${x < 0 ? `1/${2 ** -x}` : 2 ** x} ×` } },
      y: {
        reverse: true,
        min: top,
        max: bottom,
        afterBuildTicks: (axis) => { axis.ticks = data.map((_, value) => ({ value })); },
        ticks: { autoSkip: false, callback: (row) => data[row].model },
      },
    },
    plugins: hints,
  });
}

function drawScatter(canvas) {
  const points = positive(data[canvas.dataset.index].points).map((point) => ({ ...point, x: point.outside, y: point.ours }));
  const values = points.flatMap(({ x, y }) => [x, y]);
  const [min, max] = [Math.min(...values) / 1.2, Math.max(...values) * 1.2];
  const units = new Set(points.map(({ unit }) => unit));
  const unit = units.size > 1 ? "in several units" : points[0].unit;
  const axis = (title) => {
    const made = { ...numberAxis(unit ? `${title}, ${unit}` : title, "", max / min > 10), min, max };
    Object.assign(made.ticks, { includeBounds: false, maxTicksLimit: 6, callback: compact.format });
    return made;
  };
  drawChart(canvas, "scatter", { datasets: [dots(points), guide({ x: min, y: min }, { x: max, y: max })] }, {
    scales: { x: axis("outside"), y: axis("ours") },
    plugins: hints,
  });
}

drawRatios();
const canvases = byId("plots").querySelectorAll("canvas");
byId("plots").closest("section").hidden = canvases.length === 0;
canvases.forEach(drawScatter);
