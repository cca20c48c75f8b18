"""Headless Chromium, for tests of pages."""

import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright


@contextmanager
def browser():
    if not (program := shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")):
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=program, args=["--disable-quic"])
        yield chromium
        chromium.close()


@contextmanager
def opened(chromium, file, address="", width=1200):
    """A page of one file. It must run without an error, and fetch nothing else."""
    url, faults = Path(file).absolute().as_uri(), []
    with chromium.new_page(viewport={"width": width, "height": 900}, reduced_motion="reduce") as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(url) or faults.append(request.url))
        page.set_default_timeout(20_000)
        page.goto(url + address)
        yield page
    assert not faults
