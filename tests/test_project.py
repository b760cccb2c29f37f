"""What the docs promise about the project itself."""

import re
import shutil

from helpers import ROOT, leaf, save

from maizescan.decision.tail import REASON_CODES
from maizescan.diagnosis.result import SEVERITY_REASONS
from maizescan.training.recipe import Recipe

LAYERS = [
    "cli",
    "server",
    "survey",
    "training",
    "litert",
    "evaluation",
    "decision",
    "datasets",
    "lesions",
    "diagnosis",
    "photos",
    "tables",
]
SOURCE = ROOT / "src" / "maizescan"


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def run_examples(name):
    for example in re.findall(r"```python\n(.*?)```", page(name), re.S):
        exec(example, {})


def test_imports_point_down_and_only_training_has_pytorch():
    for depth, layer in enumerate(LAYERS):
        for module in (SOURCE / layer).rglob("*.py"):
            imported = set(re.findall(r"^\s*(?:from|import) (?:maizescan\.)?(\w+)", module.read_text("utf-8"), re.M))
            assert imported.isdisjoint(LAYERS[:depth]), module
            assert layer == "training" or imported.isdisjoint({"torch", "timm", "torchvision"}), module


def test_the_documented_recipe_values_are_those_that_exist():
    documented = set()
    for cell in re.findall(r"^\| (`.*?) \|", page("recipes").split("## Values")[1], re.M):
        first, *others = re.findall(r"`(.*?)`", cell)
        documented |= {first, *(key if "." in key else f"{first.split('.')[0]}.{key}" for key in others)}
    sections = Recipe().model_dump(exclude={"seed", "task"})
    assert documented == {"seed", "task", *(f"{name}.{key}" for name, values in sections.items() for key in values)}


def test_every_reason_is_documented():
    assert [code for code in REASON_CODES[1:] if f"`{code}`" not in page("diagnose")] == []
    assert [code for code in SEVERITY_REASONS if f"`{code}`" not in page("severity")] == []


def test_the_python_example_runs(monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    run_examples("python")
    assert "rust" in capsys.readouterr().out.splitlines()[0]


def test_a_model_file_runs_without_maizescan_as_its_page_shows(tmp_path, trained, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    shutil.copy(trained / "model.onnx", "maize.onnx")
    save(leaf("red spot", 1000), tmp_path / "leaf.jpg")
    run_examples("model-file")
    assert capsys.readouterr().out == "red spot\n"
