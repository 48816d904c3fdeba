// What the scripts of all pages share. Text from `data` only ever goes into text nodes and canvases.
const data = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const theme = (name) => getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
const palette = ["#3b6fe0", "#ee8a2b", "#17a58b", "#d6488a", "#8a5fdb", "#b3a018", "#35aee0", "#9a6a4a"];

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Four digits, with the SI prefix that suits if there is a unit. Whole numbers keep all their digits. */
function figureText(value, unit = "") {
  if (!unit) {
    if (Number.isSafeInteger(value)) return value.toLocaleString("en");
    const rounded = Number(value.toPrecision(4));
    return Math.abs(rounded) < 1e-3 ? rounded.toExponential() : String(rounded);
  }
  const thousands = value ? Math.min(3, Math.max(-4, Math.floor(Math.log10(Math.abs(value)) / 3 + 1e-9))) : 0;
  const prefix = ["p", "n", "µ", "m", "", "k", "M", "G"][thousands + 4];
  return `${Number((value / 1000 ** thousands).toPrecision(4))} ${prefix}${unit}`;
}

const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);

/** A logarithmic one is marked at 1, 2 and 5, or at the powers of ten if it spans many. */
function numberAxis(title, unit, isLog = false) {
  const thinTicks = (axis) => {
    const marks = axis.max / axis.min > 1e3 ? "1" : "125";
    const kept = axis.ticks.filter(({ value }) => new RegExp(`^[${marks}]\\.0+e`).test(value.toExponential(4)));
    if (kept.length > 2) axis.ticks = kept;
  };
  return {
    type: isLog ? "logarithmic" : "linear",
    title: { display: Boolean(title), text: title },
    ticks: { callback: (value) => figureText(value, unit), maxRotation: 0, maxTicksLimit: isLog ? 12 : 8 },
    grid: { drawBorder: false },
    afterBuildTicks: isLog ? thinTicks : undefined,
  };
}

function drawChart(canvas, type, chartData, options) {
  Chart.getChart(canvas)?.destroy();
  return new Chart(canvas, { type, data: chartData, options });
}

Object.assign(Chart.defaults, {
  animation: false,
  maintainAspectRatio: false,
  color: theme("muted"),
  borderColor: theme("line"),
});
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Object.assign(Chart.defaults.plugins.legend.labels, { usePointStyle: true, boxWidth: 8, boxHeight: 8 });
Chart.defaults.plugins.tooltip.displayColors = false;
for (const section of document.querySelectorAll(".scripted")) section.hidden = false;

