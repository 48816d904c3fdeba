// Power over time: a step for each window, in a colour for each phase or kernel.
const steps = new Map();
for (const { phase, start, end, watts } of data) {
  if (!steps.has(phase)) steps.set(phase, []);
  const line = steps.get(phase);
  const last = line.at(-1);
  if (last && last.x < start) line.push({ x: last.x, y: NaN });
  line.push({ x: start, y: watts }, { x: end, y: watts });
}

const datasets = [...steps].map(([phase, line], i) => {
  const colour = palette[(i + 1) % palette.length];
  return { label: phase, data: line, borderColor: colour, backgroundColor: `${colour}50`, fill: "origin" };
});

const time = { ...numberAxis("", "s"), min: 0, max: data.at(-1).end };
Object.assign(time.ticks, { maxTicksLimit: 5, includeBounds: false });

drawChart(byId("windows"), "line", { datasets }, {
  parsing: false,
  elements: { point: { radius: 0 }, line: { borderWidth: 1.5 } },
  interaction: { mode: "nearest", intersect: false },
  scales: {
    x: time,
    y: { ...numberAxis("", "W"), beginAtZero: true, grace: "5%" },
  },
  plugins: {
    legend: { display: !steps.has("") && steps.size <= palette.length, position: "bottom" },
    tooltip: {
      callbacks: {
        title: ([item]) => item?.dataset.label,
        label: ({ raw }) => `${figureText(raw.y, "W")} at ${figureText(raw.x, "s")}`,
      },
    },
  },
});
