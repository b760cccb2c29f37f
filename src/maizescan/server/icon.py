"""Draw the app's icon: a leaf in a viewfinder, inside the circle that every launcher's mask keeps."""

import io
from itertools import product

import numpy as np
from PIL import Image, ImageDraw

GROUND, LEAF, FRAME = "#14532d", "#bef264", "#ffffff"
DRAWN_SIDE = 1024  # Drawn large and reduced, since Pillow's shapes have hard edges.


def icon_png(side: int) -> bytes:
    image = Image.new("RGB", (DRAWN_SIDE, DRAWN_SIDE), GROUND)
    draw = ImageDraw.Draw(image)

    along = np.linspace(0, 1, 60)[:, None]
    across = np.sin(np.pi * along) * np.array([1, 1])
    midrib = np.array([0.31, 0.69]) + along * np.array([0.38, -0.38]) - 0.025 * across
    outline = np.concatenate([midrib + 0.085 * across, (midrib - 0.085 * across)[::-1]])
    draw.polygon((DRAWN_SIDE * outline).ravel().tolist(), LEAF)
    draw.line((DRAWN_SIDE * midrib[:45]).ravel().tolist(), GROUND, width=16, joint="curve")

    for signs in product((-1, 1), repeat=2):
        corner = 0.5 + np.array(signs) * np.array([[0.14, 0.26], [0.26, 0.26], [0.26, 0.14]])
        draw.line((DRAWN_SIDE * corner).ravel().tolist(), FRAME, width=36, joint="curve")

    file = io.BytesIO()
    image.resize((side, side), Image.Resampling.LANCZOS).save(file, "PNG")
    return file.getvalue()
