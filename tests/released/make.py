"""Write the files of one release into a new folder. README.md says how to run this with that release's code."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from helpers import COMMAND, EXAMPLE, SPOT_COLOURS, TINY, as_options, encoded, leaf, maizescan, save, texture
from PIL import Image, ImageDraw, ImageFilter
from playwright.sync_api import expect, sync_playwright
from server.hosting import static_host
from server.phone import Phone, file_of
from surveys import exif, table

from maizescan import Model

SMALL = [*TINY, "network.backbone=test_efficientnet"]  # A quarter of the size.
COMPOSITES = ["augmentation.pair=0.2", "augmentation.spoil=0.2", "network.conditions=true", "network.flaws=true"]
MODELS = ["--model", "finished", "--severity-model", "severity.onnx"]

DUMP_STORAGE = """async () => {
    const result = (request) => new Promise((done) => { request.onsuccess = () => done(request.result) });
    const [{ name, version }] = await indexedDB.databases();
    const database = await result(indexedDB.open(name));
    const stores = [];
    for (const storeName of database.objectStoreNames) {
        const store = database.transaction(storeName).objectStore(storeName);
        const indexes = [...store.indexNames].map((each) => store.index(each))
            .map(({ name, keyPath, unique, multiEntry }) => ({ name, keyPath, unique, multiEntry }));
        const [keys, values] = await Promise.all([store.getAllKeys(), store.getAll()].map(result));
        const { keyPath, autoIncrement } = store;
        stores.push({ name: storeName, keyPath, autoIncrement, indexes, keys, values });
    }
    const spelled = (_, value) =>
        value instanceof ArrayBuffer ? { base64: btoa(String.fromCharCode(...new Uint8Array(value))) } : value;
    return JSON.stringify({ name, version, stores, localStorage: { ...localStorage } }, spelled, 1);
}"""


def call(*arguments):
    finished = maizescan(*arguments)
    assert finished.returncode == 0, finished.stderr


def runs():
    for kind, label in enumerate(["healthy", "red spot", "yellow spot"]):
        for number in range(16):
            save(leaf(label, (kind, number)), Path("leaves", label, f"{number}.jpg"), quality=85)
    call("train", "leaves", "--output", "finished", *as_options([*SMALL, *COMPOSITES, "schedule.epochs=25"]))
    Path("finished/last.safetensors").unlink()

    command = [*COMMAND, "train", "leaves", "--output", "interrupted", *as_options(SMALL)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        next(line for line in process.stderr if line.startswith("Epoch 2/"))
        process.kill()
    shutil.rmtree("interrupted/.scratch")


def on_grey(seed):
    """A band of leaf with one red lesion, and its mask of 0, 1 and 2."""
    left, top, width = np.random.default_rng(seed).integers((22, 8, 12), (44, 50, 30)).tolist()
    mask = Image.new("L", (96, 96))
    ImageDraw.Draw(mask).rectangle((16, 0, 79, 95), 1)
    ImageDraw.Draw(mask).ellipse((left, top, left + width, top + 36), 2)
    regions = np.asarray(mask)[..., None]
    pixels = np.select([regions == 0, regions == 2], [150, np.array(SPOT_COLOURS["red spot"])], texture(seed))
    return Image.fromarray(pixels.astype(np.uint8)), mask


def severity_file(scratch):
    for seed in range(20):
        for image, kind in zip(on_grey(seed), ("photo", "mask"), strict=True):
            save(image, scratch / f"{kind}{seed}.png")
    (scratch / "masks.csv").write_text("path,mask\n" + "".join(f"photo{n}.png,mask{n}.png\n" for n in range(20)))
    options = ["network.backbone=mobilenetv4_conv_small_035", "network.weights=none", "network.size=64"]
    options += ["optimiser.learning_rate=0.01", "optimiser.backbone_rate=1", "schedule.epochs=8", "machine.threads=1"]
    call("train", scratch / "masks.csv", "--recipe", "severity", "--output", scratch / "lesions", *as_options(options))
    shutil.copyfile(scratch / "lesions/model.onnx", "severity.onnx")


def answers():
    both = Image.new("RGB", (192, 96))
    both.paste(leaf("red spot", 100))
    both.paste(leaf("yellow spot", 101), (96, 0))
    pictures = {
        "healthy.png": leaf("healthy", 100),
        "square.png": leaf("red spot", 100),
        "small.jpg": leaf("yellow spot", 100).resize((40, 30)),
        "both.jpg": both,
        "long.jpg": leaf("yellow spot", 102).resize((60, 480)),
        "large.jpg": on_grey(100)[0].resize((1600, 1200)),
        "band.png": on_grey(101)[0],
        "blurred.jpg": leaf("healthy", 103).filter(ImageFilter.GaussianBlur(8)),
        "dark.jpg": leaf("red spot", 104).point(lambda level: level // 20),
    }
    paths = [save(picture, Path("pictures", name)).as_posix() for name, picture in pictures.items()]
    model = Model("finished", severity_model="severity.onnx")
    records = {
        name: [model.diagnose(path, severity=severity).to_dict() for path in paths]
        for name, severity in (("plain", False), ("with_severity", True))
    }
    Path("answers.json").write_text(json.dumps(records, indent=1) + "\n")


def type_in(corrections):
    rows = table(Path("survey/photos.csv"))
    with Path("survey/photos.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(
            row | {"correction": corrections.get(Path(row["photo"]).name, row["correction"])} for row in rows
        )


def survey():
    for number, label in enumerate(["healthy", "red spot", "yellow spot", "healthy", "red spot", "healthy"]):
        path = Path("farm", "North" if number < 3 else "South", f"{number}.jpg")
        save(leaf(label, 200 + number), path, exif=exif("2026:06:14 09:00:00"))
    command = ["survey", "farm", "--output", "survey", *MODELS]
    call(*command)
    type_in({"0.jpg": "red spot", "1.jpg": "red spot|yellow spot", "2.jpg": "unsure", "5.jpg": "yellow spot"})
    Path("farm/South/5.jpg").rename("moved-away.jpg")
    call(*command)
    type_in({"4.jpg": "healthy"})


def app(scratch):
    call("app", "build", scratch / "www/maize/app")
    with Image.open(EXAMPLE) as drawing:
        rust = file_of(encoded(drawing.resize((320, 240)), "JPEG"), "rust.jpg", "image/jpeg")
    green = file_of(encoded(leaf("healthy", 300), "JPEG"), "green.jpg", "image/jpeg")
    place = {"geolocation": {"latitude": -1.25, "longitude": 36.75, "accuracy": 8}, "permissions": ["geolocation"]}
    with static_host(scratch / "www") as host, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        phone = Phone(browser, f"{host.url}/maize/app/", timezone_id="Africa/Nairobi", **place)
        phone.choose("Take photo", rust)
        phone.start_visit(position=True)
        phone.choose("Take photo", rust)
        phone.tap("Next plant")
        phone.choose("Take photo", green)
        phone.correct("Gray leaf spot")
        phone.choose("Add leaf", green)
        expect(phone.page.get_by_text("Position saved")).to_be_visible()
        phone.go_back()
        phone.export(Path("app-export.zip").absolute())
        Path("app-storage.json").write_text(phone.page.evaluate(DUMP_STORAGE) + "\n", encoding="utf-8")


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])  # Relative paths keep this machine's folders out of the files.
    with tempfile.TemporaryDirectory() as temporary:
        runs()
        severity_file(Path(temporary))
        answers()
        survey()
        app(Path(temporary))
