import os
import shutil

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.page.app import App

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
        yield (chromium := playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"]))
        chromium.close()


@pytest.fixture(scope="session")
def lasting_app(tmp_path_factory):
    with App(tmp_path_factory.mktemp("app")) as running:
        yield running


@pytest.fixture
def app(lasting_app):
    """Without the songs of earlier tests."""
    shutil.rmtree(lasting_app.home / "projects", ignore_errors=True)
    return lasting_app


@pytest.fixture
def own_app(tmp_path):
    """Not started yet. Its training jobs are ended with the test."""
    yield (unstarted := App(tmp_path))
    unstarted.stop()
    for process in psutil.process_iter(["cmdline"]):
        if any(word.startswith(f"--resume={tmp_path}") for word in process.info["cmdline"] or []):
            process.kill()


@pytest.fixture
def visit(browser):
    """Opens the page. Afterwards no script may have failed, and no request may have left this machine."""
    contexts, errors, requests = [], [], []

    def open_page(url, **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1500, "height": 950}} | options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: errors.append(error.stack or error.message))
        page.on("dialog", lambda dialog: errors.append(f"a script opened {dialog.message}") or dialog.dismiss())
        page.on("request", lambda request: requests.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []
    assert [url for url in requests if not url.removeprefix("blob:").startswith(("http://127.0.0.1:", "data:"))] == []


@pytest.fixture
def page(app, visit):
    return visit(app.url)
