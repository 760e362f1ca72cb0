"""The system's Chromium, driven by Playwright."""

import os
import shutil
from contextlib import closing, contextmanager

from playwright.sync_api import sync_playwright

_QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "Install chromium, or set CHROMIUM to its path."
    with sync_playwright() as driver, closing(driver.chromium.launch(executable_path=program, args=_QUIET)) as browser:
        yield browser
