const style = getComputedStyle(document.documentElement);
const colors = Object.fromEntries(
  ["page", "ink", "faint", "rule", "own", "other", "good", "bad", "third"].map((name) => [name, style.getPropertyValue("--" + name).trim()]),
);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => location.reload());

const element = (id) => document.getElementById(id);
const axis = (title, more) => ({
  title: { text: title, standoff: 6 }, gridcolor: colors.rule, zerolinecolor: colors.other, automargin: true, ...more,
});
const interval = (errors, color) => ({ array: errors.map((se) => 1.96 * (se ?? 0)), color, thickness: 1.2, width: 0 });

/** Draws when the chart comes near the screen, so that a page with hundreds of them opens at once. */
function chart(target, traces, layout, onDrawn) {
  const whole = {
    height: 280, margin: { l: 8, r: 8, t: 28, b: 8 }, paper_bgcolor: colors.page, plot_bgcolor: colors.page,
    font: { color: colors.faint, family: "system-ui, sans-serif" },
    hoverlabel: { bgcolor: colors.page, bordercolor: colors.other, font: { color: colors.ink } },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" }, modebar: { bgcolor: colors.page, color: colors.other },
    ...layout,
  };
  const buttons = [["zoom2d", "pan2d", "resetScale2d", "toImage"]];
  target.classList.add("chart");
  target.style.height = whole.height + "px";
  new IntersectionObserver((entries, observer) => {
    if (entries.some((entry) => entry.isIntersecting)) {
      observer.disconnect();
      Plotly.newPlot(target, traces, whole, { responsive: true, displaylogo: false, modeBarButtons: buttons }).then(onDrawn);
    }
  }, { rootMargin: "300px" }).observe(target);
}

function newFigure(parent, caption) {
  const figure = element(parent).appendChild(document.createElement("figure"));
  figure.appendChild(document.createElement("figcaption")).textContent = caption;
  return figure.appendChild(document.createElement("div"));
}
