"""How far a model's answers move when a field photo's background, light, rotation or compression changes."""

import argparse
import io
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pillow_heif
from PIL import Image, ImageEnhance
from sklearn.metrics import recall_score

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.diagnosis.model_file import SeverityModel
from maizescan.diagnosis.result import ranked
from maizescan.photos.decode import load_pixels, load_preview

SIX_CLASSES = ["healthy", "northern_leaf_blight", "gray_leaf_spot", "rust", "maize_streak", "fall_armyworm"]
LONGEST_SIDE = 640


def relit(photo, factor):
    return ImageEnhance.Brightness(photo).enhance(factor)


def tinted(photo, red):
    return photo.convert("RGB", (red, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1 / red, 0))


def sent_as_a_message(photo):
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=70)
    return Image.open(file).convert("RGB")


def as_heic(photo, **options):
    """At 640 x 480, so that a preview has the size of an iPhone's."""
    file = io.BytesIO()
    photo.resize((640, 480)).save(file, "HEIF", quality=55, enc_params={"preset": "ultrafast"}, **options)
    return file.getvalue()


def on_ground(photo, leaf, colour):
    """Drawn with Pillow alone, so that it shares nothing with the views that training makes."""
    size = tuple(round(0.85 * length) for length in photo.size)
    grain = np.random.default_rng(0).normal(0, 6, (24, 24, 1))
    ground = Image.fromarray((np.array(colour) + grain).clip(0, 255).astype(np.uint8)).resize(photo.size)
    corner = tuple((whole - part) // 2 for whole, part in zip(photo.size, size, strict=True))
    ground.paste(photo.resize(size), corner, leaf.resize(size))
    return ground


def leaf_of(photo, severity):
    mask = severity.measure(load_pixels(photo, severity.info.sizes)).mask
    return Image.fromarray(np.uint8(255) * (mask > 0))


def answers(model, photos):
    return list(model.diagnose_many(photos))


def balanced_accuracy(results, truth):
    likeliest = [ranked(result.probabilities)[0] for result in results]
    return recall_score(truth, likeliest, labels=SIX_CLASSES, average="macro")


def compare(name, before, after, truth):
    pairs = list(zip(before, after, strict=True))
    changed = np.mean([(old.status, old.label) != (new.status, new.label) for old, new in pairs])
    swapped = np.mean([bool(old.label and new.label) and old.label != new.label for old, new in pairs])
    wrong = np.mean([new.label not in (None, label) for new, label in zip(after, truth, strict=True)])
    print(
        f"| {name} | {changed:.1%} | {swapped:.1%} | {wrong:.1%} | {balanced_accuracy(after, truth):.1%} |", flush=True
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", default="val")
    arguments = parser.parse_args()
    model, severity = Model(arguments.model), SeverityModel()
    samples = [s for s in load_samples(arguments.corpus / "photos.csv", SIX_CLASSES) if s.split == arguments.split]
    samples = [sample for sample in samples if sample.setting == "field"]
    truth = [sample.label for sample in samples]
    photos = [load_preview(sample.path, LONGEST_SIDE) for sample in samples]
    leaves = [leaf_of(photo, severity) for photo in photos]
    before = answers(model, photos)

    print(f"{model.name}, {len(photos)} field photos of {arguments.split}")
    print("| Change | Answer changed | To another diagnosis | Wrong diagnosis | Balanced accuracy |")
    compare("None", before, before, truth)
    changes = {
        "A quarter darker": partial(relit, factor=0.75),
        "A fifth brighter": partial(relit, factor=1.2),
        "Warmer light": partial(tinted, red=1.06),
        "Cooler light": partial(tinted, red=0.94),
        "A quarter turn": lambda photo: photo.transpose(Image.Transpose.ROTATE_90),
        "A half turn": lambda photo: photo.transpose(Image.Transpose.ROTATE_180),
        "JPEG at quality 70": sent_as_a_message,
    }
    for name, change in changes.items():
        compare(name, before, answers(model, map(change, photos)), truth)
    pillow_heif.register_heif_opener()
    in_full, previews = (answers(model, map(partial(as_heic, thumbnails=each), photos)) for each in ([], [320]))
    compare("HEIC", before, in_full, truth)
    compare("Its preview, against the full picture", in_full, previews, truth)
    grounds = {"white": (240, 240, 238), "grey": (140, 135, 145), "black": (5, 5, 5), "brown": (125, 90, 65)}
    for name, colour in grounds.items():
        moved = map(partial(on_ground, colour=colour), photos, leaves)
        compare(f"Cut out onto {name}", before, answers(model, moved), truth)

    noise = np.random.default_rng(0)
    blanks = {
        "One colour": (np.full((64, 64, 3), noise.integers(256, size=3), np.uint8) for _ in range(200)),
        "Noise": (noise.integers(256, size=(side, side, 3), dtype=np.uint8) for side in range(8, 808, 4)),
    }
    for name, pictures in blanks.items():
        outcomes = Counter(result.reason_code or "diagnosed" for result in answers(model, pictures))
        print(f"{name}: {dict(outcomes.most_common())}")


if __name__ == "__main__":
    main()
