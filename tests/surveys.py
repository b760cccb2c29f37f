"""Photos whose diagnosis a test chooses, the model that reads them, and ways to write a survey's inputs."""

import csv
import io
import re
import uuid
import zipfile
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
from helpers import save
from PIL import ExifTags, Image, ImageDraw
from stand_ins import model_info, saved_graph, spotted_leaf

from maizescan.diagnosis.model_file import INFO_KEY, STATUSES

LABELS = ["healthy", "rust", "maize_streak", "not_maize"]
REASON_CODES = [None, "low_confidence", "not_maize"]
MEASURED = {
    "healthy": {"healthy": 124, "unsure": 10, "rust": 1},
    "rust": {"rust": 14, "unsure": 5, "healthy": 1},
    "maize_streak": {"maize_streak": 270, "unsure": 25, "healthy": 5},
}
INFO = model_info(LABELS, "by-swatch", 16, reason_codes=REASON_CODES, measured_answers=MEASURED)

# Each kind of photo: its probabilities, status and reason.
KINDS = {
    "healthy": ([0.99, 0.01, 0, 0], "diagnosed", None),
    "rust": ([0.005, 0.995, 0, 0], "diagnosed", None),
    "faint rust": ([0.12, 0.88, 0, 0], "diagnosed", None),
    "maize_streak": ([0.005, 0, 0.995, 0], "diagnosed", None),
    "unsure": ([0.6, 0.4, 0, 0], "unsure", "low_confidence"),
    "not_maize": ([0.01, 0, 0, 0.99], "not_maize", "not_maize"),
}


def model_file(path, **changes):
    """It reads the kind of photo from the red in its last pixel."""
    probabilities, statuses, reasons = zip(*KINDS.values(), strict=True)

    def listed(values):
        return "{" + ", ".join(map(str, np.ravel(list(values)))) + "}"

    graph = f"""
        classifier (uint8[N, 16, 16, 3] photos) => (float[N, 4] probabilities, int64[N] status, int64[N] reason_code)
        <int64 last = {{-1}}, int64 red = {{0}}, int64 step = {{40}}, float[6, 4] chances = {listed(probabilities)},
         int64[6] statuses = {listed(map(STATUSES.index, statuses))},
         int64[6] reasons = {listed(map(REASON_CODES.index, reasons))}>
        {{
            row = Gather <axis = 1> (photos, last)
            pixel = Gather <axis = 1> (row, last)
            byte = Gather <axis = 1> (pixel, red)
            level = Cast <to = 7> (byte)
            kind = Div (level, step)
            probabilities = Gather (chances, kind)
            status = Gather (statuses, kind)
            reason_code = Gather (reasons, kind)
        }}"""
    return saved_graph(graph, {INFO_KEY: replace(INFO, **changes).to_json()}, path)


def picture(kind, lesion_share=0.25):
    image = spotted_leaf(0 if kind == "healthy" else lesion_share, size=(128, 128))
    ImageDraw.Draw(image).rectangle((80, 80, 128, 128), (20 + 40 * list(KINDS).index(kind), 40, 160))
    return image


def photo(path, kind, lesion_share=0.25, **options):
    """No two have the same bytes, since a survey would take those for copies."""
    save(picture(kind, lesion_share), path, **options)
    if path.suffix in (".png", ".jpg"):
        path.write_bytes(path.read_bytes() + uuid.uuid5(uuid.NAMESPACE_URL, str(path)).bytes)
    return path


def exif(taken=None, latitude=None, longitude=None):
    tags = Image.Exif()
    if taken:
        tags.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    if latitude:
        tags.get_ifd(ExifTags.IFD.GPSInfo).update(
            {1: latitude[-1], 2: latitude[:-1], 3: longitude[-1], 4: longitude[:-1]}
        )
    return tags


def as_csv(rows):
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(column for row in rows for column in row)))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def sheet(folder, rows, name="sheet.csv"):
    """Each row's `kind`, and its `lesions` if any, become a photo of its own."""
    written = []
    for number, row in enumerate(map(dict, rows)):
        path = photo(folder / "photos" / f"{name[:-4]}-{number}.png", row.pop("kind"), row.pop("lesions", 0.25))
        written.append({"photo": f"photos/{path.name}", **row})
    (folder / name).write_text(as_csv(written), encoding="utf-8", newline="")
    return folder / name


def record(number, kind, **changes):
    record_id = str(uuid.UUID(int=number))
    return {
        **{"format_version": 1, "record_id": record_id, "photo": f"photos/{record_id}.jpg", "farm": "Hill"},
        **{"field": "North", "visit": "first", "plant": number, "date": "2026-06-14T00:30:00.000+03:00"},
        **{"latitude": -1.25, "longitude": 36.8, "correction": "", "updated": "2026-06-14T08:00:00.000Z"},
        **{"app_label": "ignored", "kind": kind, **changes},
    }


def export(path, records, top=""):
    """A zip as the app writes it. A record whose `kind` is None has no photo in it."""
    rows = list(map(dict, records))
    with zipfile.ZipFile(path, "w") as archive:
        for row in rows:
            if kind := row.pop("kind"):
                with archive.open(top + row["photo"], "w") as member:
                    picture(kind).save(member, "JPEG", quality=95)
        archive.writestr(f"{top}sheet.csv", as_csv(rows).encode("utf-8-sig"))
    return path


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


class Page(HTMLParser):
    """A report's tags, links and words. A tag that ends a line counts as a space."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.text = set(), [], ""
        self.feed(re.sub("(?s)<style>.*</style>", "", path.read_text("utf-8")))
        self.text = " ".join(self.text.split())
        self.pictures = {link for link in self.links if link.startswith("data:image/jpeg")}

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]
        self.text += " " * (tag in ("br", "p", "li", "td", "th", "dt", "dd"))

    def handle_data(self, data):
        self.text += data


def counts(survey, condition="rust"):
    """Plants, affected and unsure, by field and date."""
    return {
        (str(row.field), str(row.date)): (row.tally.plants, row.tally.affected, row.tally.unsure)
        for row in survey.incidence
        if row.condition == condition
    }
