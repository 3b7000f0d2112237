"""Chromium and Firefox, as installed on the machine."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright
from selenium import webdriver

from tests.support.tiers import needs_another_process

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# A name that is not localhost, so that pages get no secure-context features.
PLAIN_HOST = "office.test"


def _program(setting, *names):
    needs_another_process()
    program = next(filter(None, map(shutil.which, (os.environ.get(setting, names[0]), *names[1:]))), None)
    if program is None:
        pytest.skip(f"{names[0]} is not on PATH; install it, or set {setting}")
    return program


@contextmanager
def chromium():
    program = _program("TEST_CHROMIUM", "chromium", "chromium-browser", "google-chrome")
    arguments = [*QUIET, f"--host-resolver-rules=MAP {PLAIN_HOST} 127.0.0.1"]
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program, args=arguments) as browser,
    ):
        yield browser


@contextmanager
def firefox():
    """A Selenium driver. Playwright drives only its own builds of Firefox reliably."""
    options = webdriver.FirefoxOptions()
    options.binary_location = _program("TEST_FIREFOX", "firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.localDomains", PLAIN_HOST)
    service = webdriver.FirefoxService(_program("TEST_GECKODRIVER", "geckodriver"))
    with webdriver.Firefox(options, service) as driver:
        driver.set_window_size(1280, 800)
        yield driver
