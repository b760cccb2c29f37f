"""Whole commands: how they grow with the photos, and those that are not diagnosis."""

import csv
import random
from datetime import date, timedelta
from functools import cache
from itertools import islice, product

from PIL import Image

from benchmarks.speed.timing import MAIZESCAN, print_table, whole_process
from maizescan.photos.decode import load_square

CONDITIONS = ("northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm")
SIDE, MARGIN = 256, 64
DAMAGED = "ccmt/streak_virus/0184.jpg"  # Commands end with status 1 on it.


def write_sheet(file, rows):
    with file.open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return file


def season(count):
    """Of each 1,000 photos, 900 are of three scouted fields and 100 of a trial: every part of the report is filled."""
    for group in range(count // 1000 + 1):
        for field, visit, stop, plant, _ in product(range(3), range(3), range(5), range(10), range(2)):
            yield 4 * group + field, visit, stop, plant, ["", "", "", stop]
        for visit, plot, plant in product(range(2), range(25), range(2)):
            yield 4 * group + 3, visit, plot, plant, [plot // 5, plot, f"V{plot % 5}", ""]


def trials(bench, count):
    """A season's sheet. Each photo is another crop of a field photo, so that none is a copy."""
    chance, folder = random.Random(0), bench.new_folder()
    in_field = [row for row in bench.rows if (row["split"], row["setting"]) == ("val", "field")]
    photos = {label: [row["path"] for row in in_field if row["label"] == label] for label in ("healthy", *CONDITIONS)}
    whole = cache(lambda path: Image.fromarray(load_square(path, SIDE + MARGIN)))
    (folder / "photos").mkdir()
    rows = [["photo", "field", "block", "plot", "variety", "stop", "plant", "date", "latitude", "longitude"]]
    for field, visit, spot, plant, names in islice(season(count), count):
        label = CONDITIONS[field % len(CONDITIONS)] if chance.random() < 0.15 * (visit + 1) else "healthy"
        name, (left, top) = f"photos/{len(rows)}.jpg", chance.choices(range(MARGIN), k=2)
        crop = whole(chance.choice(photos[label])).crop((left, top, left + SIDE, top + SIDE))
        crop.save(folder / name, quality=90, comment=name)
        place = (field / 50 + spot // 5 * 1e-4 + plant * 1e-5, 36 + spot % 5 * 1e-4)
        rows.append([name, f"Field {field}", *names, plant, date(2026, 6, 1) + timedelta(weeks=visit), *place])
    return write_sheet(folder / "sheet.csv", rows)


def labelled(bench, count, labels=None):
    """A manifest of so many different photos."""
    rows = [row for row in bench.rows if row["label"] and not row["path"].match(DAMAGED)]
    chosen = random.Random(0).sample([row for row in rows if not labels or row["label"] in labels], count)
    return write_sheet(bench.new_folder() / "m.csv", [("path", "label"), *((r["path"], r["label"]) for r in chosen)])


def ten_times_the_photos(bench):
    def costs(count):
        sheet = trials(bench, count)
        diagnose = ["diagnose", sheet.parent / "photos", "--output", sheet.parent / "results.csv"]
        survey = ["survey", sheet, "--output", sheet.parent / "report"]
        commands = {
            "`diagnose`": diagnose,
            "`diagnose --resume`, with nothing left": [*diagnose, "--resume"],
            "`survey`, with severity": survey,
            "`survey` again, with nothing changed": survey,
            "`dataset audit`": ["dataset", "audit", labelled(bench, count)],
        }
        return {name: whole_process([*MAIZESCAN, *command]) for name, command in commands.items()}

    few, many = costs(bench.many // 10), costs(bench.many)
    print_table(
        f"{bench.many // 10:,} photos, then {bench.many:,}.",
        ["Command", "Seconds", "Then", "Ratio", "Peak MB", "Then", "Ratio"],
        (
            [name, *(cell for a, b in zip(few[name], many[name], strict=True) for cell in (a, b, f"{b / a:.2f}x"))]
            for name in few
        ),
    )


def the_others(bench):
    photo, manifest = bench.photos["12 MP JPEG"][0], labelled(bench, 1000)
    commands = {
        "`--help`": ["--help"],
        "`notes`": ["notes", "rust"],
        "`explain`, 12 MP": ["explain", photo],
        "`dataset split`, 1,000 photos": ["dataset", "split", manifest],
        "`evaluate --output`, the corpus's `val`": [
            "evaluate",
            bench.corpus / "photos.csv",
            "--split=val",
            "--output=r",
        ],
        "`adapt`, 50 small photos": ["adapt", labelled(bench, 50, CONDITIONS), "--output=local.onnx"],
        "`adapt`, 1,000 small photos": ["adapt", manifest, "--output=local.onnx"],
        "`measure`, one photo of 12 MP": ["measure", photo, "--output=m"],
        "`measure`, 100 photos of 1 MP": ["measure", bench.folder_of(bench.photos["1 MP JPEG"], 100), "--output=m"],
        "`app build`": ["app", "build", "site"],
        "`benchmark`": ["benchmark"],
    }
    print_table(
        "Whole processes.",
        ["Command", "Seconds", "Peak MB"],
        ([name, *whole_process([*MAIZESCAN, *command], cwd=bench.new_folder())] for name, command in commands.items()),
    )
