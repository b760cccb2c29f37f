"""The static app in Chromium: from a photo to its painted result, with severity, and the viewfinder's rate."""

import statistics
import threading
import time
from contextlib import contextmanager, nullcontext, suppress

import psutil

from benchmarks.browser import open_app
from benchmarks.speed.inputs import enlarged
from benchmarks.speed.timing import print_table
from maizescan import Model

REPEATS = 5
FRAMES = 30
CAMERA_SIZE = (1200, 1600)  # As viewfinder/camera.js asks for, with the phone upright.

# From the file's arrival until the finding is stored, and painted with its photo and overlay.
START_THE_CLOCK = """() => {
    window.took = new Promise((done) => {
        let started;
        addEventListener("change", () => (started = performance.now()), { capture: true, once: true });
        new MutationObserver(async (_, observer) => {
            if (!document.querySelector("#finding")) return;
            observer.disconnect();
            await Promise.all([...document.querySelectorAll(".photo img")].map((image) => image.decode()));
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - started)));
        }).observe(document.body, { childList: true, subtree: true });
    });
}"""

# Frames that the model has judged and the screen has marked, after a first one.
FRAMES_A_SECOND = """async (frames) => {
    const next = () => new Promise((done) => addEventListener("frame", done, { capture: true, once: true }));
    await next();
    const started = performance.now();
    for (let count = 0; count < frames; count++) await next();
    return (1000 * frames) / (performance.now() - started);
}"""


@contextmanager
def devtools_throttle(page):
    """This slows the page's own thread, but neither its worker nor the image decoder."""
    session = page.context.new_cdp_session(page)
    session.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    yield
    session.send("Emulation.setCPUThrottlingRate", {"rate": 1})


@contextmanager
def whole_browser_throttle(_):
    """Let the Chromium that we started run for a quarter of the time."""
    processes = [child for child in psutil.Process().children(recursive=True) if "chrom" in child.name().lower()]
    finished = threading.Event()

    def stop_and_go():
        while not finished.is_set():
            for act, seconds in ((psutil.Process.suspend, 0.015), (psutil.Process.resume, 0.005)):
                for process in processes:
                    with suppress(psutil.NoSuchProcess):
                        act(process)
                time.sleep(seconds)

    thread = threading.Thread(target=stop_and_go)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def in_the_browser(bench):
    throttles = {
        "Not throttled": nullcontext,
        "DevTools' 4x throttle": devtools_throttle,
        "Every process 4x": whole_browser_throttle,
    }
    # The first of each kind has lesions. Chromium does not decode HEIC.
    photos = {kind: files[0] for kind, files in bench.photos.items() if "HEIC" not in kind}
    with open_app(Model(), "device", bench.new_folder(), enlarged(photos["1 MP JPEG"], CAMERA_SIZE)) as page:

        def seconds_for(photo):
            page.evaluate(START_THE_CLOCK)
            page.set_input_files("#camera", photo)
            took = page.evaluate("window.took") / 1000
            page.get_by_role("button", name="Next plant").click()
            page.wait_for_selector(".sketch")
            return took

        def median_for(photo, throttle):
            with throttle(page):
                return statistics.median(seconds_for(photo) for _ in range(REPEATS))

        def frames_a_second(throttle):
            with throttle(page):
                return page.evaluate(FRAMES_A_SECOND, FRAMES)

        seconds_for(photos["256 px JPEG"])
        print_table(
            f"\nSeconds, as the median of {REPEATS}.",
            ["Photo", *throttles],
            ([kind, *(median_for(photo, each) for each in throttles.values())] for kind, photo in photos.items()),
        )

        page.evaluate("import('./settings.js').then(({ remember }) => remember('autoShutter', 'off'))")
        page.get_by_role("button", name="Take photo").click()
        print_table(
            f"Frames a second, over {FRAMES}. The app stops at 10, to save the battery.",
            ["Camera", *throttles],
            [["{} x {}".format(*CAMERA_SIZE), *map(frames_a_second, throttles.values())]],
        )
