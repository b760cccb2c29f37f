"""Use the app as a scout does: by the words on its buttons."""

import csv
import io
import zipfile
from urllib.parse import urljoin

from helpers import encoded
from playwright.sync_api import expect
from stand_ins import spotted_leaf

IN_THE_FIELD = {
    "geolocation": {"latitude": -1.25, "longitude": 36.75, "accuracy": 8},
    "permissions": ["geolocation"],
    "timezone_id": "America/St_Johns",
}
UNTIL_IDLE = """async () => {
    const { state } = await import("./state.js");
    while (state.busy || state.checking) await new Promise((done) => addEventListener("redraw", done, { once: true }));
}"""


def file_of(content=None, name="leaf.png", kind="image/png"):
    return {"name": name, "mimeType": kind, "buffer": encoded(spotted_leaf(), "PNG") if content is None else content}


def sheet_in(export):
    with zipfile.ZipFile(export) as archive:
        return list(csv.DictReader(io.StringIO(archive.read("sheet.csv").decode("utf-8-sig"), newline="")))


def contents_of(export):
    with zipfile.ZipFile(export) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(contents, rows=None):
    if rows:
        sheet = io.StringIO(newline="")
        csv.writer(sheet).writerows([rows[0], *(row.values() for row in rows)])
        contents = contents | {"sheet.csv": sheet.getvalue()}
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in contents.items():
            archive.writestr(name, content)
    return file_of(file.getvalue(), "backup.zip", "application/zip")


class Phone:
    def __init__(self, browser, url, *, before_loading=None, **options):
        self.url = url
        self.faults = []
        self.context = browser.new_context(**{"viewport": {"width": 360, "height": 640}, "locale": "en", **options})
        self.context.set_default_timeout(30_000)
        self.context.on("weberror", lambda event: self.faults.append(event.error.message))
        self.context.on("request", self._check_origin)
        self.context.on("console", self._check_policy)
        if before_loading:
            self.context.add_init_script(before_loading)
        self.open()

    def _check_origin(self, request):
        if not request.url.removeprefix("blob:").startswith(urljoin(self.url, "/")):
            self.faults.append(request.url)

    def _check_policy(self, message):
        if "Content Security Policy" in message.text:
            self.faults.append(message.text)

    def open(self):
        """In a new tab, as from the home screen."""
        self.page = self.context.new_page()
        self.page.goto(self.url)
        self.title, self.finding, self.notices = map(self.page.locator, ["h1", "#finding h2", ".notices"])
        self.card, self.counts, self.dialog = map(self.page.locator, ["#finding", "#incidence", "#dialog"])
        expect(self.title).to_be_visible()

    def wait_until_ready_offline(self):
        expect(self.page.get_by_text("Ready to work with no signal")).to_be_visible()

    def tap(self, name):
        by_role = self.page.get_by_role
        by_role("button", name=name, exact=True).or_(by_role("link", name=name, exact=True)).click()

    def choose(self, button, *files):
        with self.page.expect_file_chooser() as chooser:
            self.tap(button)
        chooser.value.set_files(files or [file_of()])
        self.wait_until_idle()

    def wait_until_idle(self):
        self.page.evaluate(UNTIL_IDLE)
        expect(self.page.locator(".busy")).to_have_count(0)

    def start_visit(self, farm="Hill farm", field="North", *, position=False):
        self.tap("Fields")
        self.tap("New visit")
        self.page.get_by_label("Farm").fill(farm)
        self.page.get_by_label("Field", exact=True).fill(field)
        self.page.get_by_label("Record where I stand").set_checked(position)
        self.tap("Start")
        expect(self.title).to_have_text("Plant 1")

    def scout(self, *photos):
        """A plant for each photo, from the page of the first to that of the visit."""
        for number, photo in enumerate(photos):
            if number:
                self.tap("Next plant")
            self.choose("Take photo", photo)
        self.go_back()

    def correct(self, *names):
        self.tap("Wrong?")
        for name in names:
            self.dialog.get_by_label(name).check()
        self.tap("Save")
        expect(self.finding).to_have_text(" + ".join(names))

    def follow(self, words):
        self.page.get_by_role("link", name=words).click()

    def restore(self, export):
        self.page.evaluate("location.hash = '/visits'")
        expect(self.title).to_have_text("Field visits")
        self.choose("Import an exported file", export)

    def is_on_the_first_screen(self, part):
        box, footer = part.bounding_box(), self.page.locator("footer").bounding_box()
        return self.page.evaluate("scrollY") == 0 and 0 <= box["y"] <= footer["y"] - box["height"]

    def go_back(self):
        before = self.title.inner_text()
        self.page.locator("header a").click()
        expect(self.title).not_to_have_text(before)

    def export(self, path, button="Export"):
        with self.page.expect_download() as download:
            self.tap(button)
        download.value.save_as(path)
        self.wait_until_idle()
        return path

    def worker(self):
        """The one that decodes photos, and starts the others."""
        return self.page.workers[0] if self.page.workers else self.page.wait_for_event("worker")

    def results(self):
        """What the quick check has stored."""
        records = self.page.evaluate("import('./store.js').then((store) => store.photosOf(store.QUICK_CHECK))")
        return [record["result"] for record in records]

    def call(self, module, function, calls):
        return self.page.evaluate(
            "async ([path, name, calls]) => { const m = await import(path); return calls.map((c) => m[name](...c)) }",
            [f"./{module}", function, calls],
        )
