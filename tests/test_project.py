"""What the docs promise about the project itself."""

import re

from helpers import ROOT

from maizescan.training.recipe import Recipe

LAYERS = ["cli", "server", "survey", "training", "evaluation", "decision", "datasets", "diagnosis", "photos", "tables"]
SOURCE = ROOT / "src" / "maizescan"


def test_imports_point_down_and_only_training_has_pytorch():
    for depth, layer in enumerate(LAYERS):
        for module in (SOURCE / layer).rglob("*.py"):
            imported = set(re.findall(r"^\s*(?:from|import) (?:maizescan\.)?(\w+)", module.read_text("utf-8"), re.M))
            assert imported.isdisjoint(LAYERS[:depth]), module
            assert layer == "training" or imported.isdisjoint({"torch", "timm", "torchvision"}), module


def test_every_recipe_value_is_documented():
    rows = [row.split("|")[1] for row in (ROOT / "docs/recipes.md").read_text("utf-8").splitlines() if row[:1] == "|"]
    for section, values in Recipe().model_dump(exclude={"seed", "task"}).items():
        for key in values:
            assert any(f"`{section}." in row and f"{key}`" in row for row in rows), f"{section}.{key}"


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/diagnose.md").read_text("utf-8"), re.S)[1], {})
    assert capsys.readouterr().out.count("'status'") == 2
