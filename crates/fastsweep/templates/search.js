const gainAxis = (title = "gain") => axis(title, { hoverformat: ".3f", exponentformat: "none" });
const median = (values) => [...values].sort((a, b) => a - b)[Math.floor(values.length / 2)];

/** A running median, which ignores the disasters of early generations, and then a running mean, which smooths its steps. */
function trend(values) {
  const reach = Math.max(2, Math.round(values.length / 10));
  const around = (series, index) => series.slice(Math.max(0, index - reach), index + reach + 1);
  const medians = values.map((_, index) => median(around(values, index)));
  return medians.map((_, index) => around(medians, index)).map((near) => near.reduce((a, b) => a + b) / near.length);
}

if (data.history) {
  const scored = data.history.filter((generation) => generation.median_gain_on_search_seeds !== null);
  const x = scored.map((generation) => generation.simulations);
  const gains = scored.map((generation) => generation.median_gain_on_search_seeds);
  const smooth = trend(gains);
  // The first generations can lose hundreds, which would flatten the rest.
  const low = Math.min(0, [...gains].sort((a, b) => a - b)[Math.floor(gains.length / 10)] ?? 0);
  const high = gains.reduce((a, b) => Math.max(a, b), 0);
  const margin = (high - low) * 0.1 || 1;
  chart(element("convergence"), [
    { name: "trend", x, y: smooth, mode: "lines", line: { color: colors.own, width: 2.5 } },
    { name: "one generation", x, y: gains, mode: "markers", marker: { color: colors.other, size: 4, opacity: 0.6 } },
  ], { xaxis: axis("simulations"), yaxis: { ...gainAxis(), range: [low - margin, high + margin] } });

  const series = (name, field, color, more) => ({ name, x, y: scored.map((generation) => generation[field]), line: { color, width: 1.3 }, ...more });
  chart(element("steps"), [series("step size", "spread", colors.own), series("seeds", "seeds", colors.third, { yaxis: "y2" })], {
    xaxis: axis("simulations"), yaxis: axis("share of the ranges", { rangemode: "tozero" }),
    yaxis2: axis("seeds", { overlaying: "y", side: "right", rangemode: "tozero", showgrid: false }),
  });
}

const TOP = 30;
const topOf = (isTied) => {
  const ranks = [...data.fromBest.slice(0, TOP).keys()].filter((index) => data.tied[index] === isTied);
  const color = isTied ? colors.own : colors.other;
  const [y, errors, intervals] = [data.fromBest, data.errors, data.intervals].map((all) => ranks.map((index) => all[index]));
  return {
    name: isTied ? "the best, or tied with it" : "beaten", mode: "markers", marker: { color, size: 8 }, showlegend: true,
    x: ranks.map((index) => index + 1), y, text: ranks.map((index) => `rank ${index + 1}`),
    ...withErrors(y, errors, intervals, color),
  };
};
chart(element("top"), [topOf(true), topOf(false)], {
  xaxis: axis("rank", { tick0: 0, dtick: data.fromBest.length > 12 ? 5 : 1, zeroline: false }), yaxis: gainAxis("edge vs best"),
});
if (data.fromBest.length > TOP) {
  chart(element("all"), [{ x0: 1, y: data.fromBest, mode: "lines", line: { color: colors.own } }], { xaxis: axis("rank"), yaxis: gainAxis("edge vs best") });
} else {
  element("all").parentElement.remove();
}

/** The slices or the maps of all grids. If the study has several, each says which it is from. */
const ofAllGrids = (kind) => data.landscapes.flatMap((landscape, index) =>
  landscape[kind].map((item) => ({ ...item, origin: data.landscapes.length > 1 ? ` (grid ${index + 1})` : "" })));
const slices = ofAllGrids("slices");

const bySwing = [...slices].sort((a, b) => b.swing - a.swing);
chart(element("swings"), [{
  type: "bar", orientation: "h", y: bySwing.map((slice) => slice.axis.name + slice.origin), x: bySwing.map((slice) => slice.swing), marker: { color: colors.own },
}], { height: 90 + 20 * slices.length, xaxis: axis("edge", { hoverformat: ".3f" }), yaxis: axis("", { autorange: "reversed", type: "category", dtick: 1, ticksuffix: " " }) });

/** Values lie at their true distances. Those that grow by ratios get a logarithmic axis. */
function valueAxis({ name, unit, positions, labels, as_written }, isNamed) {
  const lowest = Math.min(positions[0], as_written ?? Infinity);
  const isLog = lowest > 0 && positions.at(-1) > 30 * positions[0] && median(positions) < positions.at(-1) / 4;
  const title = [isNamed && name, unit && `in ${unit}`, isLog && "on a log scale"].filter(Boolean).join(" ");
  const flags = labels.includes("true") ? { tickvals: [0, 1], ticktext: ["false", "true"] } : {};
  return axis(title, { type: isLog ? "log" : "linear", zeroline: false, exponentformat: "e", nticks: 7, ...flags });
}

/** A dashed line across the chart. `along` is "x" or "y". */
function asWritten({ as_written }, along, color) {
  const across = along === "x" ? "y" : "x";
  const ends = { [along + 0]: as_written, [along + 1]: as_written, [across + "ref"]: "paper", [across + 0]: 0, [across + 1]: 1 };
  return as_written === null ? [] : [{ type: "line", line: { color, width: 1.2, dash: "dash" }, ...ends }];
}

const ring = (x, y, color) => ({ mode: "markers", x: [x], y: [y], hoverinfo: "skip", marker: { symbol: "circle-open", size: 14, color, line: { width: 2.5 } } });

for (const { axes: [columns, rows], gains, origin } of ofAllGrids("maps")) {
  const text = rows.labels.map((row) => columns.labels.map((column) => `${columns.name} = ${column}<br>${rows.name} = ${row}`));
  chart(newFigure("maps", `${columns.name} and ${rows.name}${origin}`), [
    {
      type: "heatmap", x: columns.positions, y: rows.positions, z: gains, text, hovertemplate: "%{text}<br>gain %{z:.3f}<extra></extra>",
      colorscale: "Viridis", hoverongaps: false, colorbar: { thickness: 12, outlinewidth: 0 },
    },
    ring(columns.best, rows.best, "#d1242f"),
  ], {
    height: 340, showlegend: false, shapes: [...asWritten(columns, "x", colors.other), ...asWritten(rows, "y", colors.other)],
    xaxis: { ...valueAxis(columns, true), showgrid: false }, yaxis: { ...valueAxis(rows, true), showgrid: false },
  });
}

for (const { axis: values, gains, errors, intervals, holds_the_others, origin } of slices) {
  const isDense = gains.length > 60;
  const points = { x: values.positions, y: gains, text: values.labels, mode: isDense ? "lines" : "lines+markers", line: { color: colors.own }, ...withErrors(gains, errors, intervals, colors.own) };
  points.error_y.visible = !isDense;
  chart(newFigure("slices", values.name + origin + (holds_the_others ? "" : ", the best candidate for each value")),
    [points, ring(values.best, gains[values.positions.indexOf(values.best)], colors.bad)],
    { height: 230, showlegend: false, shapes: asWritten(values, "x", colors.other), xaxis: valueAxis(values, false), yaxis: gainAxis() });
}
