const bothArms = (trace) => data.arms.map((arm, index) => {
  const color = index ? colors.other : colors.own;
  return { name: index ? "reference" : "strategy", marker: { color }, line: { color }, ...trace(arm) };
});

/** A range in which the label of a bar below zero stays clear of the names under the chart. */
function roomForLabels() {
  const heights = data.arms.flatMap((arm) => [0, arm.retail, arm.arbitrage]);
  const room = (Math.max(...heights) - Math.min(...heights)) * 0.14 || 1;
  return [Math.min(...heights) - room, Math.max(...heights) + room];
}
chart(element("parts"), bothArms((arm) => ({
  type: "bar", x: ["retail", "arbitrage", "edge"], y: [arm.retail, arm.arbitrage, arm.retail + arm.arbitrage],
  texttemplate: "%{y:.1f}", textposition: "outside", textangle: 0, constraintext: "none", cliponaxis: false,
})), { xaxis: axis(""), yaxis: axis("edge", { hoverformat: ".2f", range: roomForLabels() }) });

chart(element("diffs"), [{ type: "histogram", x: data.diffs, marker: { color: colors.own } }],
  { xaxis: axis("difference in edge"), yaxis: axis("seeds"), bargap: 0.05 });

const sizeAxis = () => axis("order size in Y", { type: "category" });
chart(element("size-edge"), bothArms((arm) => ({
  type: "bar", x: data.sizeLabels, y: arm.sizes.map((bin) => bin.retail_edge + bin.arb_edge_after),
})), { xaxis: sizeAxis(), yaxis: axis("edge", { hoverformat: ".2f" }) });
chart(element("size-share"), bothArms((arm) => ({
  x: data.sizeLabels, y: arm.sizes.map((bin) => (bin.offered_y ? bin.taken_y / bin.offered_y : null)),
})), { xaxis: sizeAxis(), yaxis: axis("share", { tickformat: ".0%", rangemode: "tozero" }) });

if (data.terciles.length) {
  const diffs = data.terciles.map((third) => third.mean_edge - third.reference_mean_edge);
  chart(element("terciles"), [{
    mode: "markers", marker: { color: colors.own, size: 9 },
    x: [data.terciles.map((third) => third.draw), data.terciles.map((_, index) => ["low", "mid", "high"][index % 3])],
    y: diffs,
    text: data.terciles.map((third) => third.draw),
    ...withErrors(diffs, data.terciles.map((third) => third.se), data.terciles.map((third) => third.interval), colors.own),
  }], { xaxis: axis("", { dividercolor: colors.rule }), yaxis: axis("difference in edge", { hoverformat: ".2f" }) });
}

const sides = ["bid", "ask"];
const sideColors = [colors.own, colors.third];
/** The fee below which nearly all steps lie: a rare fee at the cap would squeeze the rest into a corner. */
function usualTop(shares) {
  let below = 0;
  return (shares.findIndex((share) => (below += share) > 0.97) + 5) * data.feeBin;
}
chart(element("fees"), data.arms[0].fees.map((shares, side) => ({
  name: sides[side], mode: "lines", x0: 0, dx: data.feeBin, y: [...shares, 0],
  line: { color: sideColors[side], shape: "hv", dash: side ? "dot" : "solid" },
})), {
  yaxis: axis("steps", { tickformat: ".1~%", rangemode: "tozero" }),
  xaxis: axis("fee in bps", { range: [0, Math.max(...data.arms[0].fees.map(usualTop))] }),
});

const steps = timeline.price.length;
const trades = timeline.trades;
const MOST_MARKS = 700;
const line = (name, y, yaxis, color, more) => ({ name, y, yaxis, mode: "lines", line: { color, width: 1.2, ...more } });

function marks(isArbitrage, [from, to]) {
  const shown = trades.step.map((_, index) => index)
    .filter((index) => trades.is_arbitrage[index] === isArbitrage && trades.step[index] >= from && trades.step[index] <= to)
    .sort((a, b) => trades.amount_y[b] - trades.amount_y[a])
    .slice(0, to - from > 1000 ? MOST_MARKS / 7 : MOST_MARKS);
  const pick = (read) => shown.map(read);
  return {
    name: isArbitrage ? "arbitrage" : "retail", yaxis: "y2", mode: "markers",
    x: pick((index) => trades.step[index]), y: pick((index) => trades.offset[index]),
    // A tooltip would show the nearest mark, which may be of another step. `stepTexts` has each step's own trades.
    hoverinfo: "skip",
    marker: {
      color: isArbitrage ? colors.bad : colors.good, line: { width: 0 }, opacity: 0.85,
      symbol: pick((index) => (trades.is_buy[index] ? "triangle-up" : "triangle-down")),
      size: pick((index) => Math.min(14, 5 + Math.sqrt(trades.amount_y[index]) / 2)),
    },
  };
}

const FAILURES = { revert: "reverted", bad_return: "fee above the cap", oog: "out of gas", other_halt: "halted" };
const MOST_TRADES_LISTED = 12;

function describeTrade(index) {
  const trader = trades.is_arbitrage[index] ? "arbitrage" : "retail";
  const side = trades.is_buy[index] ? "sells" : "buys";
  const failure = trades.failure[index] ? `<br>   its call failed: ${FAILURES[trades.failure[index]]}` : "";
  const price = `${trades.amount_y[index].toFixed(2)} Y at ${trades.offset[index].toFixed(1)} bps`;
  return `${trader} ${side} X: ${price},<br>   edge ${trades.edge[index].toFixed(4)}${failure}`;
}

const tradesByStep = timeline.price.map(() => []);
trades.step.forEach((step, index) => tradesByStep[step].push(index));
const stepTexts = tradesByStep.map((indices) => {
  const more = indices.length > MOST_TRADES_LISTED ? [`and ${indices.length - MOST_TRADES_LISTED} more`] : [];
  return [...indices.slice(0, MOST_TRADES_LISTED).map(describeTrade), ...more].join("<br>") || "no trade";
});

/** Crosses on the bid fee that stayed in force. A wide view has an even sample of them. */
function failureMarks([from, to]) {
  const failed = trades.step.filter((step, index) => trades.failure[index] && step >= from && step <= to);
  const shown = failed.filter((_, index) => index % Math.ceil(failed.length / MOST_MARKS) === 0);
  return {
    name: "failed call", yaxis: "y3", mode: "markers", hoverinfo: "skip", x: shown, y: shown.map((step) => timeline.fees[0][step]),
    marker: { color: colors.bad, symbol: "x-thin", size: 7, line: { color: colors.bad, width: 1.3 } },
  };
}

const slotChoice = element("slot");
const namedSeries = [...timeline.watched, ...timeline.slots.map(([index, values]) => [`slot ${index}`, values])];
const slots = namedSeries.map(([name, values]) => {
  // Counters and flags would all be zero in WAD.
  const inWad = values.some((value) => Math.abs(value) > 1e10);
  return { name: name + (inWad ? " in WAD" : ""), values: values.map((value) => value && value / (inWad ? 1e18 : 1)) };
});
slots.forEach(({ name }) => slotChoice.add(new Option(name)));
slotChoice.parentElement.hidden = !slots.length;
const panels = [["fair price", 1], ["bps from the fair price", 2.6], ["fee in bps", 1.3], ["edge so far", 1.2]];
if (slots.length) panels.push([timeline.watched.length ? "value" : "slot", 1]);

function timelineTraces(range) {
  const slot = slots[slotChoice.selectedIndex];
  const unlisted = (trace) => ({ ...trace, showlegend: false });
  return [
    unlisted(line("fair price", timeline.price, "y", colors.ink)),
    ...timeline.rival_quotes.map((y, side) => ({ ...line("rival " + sides[side], y, "y2", colors.other, { width: 0.8 }), opacity: 0.7 })),
    ...timeline.quotes.map((y, side) => line(sides[side], y, "y2", sideColors[side])),
    marks(false, range), marks(true, range),
    ...timeline.fees.map((y, side) => unlisted(line(sides[side] + " fee", y, "y3", sideColors[side], { shape: "hv" }))),
    unlisted(line("edge", timeline.edge, "y4", colors.own)),
    line("reference's edge", referenceEdge, "y4", colors.other, { dash: "dot" }),
    failureMarks(range),
    ...(slot ? [unlisted(line(slot.name, slot.values, "y5", colors.ink, { shape: "hv" }))] : []),
    unlisted({ ...line("", timeline.price, "y", colors.ink, { width: 0 }), text: stepTexts, hovertemplate: "%{text}<extra></extra>" }),
  ];
}

/** The panels, each fitted to what it shows in this range of steps. */
function timelineAxes(traces, [from, to]) {
  const GAP = 0.025;
  const unit = (1 - GAP * (panels.length - 1)) / panels.reduce((sum, [, height]) => sum + height, 0);
  let top = 1;
  return Object.fromEntries(panels.map(([title, height], index) => {
    const suffix = index ? index + 1 : "";
    const values = traces.filter((trace) => trace.yaxis === "y" + suffix && trace.visible !== "legendonly")
      .flatMap((trace) => (trace.x ? trace.y : trace.y.slice(Math.max(0, Math.floor(from)), Math.ceil(to) + 1)));
    const [low, high] = [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b), values[0] ?? 0));
    const margin = (high - low) * 0.06 || Math.abs(high) * 0.1 || 1;
    const domain = [Math.max(0, top - height * unit), top];
    top = domain[0] - GAP;
    return ["yaxis" + suffix, axis(title, { domain, fixedrange: true, range: [low - margin, high + margin], hoverformat: ".6~g", exponentformat: "e" })];
  }));
}

function worstStretch(length) {
  const lead = (step) => timeline.edge[step] - referenceEdge[step];
  const loss = (from) => lead(from) - lead(Math.min(from + length, steps - 1));
  const from = timeline.edge.slice(0, -length).reduce((worst, _, step) => (loss(step) > loss(worst) ? step : worst), 0);
  return [from, Math.min(from + length, steps - 1)];
}

const whole = [0, Math.max(1, steps - 1)];
const first = timelineTraces(whole);
chart(element("timeline"), first, {
  height: 820, hovermode: "x unified", hoversubplots: "axis", hoverdistance: -1, grid: { rows: panels.length, columns: 1 },
  xaxis: axis("step", { tickformat: "d", range: [...whole], anchor: "y" + panels.length }), ...timelineAxes(first, whole),
}, (plot) => {
  const show = (range) => {
    // Lines that were hidden in the legend stay hidden.
    const traces = timelineTraces(range).map((trace, index) => ({ ...trace, visible: plot.data[index].visible }));
    const xaxis = { ...plot.layout.xaxis, range: [...range], autorange: false };
    Plotly.react(plot, traces, { ...plot.layout, xaxis, ...timelineAxes(traces, range) });
  };
  plot.on("plotly_relayout", (change) => {
    if (Object.keys(change).some((key) => key.startsWith("xaxis"))) show(change["xaxis.autorange"] ? whole : plot.layout.xaxis.range);
  });
  slotChoice.onchange = () => show(plot.layout.xaxis.range);
  element("whole").onclick = () => show(whole);
  element("worst").onclick = () => show(worstStretch(200));
});
