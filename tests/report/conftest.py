import shutil

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def window():
    """One for all of a module's tests, as a new one costs more than most of them."""
    if not CHROMIUM:
        pytest.skip("needs Chromium on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)
        yield browser.new_page()
        browser.close()


@pytest.fixture(scope="module")
def short_curve():
    """Two sizes show that there is a curve as well as seven do."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("antrules.report.studies.N_SIZES", 2)
        yield
