"""How often a sick field leaf is called healthy, under each way in which a photo loses its symptoms.

The photos are spoilt with Pillow and NumPy alone, so that they share no code with the views that training makes.
"""

import argparse
import io
import random
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image, ImageChops, ImageEnhance, ImageFilter, ImageOps

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.photos.decode import load_preview

LONGEST_SIDE = 640
PER_LABEL = 80  # at most, so that streak and armyworm do not drown the others


def relit(photo, factor):
    return ImageEnhance.Brightness(photo).enhance(factor)


def cast(photo, red, green, blue):
    return photo.convert("RGB", (red, 0, 0, 0, 0, green, 0, 0, 0, 0, blue, 0))


def veiled(photo, depth):
    return Image.blend(photo, Image.new("RGB", photo.size, (215, 215, 220)), depth)


def with_glare(photo):
    spot = ImageOps.invert(Image.radial_gradient("L")).point(lambda level: min(255, 1.6 * level)).resize(photo.size)
    return Image.composite(Image.new("RGB", photo.size, "white"), photo, spot)


def against_the_sun(photo):
    """The middle is in deep shade, and the edges are burnt out."""
    rim = Image.radial_gradient("L").point(lambda level: 255 * (level > 165)).resize(photo.size)
    return Image.composite(Image.new("RGB", photo.size, "white"), relit(photo, 0.25), rim)


def out_of_focus(photo, share):
    return photo.filter(ImageFilter.GaussianBlur(share * max(photo.size)))


def shaken(photo, share):
    steps = np.linspace(0, share * max(photo.size), 12).astype(int)
    return Image.fromarray(np.mean([ImageChops.offset(photo, step, step // 2) for step in steps], 0).astype(np.uint8))


def compressed(photo, quality):
    file = io.BytesIO()
    photo.save(file, "JPEG", quality=quality)
    return file.getvalue()


def grainy(photo, spread):
    grain = np.random.default_rng(0).normal(0, spread, (photo.height, photo.width, 3))
    return Image.fromarray((np.asarray(photo) + grain).clip(0, 255).astype(np.uint8))


def on_soil(photo, times):
    lumps = np.random.default_rng(0).normal(0, 14, (48, 48, 1)) + np.array([125, 95, 70])
    ground = Image.fromarray(lumps.astype(np.uint8)).resize((times * photo.width, times * photo.height))
    ground.paste(photo, ((ground.width - photo.width) // 2, (ground.height - photo.height) // 2))
    return ground


def among(photo, healthy, columns, rows, chance):
    tiles = [photo, *chance.sample(healthy, columns * rows - 1)]
    chance.shuffle(tiles)
    whole = Image.new("RGB", (columns * photo.width, rows * photo.height))
    for place, tile in enumerate(tiles):
        whole.paste(ImageOps.fit(tile, photo.size), (place % columns * photo.width, place // columns * photo.height))
    return whole


def ways_to_spoil(healthy):
    beside = partial(among, healthy=healthy, chance=random.Random(0))
    return {
        "As taken": lambda photo: photo,
        "15% of the light": partial(relit, factor=0.15),
        "A third of the light, with grain": lambda photo: grainy(relit(photo, 0.33), 8),
        "Twice the light": partial(relit, factor=2),
        "Against the sun": against_the_sun,
        "Glare": with_glare,
        "Light haze": partial(veiled, depth=0.35),
        "Thick haze": partial(veiled, depth=0.65),
        "Grey": ImageOps.grayscale,
        "Faded colours": lambda photo: ImageEnhance.Color(photo).enhance(0.4),
        "Sepia": lambda photo: ImageOps.colorize(ImageOps.grayscale(photo), (40, 20, 0), (255, 235, 190)),
        "Blue shade": partial(cast, red=0.75, green=0.95, blue=1.3),
        "An orange lamp": partial(cast, red=1.25, green=0.9, blue=0.5),
        "A green shade net": partial(cast, red=0.7, green=1.1, blue=0.7),
        "A little out of focus": partial(out_of_focus, share=0.006),
        "Far out of focus": partial(out_of_focus, share=0.02),
        "A little shaken": partial(shaken, share=0.02),
        "Badly shaken": partial(shaken, share=0.06),
        "64 pixels wide": lambda photo: ImageOps.contain(photo, (64, 64)),
        "JPEG at quality 8": partial(compressed, quality=8),
        "From twice as far": partial(on_soil, times=2),
        "From five times as far": partial(on_soil, times=5),
        "One leaf among four": partial(beside, columns=2, rows=2),
        "One leaf in a row of four": partial(beside, columns=4, rows=1),
        "One leaf among nine": partial(beside, columns=3, rows=3),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--split", default="val")
    arguments = parser.parse_args()
    model = Model(arguments.model)
    samples = load_samples(arguments.corpus / "photos.csv")
    field = [sample for sample in samples if (sample.split, sample.setting) == (arguments.split, "field")]
    random.Random(0).shuffle(field)
    healthy = [load_preview(sample.path, LONGEST_SIDE) for sample in field if sample.label == "healthy"]
    named = sorted({sample.label for sample in field} - {"healthy", "damaged"})
    sick = [sample for label in named for sample in [s for s in field if s.label == label][:PER_LABEL]]
    photos = [load_preview(sample.path, LONGEST_SIDE) for sample in sick]

    cleared = sum(result.label == "healthy" for result in model.diagnose_many(healthy))
    print(
        f"{model.name} on {arguments.split}: {len(sick)} sick leaves; {cleared} of {len(healthy)} healthy ones cleared"
    )
    print("| Photo | Called healthy | Right | Another diagnosis | No diagnosis | Commonest reason |")
    for name, spoil in ways_to_spoil(healthy).items():
        results = list(model.diagnose_many(map(spoil, photos)))
        missed = np.mean([result.label == "healthy" for result in results])
        right = np.mean([result.label == sample.label for result, sample in zip(results, sick, strict=True)])
        reasons = Counter(result.reason_code for result in results if result.reason_code)
        unsure = reasons.total() / len(results)
        other = max(0, 1 - missed - right - unsure)
        shares = " | ".join(f"{100 * share:.1f}" for share in (missed, right, other, unsure))
        print(f"| {name} | {shares} | `{max(reasons, key=reasons.get, default='')}` |", flush=True)


if __name__ == "__main__":
    main()
