"""Each test runs in a real Chromium and a real Firefox, on a page that is opened from a file."""

import shutil

import pytest

from tests.support.services import required
from twopass.report import report_of


@pytest.fixture(scope="package", params=["chromium", "firefox"])
def browser(request, tmp_path_factory):
    from playwright.sync_api import sync_playwright

    name = request.param
    program = required(shutil.which(f"{name}-esr") or shutil.which(name), f"{name} on PATH")
    with sync_playwright() as playwright:
        channel = "moz-firefox" if name == "firefox" else None  # Mozilla's own build, over WebDriver BiDi
        downloads = tmp_path_factory.mktemp("downloads")
        launched = getattr(playwright, name).launch(executable_path=program, channel=channel, downloads_path=downloads)
        launched.downloads = downloads
        yield launched
        launched.close()


@pytest.fixture
def open_report(browser, tmp_path):
    """Any script error, blocked resource or request for another file fails the test."""
    context, path, faults = browser.new_context(), tmp_path / "page.html", []
    context.set_default_timeout(15_000)

    def open_report(result, width=1200, **options):
        path.write_text(report_of(result, **options), encoding="utf-8")
        page = context.new_page()
        page.set_viewport_size({"width": width, "height": 800})
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message))
        page.on("request", lambda request: request.url.startswith((path.as_uri(), "blob:")) or faults.append(request))
        page.goto(path.as_uri())
        return page

    yield open_report
    context.close()
    assert faults == []
