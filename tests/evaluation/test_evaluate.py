import json
import re
import shutil

import pytest
from helpers import assert_refused, class_folders, leaf, maizescan, records, save

from maizescan import MaizescanError, Model
from maizescan.datasets.load import load_samples
from maizescan.evaluation.evaluate import evaluate_models


def test_photos_that_the_model_learned_from_are_left_out(leaves, trained):
    models, samples = [Model(trained)], load_samples(leaves)
    fair = evaluate_models(models, samples).figures
    assert (fair["photos"], fair["description"]) == (9, "all photos, less 51 that were used to train or tune")
    assert "too good" in evaluate_models(models, samples, "all").figures["description"]
    with pytest.raises(MaizescanError, match="no split 'test'"):
        evaluate_models(models, samples, "test")


def test_copies_do_not_count_as_more_evidence(tmp_path, trained):
    def interval():
        figures = evaluate_models([Model(trained)], load_samples(tmp_path)).figures
        return figures["models"][0]["slices"]["all"]["accuracy"]["low"]

    class_folders(tmp_path, count=2, seed=9)
    alone = interval()
    for photo in list(tmp_path.rglob("*.png")):
        shutil.copy(photo, photo.with_stem(f"{photo.stem} copy"))
    assert interval() == alone


def test_an_unknown_class_asks_for_a_map(tmp_path, trained):
    save(leaf("red spot", 99), tmp_path / "Rouille" / "a.png")
    assert_refused(maizescan("evaluate", tmp_path, "--model", trained), "no label for Rouille", "--map")
    mapped = maizescan("evaluate", tmp_path, "--model", trained, "--map", "rouille=Red_Spot")
    assert re.search(r"red spot +1 +100\.0", mapped.stdout)


def test_the_report_for_two_models(tmp_path, trained):
    data = class_folders(tmp_path / "data", count=3, seed=5)
    shutil.move(data / "red spot/0.png", data / "healthy/mislabelled.png")
    rows = [f"{path.relative_to(data)},{path.parent.name},<script>$x^$" for path in data.rglob("*.png")]
    (data / "m.csv").write_text("\n".join(["path,label,source", *rows, "gone.png,healthy,"]))

    finished = maizescan(
        "evaluate", data / "m.csv", "--model", trained, "--model", trained, "--output", tmp_path / "out"
    )
    figures = json.loads((tmp_path / "out/evaluation.json").read_text())
    page = (tmp_path / "out/report.html").read_text(encoding="utf-8")
    assert finished.returncode == 1
    assert [model["slices"]["all"]["accuracy"]["count"] for model in figures["models"]] == [8, 8]
    assert (figures["comparisons"][0]["difference"], len(figures["unreadable"])) == (0, 1)
    assert "healthy/mislabelled.png" in page
    assert "&lt;script&gt;" in page
    assert "<script" not in page
    assert all(source.startswith("data:") for source in re.findall(r'(?:src|href)="(.*?)"', page))


def test_benchmark_counts_as_pytorch_does(trained):
    import torch
    from torch.utils.flop_counter import FlopCounterMode

    from maizescan.training.checkpoint import load_checkpoint

    classifier = load_checkpoint(trained / "best.safetensors").classifier()
    with FlopCounterMode(display=False) as counter:
        classifier(torch.zeros(1, 32, 32, 3, dtype=torch.uint8))
    (measured,) = records(maizescan("benchmark", "--model", trained / "model.onnx", "--format", "jsonl"))
    assert measured["multiply_adds"] == counter.get_total_flops() // 2
    # Batch norm is folded into the convolutions.
    assert measured["parameters"] == pytest.approx(sum(p.numel() for p in classifier.parameters()), rel=0.02)
    assert measured["file_bytes"] == (trained / "model.onnx").stat().st_size
    assert measured["latency_ms"] > 0
    assert_refused(maizescan("benchmark", "--model", trained / "recipe.toml"), "not an ONNX model")
