import os
import pickle
import shutil

import pytest
import stand_ins
from playwright.sync_api import expect, sync_playwright
from server.camera import camera_options
from server.phone import Phone

from maizescan import Model
from maizescan.server import build, runtime

expect.set_options(timeout=30_000)  # A limit for a broken test, not a measure of speed.

CHROMIUM_OPTIONS = [
    "--host-resolver-rules=MAP laptop.test 127.0.0.1",
    "--disable-gpu",
    # Each new window would load two pages for an address bar that is never shown, at the cost of a whole test.
    # This list replaces Playwright's, from which the rest are.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup,PreloadTopChromeWebUI,"
    "AimEnabled,DestroyProfileOnBrowserClose,HttpsFirstBalancedModeAutoEnable,HttpsUpgrades,LensOverlay,MediaRouter,"
    "NetworkTimeServiceQuerying,OptimizationHints,PaintHolding,PreconnectToSearch",
]


def skip_without(found, what):
    if not found:
        (pytest.fail if "MAIZESCAN_CHROMIUM" in os.environ else pytest.skip)(f"needs {what}")
    return found


@pytest.fixture(scope="session")
def runtime_files(made_once):
    skip_without(shutil.which("npm"), "npm")
    kept = made_once("runtime", lambda file: file.write_bytes(pickle.dumps(runtime.runtime_files())))
    return pickle.loads(kept.read_bytes())


@pytest.fixture(scope="session")
def severity_file(tmp_path_factory):
    return stand_ins.severity_file(tmp_path_factory.mktemp("severity") / "severity.onnx")


@pytest.fixture
def publish(tmp_path, runtime_files, severity_file, monkeypatch):
    """Builds a site with a stand-in that gives every photo one answer, and returns that model."""
    monkeypatch.setattr(build, "runtime_files", lambda: runtime_files)

    def publish(*answer, under="maize/app", **options):
        classifier = stand_ins.classifier_file(tmp_path / "model.onnx", *answer, **options)
        model = Model(classifier, severity_model=severity_file)
        build.build_site(tmp_path / "www" / under, model)
        return model

    return publish


@pytest.fixture(scope="session")
def camera_file(tmp_path_factory):
    return tmp_path_factory.mktemp("camera") / "scene.y4m"


@pytest.fixture(scope="session")
def chromium():
    names = [os.environ["MAIZESCAN_CHROMIUM"]] if "MAIZESCAN_CHROMIUM" in os.environ else ["chromium", "google-chrome"]
    return skip_without(next(filter(None, map(shutil.which, names)), None), "Chromium (set MAIZESCAN_CHROMIUM)")


@pytest.fixture(scope="module")
def browser_program(chromium):
    """The headless shell takes a third less time."""
    return shutil.which(f"{chromium}-headless-shell") or chromium


# Not for the whole session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="module")
def browser(browser_program, camera_file):
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=browser_program,
            args=[*CHROMIUM_OPTIONS, *camera_options(camera_file)],
        )


@pytest.fixture
def new_phone(browser):
    """Opens an address on a phone with empty storage. No page may throw, or ask for anything from another site."""
    phones = []

    def new_phone(url, **options):
        phones.append(Phone(browser, url, **options))
        return phones[-1]

    yield new_phone
    for phone in phones:
        phone.context.close()
        assert phone.faults == []
