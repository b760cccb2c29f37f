"""What each ingredient of the maize recipe buys on sources that training never saw.

Each step adds to the one before, and trains briefly with three whole sources left out. It is then scored on their
`train` and `val` photos, by the corpus's own labels. `test` is not used. Finished runs are reused.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

import numpy as np

from maizescan import Model
from maizescan.datasets.load import load_samples
from maizescan.datasets.manifest import write_manifest
from maizescan.diagnosis.result import ranked

sys.path.append(str(Path(__file__).parents[1] / "rebuild"))
from manifest import relabelled_corpus, with_rust_named

LEFT_OUT = {"a": ("plantdoc", "lesions", "uganda", "rice"), "b": ("ccmt", "sugarcane"), "c": ("tom2024", "bean")}
COMMON = "--epochs 5 --set schedule.keep=last --set export.try_int8=false"
STEPS = {
    "plain": "",
    "labels": "augmentation.shade=0.3 augmentation.resample=0.2",
    "backdrop": "augmentation.backdrop=0.4",
    "graft": "augmentation.graft=0.5 data.without_lesions=[maize_streak,fall_armyworm]",
    "rates": "optimiser.learning_rate=1.5e-3 optimiser.backbone_rate=0.1",
    "maize": "",  # The whole recipe, which adds pairs of conditions and spoilt views.
}


def trained(corpus: Path, folder: Path, name: str, left_out: tuple[str, ...], options: list[str]) -> Path:
    run = folder / name
    if not (run / "model.onnx").exists():
        samples = load_samples(corpus / "photos.csv") if name.startswith("plain") else relabelled_corpus(corpus)
        samples = with_rust_named(samples, corpus) if name.startswith("maize") else samples
        manifest = folder / f"{name}.csv"
        write_manifest(manifest, [s for s in samples if s.split != "test" and s.source not in left_out])
        subprocess.run([sys.executable, "-m", "maizescan", "train", manifest, "--output", run, *options], check=True)
    return run


def score(run: Path, corpus: Path, left_out: tuple[str, ...]) -> None:
    model = Model(run)
    samples = [s for s in load_samples(corpus / "photos.csv") if s.source in left_out and s.split != "test"]
    samples = [sample for sample in samples if sample.label in model.labels]
    results = defaultdict(list)
    for sample, result in zip(samples, model.diagnose_many(sample.path for sample in samples), strict=True):
        if result.status != "error":
            results[sample.label].append(result)
    recalls = []
    for label, found in sorted(results.items()):
        recalls.append(np.mean([ranked(result.probabilities)[0] == label for result in found]))
        wrong = np.mean([result.label not in (None, label) for result in found])
        unsure, refused = (np.mean([result.status == status for result in found]) for status in ("unsure", "not_maize"))
        print(
            f"{run.name}  {label:22} {len(found):4} photos  recall {recalls[-1]:6.1%}  wrong diagnosis {wrong:6.1%}  "
            f"unsure {unsure:6.1%}  called not maize {refused:6.1%}"
        )
    print(f"{run.name}  mean recall {np.mean(recalls):.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with photos.csv and lesions.csv")
    parser.add_argument("output", type=Path)
    parser.add_argument("--steps", nargs="+", choices=STEPS, default=list(STEPS))
    parser.add_argument("--left-out", choices=LEFT_OUT, default="a", help=str(LEFT_OUT))
    parser.add_argument("--set", nargs="*", default=[], help="further recipe values, for a trial")
    parser.add_argument("--name", default="", help="added to the name of each run, for a trial")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    left_out, values = LEFT_OUT[arguments.left_out], []
    for step, added in STEPS.items():
        values = [] if step == "maize" else values + added.split()
        if step in arguments.steps:
            options = ["--recipe", "maize" if step == "maize" else "default", *COMMON.split()]
            options += [f"--set={value}" for value in [*values, *arguments.set]]
            name = f"{step}-{arguments.left_out}{arguments.name}"
            score(trained(arguments.corpus, arguments.output, name, left_out, options), arguments.corpus, left_out)


if __name__ == "__main__":
    main()
