"""A finished model, bundled or in a run: its ONNX file, and the weights from which other formats are made."""

import json

import numpy as np
from PIL import Image, ImageDraw

from maizescan.datasets.load import load_samples
from maizescan.datasets.masks import load_masked_samples
from maizescan.datasets.sample import in_split
from maizescan.diagnosis import model_file
from maizescan.diagnosis.severity_file import BUNDLED_SEVERITY_MODEL
from maizescan.photos.decode import Pixels, load_square
from maizescan.training.export.export import CHECKED_PHOTOS, needing_photos_of, spread
from maizescan.training.export.front import front_for
from maizescan.training.export.rule import Rule
from maizescan.training.export.scorer import Scorer
from maizescan.training.export.stages import Chain
from maizescan.training.export.verdict import Verdict
from maizescan.training.run import Run
from maizescan.training.severity.measure import severity_chain
from maizescan.training.severity.network import restored
from maizescan.training.start import BUNDLED_WEIGHTS
from maizescan.training.weights import load_weights

BUNDLED_FILES = {"maize": model_file.BUNDLED_MODEL, "severity": BUNDLED_SEVERITY_MODEL}


class Finished:
    def __init__(self, source: Run | str) -> None:
        """`source` is a finished run, or a key of `BUNDLED_FILES`."""
        self.run = source if isinstance(source, Run) else None
        self.file, self._weights_file = (
            (source.model, source.weights)
            if isinstance(source, Run)
            else (BUNDLED_FILES[source], BUNDLED_WEIGHTS[source])
        )
        self.session = model_file.open_graph(self.file)
        self.side = model_file.input_side(self.file, self.session)
        self.description = json.loads(self.session.get_modelmeta().custom_metadata_map[model_file.INFO_KEY])
        self._provenance = self.description["provenance"]
        self.compute: str = self._provenance.get("compute", "float32")

    def chain(self) -> Chain:
        weights = load_weights(self._weights_file)
        if model_file.measures_severity(self.session):
            return severity_chain(restored(weights.design, weights.parts["segmenter"]))
        classifier, info = weights.classifier(), model_file.ModelInfo(**self.description)
        sick = list(filter(info.is_sick, info.labels))
        verdict = Verdict(Rule(**self._provenance["rule"]), info.labels, sick, info.not_maize_label)
        front = front_for(classifier, quarter_turns=self._provenance["recipe"]["augmentation"]["quarter_turns"])
        return Chain(front, classifier.backbone, Scorer(classifier), verdict).eval()

    def photos_to_check(self) -> list[Pixels]:
        """Each a batch of one: some of the run's val photos, or drawings for a bundled model, which has none."""
        if self.run is None:
            return [load_square(_drawn_leaf(seed), self.side)[None] for seed in range(CHECKED_PHOTOS)]
        load = load_masked_samples if model_file.measures_severity(self.session) else load_samples
        with needing_photos_of(self.run):
            chosen = spread(in_split(load(self.run.manifest), "val"), CHECKED_PHOTOS)
            return [load_square(sample.path, self.side)[None] for sample in chosen]


def _drawn_leaf(seed: int) -> Image.Image:
    """Green and veined, with spots or streaks of one colour. Unlike noise, these get many different answers."""
    random = np.random.default_rng(seed)
    green = random.normal((70, 130, 50), 20)
    levels = green + random.normal(0, 12, (256, 1)) + random.normal(0, 5, (256, 256, 1))
    leaf = Image.fromarray(levels.clip(0, 255).astype(np.uint8))
    colour, size = tuple(random.integers((110, 60, 20), (230, 210, 140)).tolist()), random.uniform(2, (10, 90))
    for corner in random.uniform(0, 240, (random.integers(1, 2 + 4000 // size.prod()), 2)):
        ImageDraw.Draw(leaf).ellipse([*corner, *(corner + size)], colour)
    return leaf.rotate(random.uniform(0, 360), Image.Resampling.BILINEAR, fillcolor="tan")
