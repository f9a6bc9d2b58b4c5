const gainAxis = () => axis("gain", { hoverformat: ".3f" });
const { slices, maps } = data.landscape;

if (data.history) {
  const x = data.history.map((generation) => generation.simulations);
  const series = (name, field, color, more) => ({ name, x, y: data.history.map((generation) => generation[field]), line: { color, width: 1.3 }, ...more });
  const medians = data.history.map((generation) => generation.median_gain_on_search_seeds ?? 0).sort((a, b) => a - b);
  const best = data.history.reduce((most, generation) => Math.max(most, generation.best_gain_on_search_seeds ?? 0), 0);
  // The first generations can lose hundreds, which would flatten the rest.
  const low = Math.min(0, medians[Math.floor(medians.length / 10)] ?? 0);
  const margin = (best - low) * 0.1 || 1;
  chart(element("convergence"),
    [series("best", "best_gain_on_search_seeds", colors.other), series("median", "median_gain_on_search_seeds", colors.own)],
    { xaxis: axis("simulations"), yaxis: { ...gainAxis(), range: [low - margin, best + margin] } });
  chart(element("steps"), [series("step size", "spread", colors.own), series("seeds", "seeds", colors.third, { yaxis: "y2" })], {
    xaxis: axis("simulations"), yaxis: axis("share of the ranges", { rangemode: "tozero" }),
    yaxis2: axis("seeds", { overlaying: "y", side: "right", rangemode: "tozero", showgrid: false }),
  });
}

const TOP = 30;
const topOf = (isTied) => {
  const ranks = data.gains.slice(0, TOP).map((_, index) => index).filter((index) => data.tied[index] === isTied);
  const color = isTied ? colors.own : colors.other;
  return {
    name: isTied ? "the best, or tied with it" : "beaten", mode: "markers", marker: { color, size: 8 }, showlegend: true,
    x: ranks.map((index) => index + 1), y: ranks.map((index) => data.gains[index]),
    error_y: interval(ranks.map((index) => data.errors[index]), color),
  };
};
chart(element("top"), [topOf(true), topOf(false)], { xaxis: axis("rank", { tick0: 0, dtick: data.gains.length > 12 ? 5 : 1, zeroline: false }), yaxis: gainAxis() });
if (data.gains.length > TOP) {
  chart(element("all"), [{ x0: 1, y: data.gains, mode: "lines", line: { color: colors.own } }], { xaxis: axis("rank"), yaxis: gainAxis() });
} else {
  element("all").parentElement.remove();
}

chart(element("swings"), [{
  type: "bar", orientation: "h", y: slices.map((slice) => slice.name), x: slices.map((slice) => slice.swing), marker: { color: colors.own },
}], { height: 90 + 20 * slices.length, xaxis: axis("edge", { hoverformat: ".3f" }), yaxis: axis("", { autorange: "reversed", type: "category", dtick: 1, ticksuffix: " " }) });

const valueAxis = (title) => axis(title, { type: "category", nticks: 8 });
for (const map of maps) {
  chart(newFigure("maps", map.names.join(" and ")), [
    { type: "heatmap", x: map.values[0], y: map.values[1], z: map.gains, colorscale: "Viridis", hoverongaps: false, zhoverformat: ".3f", name: "", colorbar: { thickness: 12, outlinewidth: 0 } },
    { mode: "markers", x: [map.best[0]], y: [map.best[1]], hoverinfo: "skip", marker: { symbol: "circle-open", size: 13, color: "#d1242f", line: { width: 3 } } },
  ], { height: 340, showlegend: false, xaxis: { ...valueAxis(map.names[0]), showgrid: false }, yaxis: { ...valueAxis(map.names[1]), showgrid: false } });
}

for (const slice of slices) {
  const isDense = slice.values.length > 60;
  chart(newFigure("slices", slice.name + (slice.holds_the_others ? "" : ", the best candidate for each value")), [
    { x: slice.values, y: slice.gains, mode: isDense ? "lines" : "lines+markers", name: "", line: { color: colors.own }, error_y: isDense ? undefined : interval(slice.errors, colors.own) },
    { x: [slice.values[slice.best]], y: [slice.gains[slice.best]], mode: "markers", hoverinfo: "skip", marker: { symbol: "circle-open", size: 14, color: colors.bad, line: { width: 2 } } },
  ], { height: 230, showlegend: false, xaxis: valueAxis(""), yaxis: gainAxis() });
}
