"""Opens each kind of report in headless Chromium, with no network."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

ROOT = Path(__file__).parents[4]
HOSTILE = "</script><img src=x onerror='document.title=1'>"
X_RANGE = "chart => chart._fullLayout.xaxis.range"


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
    commands = {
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
    problems, context = [], browser.new_context(offline=True, viewport={"width": 1200, "height": 1000})

    def open_report(name):
        page = context.new_page()
        page.on("console", lambda message: message.type == "error" and problems.append(message.text))
        page.on("pageerror", problems.append)
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or problems.append(request.url))
        page.goto((reports / name / "report.html").as_uri())
        return page

    yield open_report
    context.close()
    assert not problems


def drawn(chart):
    chart.evaluate("chart => chart.scrollIntoView({ block: 'center' })")
    chart.locator(".trace, .hm").first.wait_for(state="attached")
    return chart


def drag_across(page, chart):
    box = chart.locator(".nsewdrag").first.bounding_box()
    page.mouse.move(box["x"] + 0.3 * box["width"], box["y"] + 0.5 * box["height"])
    page.mouse.down()
    page.mouse.move(box["x"] + 0.4 * box["width"], box["y"] + 0.5 * box["height"], steps=4)
    page.mouse.up()


@pytest.mark.parametrize("name, charts", [("explain", 7), ("fixed", 6), ("sweep", 10), ("union", 6), ("tune", 22)])
def test_every_chart_is_drawn(open_report, name, charts):
    page = open_report(name)
    assert len([drawn(chart) for chart in page.locator(".chart").all()]) == charts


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
