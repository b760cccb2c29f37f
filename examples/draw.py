"""Draw the example leaves: `python examples/draw.py`.

No model is trained on them. They are drawn to be recognised, so they say nothing of a model's accuracy.
"""

from pathlib import Path

import numpy as np
from PIL import Image

HEIGHT, WIDTH = 480, 360
DOWN, ACROSS = np.mgrid[:HEIGHT, :WIDTH].astype(float)
# Position across the blade, which bends a little: 0 on the midrib, 1 at either edge.
BLADE = (ACROSS - WIDTH / 2 - 14 * np.sin(DOWN / 190)) / (150 - DOWN / 30 + 3 * np.sin(DOWN / 23))


def noise(random, rows, columns):
    """Smooth noise from -1 to 1, with about that many bumps down and across."""
    coarse = Image.fromarray(random.uniform(-1, 1, (rows, columns)).astype(np.float32))
    return np.asarray(coarse.resize((WIDTH, HEIGHT), Image.Resampling.BICUBIC))


def paint(canvas, colour, cover):
    cover = np.clip(cover, 0, 1)[..., None]
    canvas[:] = canvas * (1 - cover) + np.array(colour) * cover


def oval(random, length, width):
    """Distance from a random place on the blade, 1 on the rim of an oval that lies along the veins."""
    return np.hypot((DOWN - random.uniform(0.1, 0.9) * HEIGHT) / length, (BLADE - random.uniform(-0.8, 0.8)) / width)


def rust(leaf, random):
    for _ in range(520):
        pustule = oval(random, random.uniform(1.5, 4), random.uniform(0.009, 0.018))
        paint(leaf, (160, 165, 70), 0.3 * (2.6 - pustule))
        paint(leaf, (random.uniform(125, 175), 80, 36), 2.5 * (1.25 - pustule))


def blight(leaf, random):
    for across, down, length, width in ((-0.45, 210, 190, 0.17), (0.5, 300, 150, 0.14)):
        lesion = ((DOWN - down) / length) ** 2 + np.abs(BLADE - across) / width + 0.1 * noise(random, 12, 70)
        paint(leaf, (112, 112, 72), 4 * (1.3 - lesion))
        paint(leaf, (168, 152, 124), 4 * (1.05 - lesion))
        paint(leaf, (120, 110, 96), (0.8 - lesion).clip(0) * (0.7 + noise(random, 14, 120)))


def streak(leaf, random):
    paint(
        leaf, (205, 215, 135), 0.15 + 0.8 * (np.sin(BLADE * 120) + 0.2) * np.clip(noise(random, 110, 130) + 0.6, 0, 1)
    )


def draw(symptom, random):
    leaf = np.full((HEIGHT, WIDTH, 3), (84.0, 134, 62))
    if symptom:
        symptom(leaf, random)
    paint(leaf, (190, 212, 160), 1.6 - np.abs(BLADE) / 0.028)
    veins = 0.035 * np.sin(BLADE * 52) + 0.02 * np.sin(BLADE * 190)
    leaf *= (1 + veins + 0.12 * noise(random, 4, 5) + 0.03 * noise(random, 160, 200))[..., None]

    scene = np.array((112.0, 88, 66)) * (1 + 0.2 * noise(random, 14, 11) + 0.1 * noise(random, 60, 45))[..., None]
    paint(scene, leaf, 90 * (1 - np.abs(BLADE)))
    return Image.fromarray(scene.clip(0, 255).astype(np.uint8))


if __name__ == "__main__":
    for name, symptom in {"healthy": None, "rust": rust, "blight": blight, "streak": streak}.items():
        draw(symptom, np.random.default_rng(1)).save(Path(__file__).with_name(f"drawing-{name}.jpg"), quality=85)
