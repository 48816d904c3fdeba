// A small chart for each setting: how one figure varies with it, over all values of the others.
const affected = offer("effect", figures, headline[0], drawEffects);

function effectOf(setting, figure, members) {
  const groups = groupsOf(setting, members, 12).map(({ label, members: group }) => {
    const values = Float64Array.from(group, (point) => figure.position(point)).sort();
    const median = (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2;
    return { label, median, span: [values[0], values.at(-1)] };
  });
  const [least, most] = extent(groups.map((group) => group.median));
  const ratio = most / least;
  const times = ratio < 100 ? ratio.toFixed(2) : figureText(Math.round(ratio));
  const size = least > 0 ? `${times} ×` : `by ${figureText(most - least, figure.unit)}`;
  const summary = most > least ? `median varies ${size}` : "same median";
  return { setting, groups, ratio, spread: most - least, summary };
}

function drawEffect({ setting, groups, summary }, figure, scale) {
  const canvas = element("canvas", { role: "img", ariaLabel: `${figure.name} by ${setting.name}: ${summary}` });
  const caption = element("figcaption", {}, element("b", {}, setting.name), summary);
  byId("effects").append(element("figure", {}, caption, element("div", { className: "chart" }, canvas)));
  const text = (value) => figureText(value, figure.unit);
  const describe = ({ median, span }) => `median ${text(median)}, from ${span.map(text).join(" to ")}`;
  const datasets = [
    {
      type: "line",
      data: groups.map((group) => group.median),
      showLine: setting.isNumeric,
      borderColor: palette[0],
      backgroundColor: palette[0],
      borderWidth: 2,
      pointRadius: 4,
    },
    { data: groups.map((group) => group.span), backgroundColor: `${palette[0]}30`, maxBarThickness: 22 },
  ];
  drawChart(canvas, "bar", { labels: groups.map((group) => group.label), datasets }, {
    interaction: { mode: "index", intersect: false },
    scales: { x: { grid: { display: false } }, y: scale },
    plugins: {
      legend: { display: false },
      tooltip: {
        filter: (item) => item.datasetIndex === 0,
        callbacks: { label: (item) => describe(groups[item.dataIndex]) },
      },
    },
  });
}

function drawEffects() {
  for (const canvas of byId("effects").querySelectorAll("canvas")) Chart.getChart(canvas).destroy();
  byId("effects").replaceChildren();
  const figure = affected();
  if (!figure) return;
  const members = ran.filter((point) => point.state !== "unfit" && figure.cell(point));
  const [least, most] = extent(members.map((point) => figure.position(point)));
  // All charts share one scale, so that their effects can be compared.
  const scale = () =>
    spansDecades(figure)
      ? { ...numberAxis("", figure.unit, true), min: least / 1.2, max: most * 1.2 }
      : { ...numberAxis("", figure.unit), suggestedMin: least, suggestedMax: most };
  const effects = swept.map((setting) => effectOf(setting, figure, members)).filter(({ groups }) => groups.length);
  const strength = (effect) => (least > 0 ? effect.ratio : effect.spread);
  for (const effect of effects.sort((a, b) => strength(b) - strength(a))) drawEffect(effect, figure, scale());
}

drawEffects();

