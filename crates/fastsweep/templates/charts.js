const style = getComputedStyle(document.documentElement);
const colors = Object.fromEntries(
  ["page", "ink", "faint", "rule", "own", "other", "good", "bad", "third"].map((name) => [name, style.getPropertyValue("--" + name).trim()]),
);
let isPrinting = false;
const darkness = matchMedia("(prefers-color-scheme: dark)");
const wasDark = darkness.matches;
// Charts keep the colours that they were drawn with. Printing switches to light for a moment, and must not reload.
darkness.addEventListener("change", () => !isPrinting && darkness.matches !== wasDark && location.reload());

const isTouch = matchMedia("(pointer: coarse)").matches;
const element = (id) => document.getElementById(id);
const axis = (title, more) => ({
  title: { text: title, standoff: 6 }, gridcolor: colors.rule, zerolinecolor: colors.other, automargin: true, ...more,
});
/** Error bars for the 95% intervals of `means`, and a tooltip with one standard error, as in the tables. */
const withErrors = (means, errors, intervals, color) => ({
  error_y: {
    symmetric: false, color, thickness: 1.2, width: 0,
    array: intervals.map((interval, index) => (interval ? interval[1] - means[index] : 0)),
    arrayminus: intervals.map((interval, index) => (interval ? means[index] - interval[0] : 0)),
  },
  customdata: errors.map((se) => (se === null ? "" : ` ± ${se.toFixed(3)}`)),
  hovertemplate: "%{text}: %{y:.3f}%{customdata}<extra></extra>",
});

/** For each chart that is not drawn yet, the function that draws it. */
const undrawn = new Map();

/** Draws when the chart comes near the screen, so that a page with hundreds of them opens at once. */
function chart(target, traces, layout, onDrawn) {
  const whole = {
    height: 280, margin: { l: 8, r: 8, t: 28, b: 8 }, paper_bgcolor: colors.page, plot_bgcolor: colors.page,
    font: { color: colors.faint, family: "system-ui, sans-serif" },
    hoverlabel: { namelength: -1, bgcolor: colors.page, bordercolor: colors.other, font: { color: colors.ink } },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" }, modebar: { bgcolor: colors.page, color: colors.other },
    // A swipe must scroll the page. The toolbar can still turn zooming on.
    dragmode: isTouch ? false : "zoom",
    ...layout,
  };
  const buttons = [["zoom2d", "pan2d", "resetScale2d", "toImage"]];
  target.classList.add("chart");
  target.style.height = whole.height + "px";
  const options = { responsive: true, displaylogo: false, modeBarButtons: buttons, displayModeBar: isTouch || "hover" };
  const observer = new IntersectionObserver((entries) => entries.some((entry) => entry.isIntersecting) && draw(), { rootMargin: "300px" });
  const draw = () => {
    observer.disconnect();
    undrawn.delete(target);
    Plotly.newPlot(target, traces, whole, options).then(onDrawn);
  };
  undrawn.set(target, draw);
  observer.observe(target);
}

/** Paper has no scrolling to wait for, and charts must take its width before the browser lays the pages out. */
function setPrinting(isOn) {
  isPrinting = isOn;
  document.body.classList.toggle("printing", isOn);
  for (const target of document.querySelectorAll(".chart")) {
    if (undrawn.has(target)) undrawn.get(target)();
    else Plotly.relayout(target, { width: isOn ? target.clientWidth : null });
  }
}
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));

function newFigure(parent, caption) {
  const figure = element(parent).appendChild(document.createElement("figure"));
  figure.appendChild(document.createElement("figcaption")).textContent = caption;
  return figure.appendChild(document.createElement("div"));
}
