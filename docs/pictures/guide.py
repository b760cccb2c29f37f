"""Draw the pictures of the app's guide: `python docs/pictures/guide.py`.

Each shows a piece of leaf that is 8 cm wide, so that the sizes of the symptoms can be compared.
"""

import math
from pathlib import Path
from random import Random

from maizescan.tables.read import name_key

FOLDER = Path(__file__).parents[2] / "src/maizescan/server/app/guide/drawings"
WIDTH, HEIGHT = 360, 270
TOP, MIDRIB, BOTTOM = 30, 135, 240
VEIN_GAP = 7
PAPER = "#f1ecdf"
BLADE = "M0 32C60 22 120 36 180 28S300 24 360 36V236C300 246 240 234 180 242S60 246 0 238Z"
DEFINITIONS = f"""<defs><clipPath id="blade"><path d="{BLADE}"/></clipPath>
<linearGradient id="green" x2="0" y2="1"><stop stop-color="#3f7d32"/><stop offset=".3" stop-color="#5c9c43"/>
<stop offset=".5" stop-color="#478636"/><stop offset=".72" stop-color="#599a41"/><stop offset="1" stop-color="#3b762f"/>
</linearGradient><filter id="soft" filterUnits="userSpaceOnUse"><feGaussianBlur stdDeviation="1.4"/></filter>
<filter id="vague" filterUnits="userSpaceOnUse"><feGaussianBlur stdDeviation="7"/></filter>
<filter id="rough" filterUnits="userSpaceOnUse">
<feTurbulence type="fractalNoise" baseFrequency=".07 .2" numOctaves="2"/>
<feDisplacementMap in="SourceGraphic" scale="7" xChannelSelector="R" yChannelSelector="G"/></filter></defs>"""


def fill(path, colour, more=""):
    return f'<path d="{path}" fill="{colour}" {more}/>'


def line(path, colour, width, more=""):
    return fill(path, "none", f'stroke="{colour}" stroke-width="{width}" stroke-linecap="round" {more}')


def dashes(marks, colour, width, more=""):
    """Each mark is its left end and its length along the veins."""
    return line("".join(f"M{x:.0f} {y:.0f}h{length:.1f}" for x, y, length in marks), colour, width, more)


def through(effect, *shapes):
    return f'<g filter="url(#{effect})">{"".join(shapes)}</g>'


def scattered(chance, count, lengths, apart=0, between_veins=False):
    marks = []
    while len(marks) < count:
        x, y = chance.uniform(-5, WIDTH), chance.uniform(TOP + 6, BOTTOM - 6)
        y = (y // VEIN_GAP + 0.5) * VEIN_GAP if between_veins else y
        if abs(y - MIDRIB) > 9 and all(math.dist((x, y), mark[:2]) > apart for mark in marks):
            marks.append((x, y, chance.uniform(*lengths)))
    return marks


def veins():
    return line("".join(f"M0 {y}h360" for y in range(VEIN_GAP * 3, 250, VEIN_GAP)), "#d9efb8", 0.7, 'opacity=".28"')


def leaf(symptoms="", holes="", on_top=""):
    midrib = line(f"M0 {MIDRIB}h360", "#b9d795", 9) + line(f"M0 {MIDRIB - 1}h360", "#dcecc0", 3)
    blade = fill(BLADE, "url(#green)") + symptoms + veins() + midrib + holes
    return f'<g clip-path="url(#blade)">{blade}</g>{on_top}'


def northern_leaf_blight(_):
    def cigars(grown):
        lesions = ((25, 78, 215, 21), (150, 186, 195, 20), (22, 208, 100, 11), (250, 104, 96, 10))
        return "".join(
            f"M{x - grown} {y}c{n * 0.2:.0f} {-w - grown} {n * 0.8:.0f} {-w - grown} {n + 2 * grown} 0"
            f"c{-n * 0.2:.0f} {w + grown} {-n * 0.8:.0f} {w + grown} {-n - 2 * grown} 0"
            for x, y, n, w in lesions
        )

    mould = through("soft", dashes([(80, 78, 105), (200, 186, 95)], "#7c7660", 7, 'opacity=".55"'))
    margin = through("soft", fill(cigars(6), "#8b9a6c"))
    return leaf(margin + through("rough", fill(cigars(0), "#cbb88c", 'stroke="#9a8459"')) + mould)


def gray_leaf_spot(chance):
    marks = scattered(chance, 26, (26, 78), apart=30, between_veins=True)
    blocks = ["".join(f"M{x:.0f} {y - 3.5}h{n:.0f}v7h{-n:.0f}z" for x, y, n in marks[half::2]) for half in (0, 1)]
    halo = through("soft", dashes(marks, "#a9b351", 10, 'opacity=".6"'))
    return leaf(halo + fill(blocks[0], "#bdb6a2") + fill(blocks[1], "#c4ab7e"))


def southern_leaf_blight(chance):
    marks = scattered(chance, 80, (7, 22), apart=21, between_veins=True)
    return leaf(through("rough", dashes(marks, "#8a5a30", 9), dashes(marks, "#dcc394", 6)))


def rust(chance):
    marks = scattered(chance, 210, (0.5, 5), apart=9)
    tops = [(x, y - 0.8, length * 0.7) for x, y, length in marks]
    halo = through("soft", dashes(marks, "#b9b64c", 8, 'opacity=".6"'))
    return leaf(halo, on_top=dashes(marks, "#6e2f12", 5.2) + dashes(tops, "#cf6a24", 3.2))


def round_leaf_spot(chance):
    marks = scattered(chance, 78, (0, 0.6), apart=18)
    spots = [
        through("soft", dashes(some, "#d2d25a", size + 7, 'opacity=".85"'))
        + dashes(some, "#7d4522", size)
        + dashes(some, "#ead9ad", size - 3.2)
        for some, size in ((marks[:46], 6), (marks[46:], 9))
    ]
    return leaf("".join(spots))


def maize_streak(chance):
    marks = []
    for y in range(TOP, BOTTOM + 5, 5):
        x = chance.uniform(-20, 10)
        while x < WIDTH:
            marks.append((x, y, length := chance.choice((1, 3, 8, 16, 30, 55))))
            x += length + chance.uniform(6, 24)
    return leaf(dashes(marks, "#eae98f", 2.6))


def fall_armyworm(chance):
    panes = through("rough", dashes(scattered(chance, 15, (8, 26), apart=42), "#e6e8cb", 8, 'opacity=".92"'))
    torn = "M30 62l24-14 40 6 18 14-16 18-38 4-20-10zM150 84l26-12 30 8-4 18-34 6zM36 190l30-16 28 10 4 18-36 12z"
    torn += "M262 20l14 34 26 14 22-18 14-30z"
    holes = through("rough", fill(torn, PAPER, 'stroke="#a98c50" stroke-width="3"'))
    crumbs = [(chance.gauss(150, 13), chance.gauss(160, 8), chance.uniform(0, 3)) for _ in range(34)]
    back = "M196 196q50-34 108-12"
    larva = line(back, "#4f4630", 21) + line(back, "#8b8256", 18) + line(back, "#d5cc9c", 1.5)
    larva += fill(back, "none", 'stroke="#4f4630" stroke-width="18" stroke-dasharray=".8 9.5"')
    four_spots = dashes([(199, 189, 0), (204, 197, 0), (206, 185, 0), (211, 193, 0)], "#1e1a12", 3.6)
    head = dashes([(311, 187, 0)], "#3a2617", 20) + line("M303 185l9 2l7-3m-7 3l6 6", "#f5ecd0", 1.8)
    return leaf(panes, holes, dashes(crumbs, "#b08a4a", 3.6) + larva + four_spots + head)


def other_insect(_):
    bite = through("rough", fill("M20 20q10 52 50 46t36-46z", PAPER, 'stroke="#8aa04e" stroke-width="2"'))
    grasshopper = (
        line("M196 100l-8 16-8 6M178 102l-4 16-12 6M214 78q14-22 36-26M212 77q6-24 24-36", "#5b4a22", 2.2)
        + fill("M88 96q50-22 106-16v22q-60 10-106-6z", "#c2a556")
        + fill("M82 88q56-18 108-10l-6 14q-56 6-102-4z", "#8d7334")
        + fill("M184 76l20-1q16 2 16 16t-12 15l-24-4z", "#b0934a")
        + dashes([(210, 85, 0)], "#2c2210", 7)
        + fill("M168 102q-10-26-46-44l-4 5q20 32 50 39z", "#d4bb68", 'stroke="#5b4a22"')
        + line("M120 60l-14 58-10 4", "#5b4a22", 2.6)
    )
    beetle = (
        line("M238 176l-10-12M256 174v-13M270 178l9-12M238 204l-10 12M256 206v13M270 202l9 12", "#1d1d22", 2.2)
        + line("M288 186q10-4 16-14M288 194q10 4 16 14", "#1d1d22", 1.5)
        + dashes([(274, 190, 6)], "#1d1d22", 18)
        + dashes([(242, 190, 16)], "#d98a2b", 32)
        + line("M227 190h46M236 182h28M236 198h28", "#1d1d22", 2.6)
    )
    return leaf(holes=bite, on_top=grasshopper + beetle)


def other_damage(_):
    """One example of many: a leaf that yellows and dies from its edges."""
    edges = "M40 26Q220 44 370 84V10zM90 246Q240 226 370 192V260z"
    yellow = through("vague", fill(edges, "#dccf55", 'stroke="#dccf55" stroke-width="42"'))
    return leaf(yellow + through("rough", fill(edges, "#b38a52", 'stroke="#8d6535" stroke-width="4"')))


def healthy(_):
    return leaf()


def not_maize(_):
    """A broad leaf, whose veins form a net."""
    ribs = "".join(
        f"M{x} 135q14 {side * reach * 0.6:.0f} 52 {side * reach}"
        for x, reach in ((84, 76), (130, 74), (176, 56), (222, 32))
        for side in (-1, 1)
    )
    blade = fill("M70 135C50 20 210 10 330 135C210 260 50 250 70 135z", "url(#green)")
    return blade + line("M20 142q24-8 50-7H318", "#b9d795", 4) + line(ribs, "#b9d795", 1.8)


DRAWINGS = (healthy, northern_leaf_blight, gray_leaf_spot, southern_leaf_blight, rust, round_leaf_spot)
DRAWINGS += (maize_streak, fall_armyworm, other_insect, other_damage, not_maize)

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for draw in DRAWINGS:
        picture = (
            f"<title>{draw.__name__}</title>{DEFINITIONS}" + fill(f"M0 0h{WIDTH}v{HEIGHT}H0z", PAPER) + draw(Random(3))
        )
        svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}">{picture}</svg>\n'
        (FOLDER / f"{name_key(draw.__name__)}.svg").write_text(svg, encoding="utf-8")
