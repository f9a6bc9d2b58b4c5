"""Opens each kind of report in headless Chromium, with no network."""

import csv
import json
import math
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[4]
HOSTILE = "</script><img src=x onerror='document.title=1'>"
X_RANGE = "chart => chart._fullLayout.xaxis.range"
PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
TWO_FAILURES = """pragma solidity ^0.8.24;
import {AMMStrategyBase} from "./AMMStrategyBase.sol";
import {TradeInfo} from "./IAMMStrategy.sol";
contract Strategy is AMMStrategyBase {
    uint256 constant FEE = 45 * BPS;
    uint256 constant ROUNDS = 0;
    function afterInitialize(uint256, uint256) external override returns (uint256, uint256) { return (FEE, FEE); }
    function afterSwap(TradeInfo calldata t) external override returns (uint256, uint256) {
        for (uint256 i; i < ROUNDS; ++i) slots[i] = 1;
        require(t.timestamp % 5 != 0, "<b>fifth"); slots[31] = 7 / (t.timestamp % 3);
        return (FEE, FEE);
    }
    function getName() external pure override returns (string memory) { return "two"; }
}
"""
UNEVEN_GRID = """strategy = "two.sol"
[params]
FEE = ["20 * BPS", "22.5 * BPS", "30 * BPS", "80 * BPS"]
ROUNDS = [0, 30]
"""
LONG_GRID = """strategy = "two.sol"
[params]
FEE = { from = "BPS", to = "250 * BPS", step = "BPS" }
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = shutil.which("chromium") or shutil.which("google-chrome")
        assert chromium, "install Chromium"
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reports")
    golden = ROOT / "parity/golden/strategies"
    named = (golden / "revert_rolls_back.sol").read_text().replace('"revert_rolls_back"', f'"{HOSTILE}"')
    (folder / "<b>.sol").write_text(named)
    for name, text in {"two.sol": TWO_FAILURES, "uneven.toml": UNEVEN_GRID, "long.toml": LONG_GRID}.items():
        (folder / name).write_text(text)
    brief = ["--steps", "300", "--retail-rate", "2", "--trace", folder / "trace.csv"]
    commands = {
        "failing": ["explain", folder / "two.sol", "--seeds", "1", *brief],
        "rank": ["rank", golden / "fixed_30.sol", golden / "fixed_50.sol", "--seeds", "4", "--steps", "300"],
        "uneven": ["sweep", folder / "uneven.toml", "--seeds", "8", "--steps", "300"],
        "race": ["sweep", folder / "long.toml", "--seeds", "64", "--steps", "1000", "--race"],
        "explain": ["explain", golden / "ewma_filter.sol", "--seeds", "30"],
        "fixed": ["explain", golden / "fixed_50.sol", "--seeds", "1", "--steps", "1"],
        "hostile": ["explain", folder / "<b>.sol", "--seeds", "3", "--steps", "500"],
        "sweep": ["sweep", ROOT / "parity/studies/widen_grid.toml", "--seeds", "20"],
        "union": ["sweep", ROOT / "strategies/static-grid/grid.toml", "--seeds", "20"],
        "tune": ["tune", ROOT / "parity/studies/ewma_tune.toml", "--budget", "1500", "--steps", "500"],
    }
    for name, arguments in commands.items():
        command = [sys.executable, "-m", "fastsweep", *arguments, "--no-parity", "--out", folder / name]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return folder


@pytest.fixture
def open_report(browser, reports):
    problems = []
    contexts = []

    def open_report(name, **device):
        contexts.append(browser.new_context(offline=True, **(device or {"viewport": {"width": 1200, "height": 1000}})))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto((reports / name / "report.html").as_uri())
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert not problems


def drawn(chart):
    chart.evaluate("chart => chart.scrollIntoView({ block: 'center' })")
    chart.locator(".trace, .hm").first.wait_for(state="attached")
    return chart


def cells(table):
    return table.evaluate(
        "table => [...table.querySelectorAll('tbody tr')].map(row => [...row.cells].map(cell => cell.textContent))"
    )


def point_at(page, chart, x):
    box = chart.locator(".nsewdrag").first.bounding_box()
    first, last = chart.evaluate(X_RANGE)
    page.mouse.move(box["x"] + (x - first) / (last - first) * box["width"], box["y"] + 0.5 * box["height"])


def drag_across(page, chart):
    box = chart.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.5 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 0.5 * box["height"], steps=4)
    page.mouse.up()


@pytest.mark.parametrize(
    "name, charts", [("explain", 7), ("fixed", 6), ("sweep", 10), ("union", 7), ("tune", 11), ("rank", 1)]
)
def test_every_chart_is_drawn(open_report, name, charts):
    page = open_report(name)
    assert len([drawn(chart) for chart in page.locator(".chart").all()]) == charts


@pytest.mark.parametrize("name", ["fixed", "uneven", "rank"])
def test_a_report_defines_edge_and_its_error(open_report, name):
    text = open_report(name).inner_text("body")
    assert "in token Y per simulation" in text and "always one standard error" in text


@pytest.mark.parametrize("name, chart", [("explain", "#timeline"), ("sweep", "#all"), ("tune", "#convergence")])
def test_dragging_zooms(open_report, name, chart):
    page = open_report(name)
    chart = drawn(page.locator(chart))
    first, last = chart.evaluate(X_RANGE)
    drag_across(page, chart)
    is_narrow = f"chart => {{ const [a, b] = ({X_RANGE})(chart); return b - a < {(last - first) / 5}; }}"
    page.wait_for_function(is_narrow, arg=chart.element_handle())
    assert first < chart.evaluate(X_RANGE)[0]


def test_the_timeline_has_every_step_and_answers_the_pointer(open_report):
    page = open_report("explain")
    chart = drawn(page.locator("#timeline"))
    assert chart.evaluate("chart => chart.data[0].y.length") == 10_000
    page.click("#worst")
    first, last = chart.evaluate(X_RANGE)
    assert last - first == 200
    chart.locator(".nsewdrag").nth(1).hover(force=True)
    assert "fair price" in chart.locator(".hoverlayer .legend").text_content()


def test_a_name_and_a_path_stay_text(open_report):
    page = open_report("hostile")
    assert HOSTILE in page.title() and "<b>.sol" in page.locator("dl").inner_text()
    assert page.locator("img, b").count() == 0


def test_a_tooltip_lists_the_trades_of_its_own_step_and_no_others(open_report, reports):
    with (reports / "trace.csv").open() as file:
        calls = list(csv.DictReader(file))
    by_step = [[call for call in calls if int(call["timestamp"]) == step] for step in range(300)]
    page = open_report("failing")
    chart = drawn(page.locator("#timeline"))
    assert {0, 1, 3} <= {len(step) for step in by_step[100:130]}
    for step in range(100, 130):
        point_at(page, chart, step)
        chart.locator(".hoverlayer .legendtitletext", has_text=re.compile(f"^{step}$")).wait_for()
        tooltip = chart.locator(".hoverlayer .legend").text_content()
        listed = re.findall(r"(arbitrage|retail) (?:buys|sells) X: .*?edge (-?\d+\.\d{4})", tooltip)
        assert [trader for trader, _ in listed] == [call["trader"] for call in by_step[step]]
        assert [float(edge) for _, edge in listed] == pytest.approx(
            [float(call["edge"]) for call in by_step[step]], abs=1e-4
        )
        assert tooltip.count("its call failed") == sum(call["outcome"] != "ok" for call in by_step[step])


def test_failed_calls_are_summarised_told_apart_and_marked(open_report, reports):
    with (reports / "trace.csv").open() as file:
        calls = list(csv.DictReader(file))
    failed = [int(call["timestamp"]) for call in calls if call["outcome"] != "ok"]
    fifths = sum(step % 5 == 0 for step in failed)
    page = open_report("failing")
    assert f"{len(failed)} ({len(failed) / len(calls):.1%} of its calls)" in page.locator("dl").inner_text()
    rows = {
        "fifth" in cause: (share, int(count), line) for share, count, _, cause, line in cells(page.locator("#failures"))
    }
    source = "10: " + TWO_FAILURES.splitlines()[9].strip()
    assert rows[True] == (f"{fifths / len(calls):.1%}", fifths, source)
    assert rows[False][1:] == (len(failed) - fifths, source)
    marked = drawn(page.locator("#timeline")).evaluate(
        "chart => chart.data.find(trace => trace.name == 'failed call').x"
    )
    assert marked == failed


def test_the_timeline_keeps_hidden_lines_and_agrees_with_its_menu(open_report):
    page = open_report("explain")
    chart = drawn(page.locator("#timeline"))
    chart.locator(".infolayer .legendtoggle").first.click()
    hidden = "chart => chart.data.filter(trace => trace.visible == 'legendonly').map(trace => trace.name).join()"
    page.wait_for_function(hidden, arg=chart.element_handle())
    page.click("#worst")
    assert chart.evaluate(hidden) == "rival bid"

    page.select_option("#slot", index=2)
    page.goto("data:text/plain,elsewhere")
    page.go_back()
    chart = drawn(page.locator("#timeline"))
    assert chart.evaluate("chart => chart.data.find(trace => trace.yaxis == 'y5').name") == page.input_value("#slot")


def test_the_ranking_has_every_row_and_sorts_and_searches(open_report):
    page = open_report("race")
    ranking = page.locator("#ranking")
    page.click("#more")
    assert len(cells(ranking)) == 250
    ranking.get_by_role("button", name="FEE").click()
    assert [row[5] for row in cells(ranking)] == [f"{fee} * BPS" for fee in range(1, 251)]
    page.fill("#search", "45 * bps")
    assert [row[5] for row in cells(ranking)] == ["45 * BPS", "145 * BPS", "245 * BPS"]


def test_dropped_rows_are_explained_and_compared_with_the_best(open_report, reports):
    candidates = json.loads((reports / "race/sweep.json").read_text())["candidates"]
    page = open_report("race")
    _, from_best, _, mean_edge, seeds, _, notes = cells(page.locator("#ranking"))[99]
    dropped = candidates[99]
    assert from_best == f"{dropped['diff_from_best']:+.3f} ± {dropped['se_from_best']:.3f}"
    assert mean_edge == f"({dropped['mean_edge']:.2f})" and int(seeds) < 64 and "dropped early" in notes
    assert "The race dropped" in page.inner_text("body")


def test_a_tooltip_gives_the_standard_error_of_the_table(open_report):
    page = open_report("uneven")
    chart = drawn(page.locator("#top"))
    chart.locator(".point").last.hover(force=True)
    assert cells(page.locator("#ranking"))[3][1] in chart.locator(".hovertext").text_content().replace(
        "\N{MINUS SIGN}", "-"
    )


def test_a_sweep_names_the_disqualified(open_report):
    page = open_report("uneven")
    assert "4 candidates cannot win" in page.locator("dl").inner_text()
    rows = cells(page.locator("#disqualified"))
    assert len(rows) == 4 and all("ROUNDS = 30" in candidate and "out of gas" in cause for candidate, cause in rows)


def test_slices_are_to_scale_and_mark_the_value_as_written(open_report):
    chart = drawn(open_report("uneven").locator("#slices .chart").first)
    assert chart.evaluate("chart => [chart._fullLayout.xaxis.type, chart.data[0].x]") == ["linear", [20, 22.5, 30, 80]]
    assert chart.evaluate("chart => chart.layout.shapes[0].x0") == 45


def test_each_grid_of_a_study_has_its_own_slices(open_report):
    figures = open_report("union").locator("#slices figure").all()
    values = {
        figure.locator("figcaption").inner_text(): drawn(figure.locator(".chart")).evaluate("chart => chart.data[0].x")
        for figure in figures
    }
    four = [20, 30, 45, 60]
    assert values == {"BID_BPS (grid 1)": list(range(10, 101, 5)), "BID_BPS (grid 2)": four, "ASK_BPS (grid 2)": four}


def test_a_tuning_report_has_the_constants_before_and_after_and_a_smooth_trend(open_report, reports):
    tuned = json.loads((reports / "tune/tune.json").read_text())["params"]
    page = open_report("tune")
    rows = cells(page.locator("#tuned"))
    assert [name for name, _, _ in rows] == list(tuned) and all(written and value for _, written, value in rows)
    trend, dots = drawn(page.locator("#convergence")).evaluate("chart => chart.data.map(trace => trace.y)")
    assert math.dist(trend[1:], trend[:-1]) < math.dist(dots[1:], dots[:-1]) / 2


def test_a_phone_scrolls_over_charts_and_keeps_legends_and_row_labels(open_report):
    page = open_report("explain", **PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    chart = drawn(page.locator("#timeline"))
    toolbar = chart.locator(".modebar").bounding_box()
    assert toolbar["y"] + toolbar["height"] <= chart.locator(".infolayer .legend").bounding_box()["y"]

    before = page.evaluate("scrollY")
    touch = page.context.new_cdp_session(page)
    for kind, heights in [("touchStart", [400]), *[("touchMove", [y]) for y in range(420, 600, 20)], ("touchEnd", [])]:
        touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [{"x": y / 2, "y": y} for y in heights]})
    page.wait_for_function("before => scrollY < before", arg=before)
    assert chart.evaluate(X_RANGE) == [0, 9_999]

    table = page.locator(".scroll").first
    assert table.evaluate("table => { table.scrollLeft = 150; return table.scrollLeft }") > 0
    assert table.locator("td").first.bounding_box()["x"] == table.bounding_box()["x"]


def test_the_label_of_a_negative_bar_is_whole(open_report):
    chart = drawn(open_report("explain", **PHONE).locator("#parts"))
    area = chart.locator(".nsewdrag").bounding_box()
    labels = chart.locator(".bartext").all()
    assert any(label.text_content().startswith(("-", "\N{MINUS SIGN}")) for label in labels)
    for box in (label.bounding_box() for label in labels):
        assert area["y"] <= box["y"] and box["y"] + box["height"] <= area["y"] + area["height"]


def test_the_slices_of_a_short_search_have_error_bars(open_report):
    slices = open_report("tune").locator(".chart").all()[-6:]
    assert all(drawn(chart).locator(".errorbar path").count() >= 3 for chart in slices)


def test_printing_draws_every_chart_at_the_width_of_the_paper(open_report):
    page = open_report("tune")
    page.evaluate("""addEventListener("beforeprint", () => {
        const charts = [...document.querySelectorAll(".chart")];
        window.printed = charts.map(chart => [chart.querySelector(".trace, .hm") !== null, chart._fullLayout?.width]);
    })""")
    page.pdf()
    printed = page.evaluate("printed")
    assert len(printed) == 11 and all(is_drawn and width <= 672 for is_drawn, width in printed)
