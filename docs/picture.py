"""Saves 150 steps of an `explain` report's timeline as a picture. It takes the report's path, and the picture's."""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1100, "height": 900})
    page.goto(Path(sys.argv[1]).resolve().as_uri())
    timeline = page.locator("#timeline")
    timeline.scroll_into_view_if_needed()
    timeline.locator(".trace").first.wait_for(state="attached")
    timeline.evaluate("chart => Plotly.relayout(chart, { 'xaxis.range': [0, 150], height: 620 })")
    timeline.evaluate("chart => { chart.style.height = '620px'; }")
    timeline.screenshot(path=sys.argv[2])
