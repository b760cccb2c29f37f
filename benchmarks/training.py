"""Training throughput beside a plain float32 ImageFolder loop, with the same network and augmentation.

    python benchmarks/training.py CORPUS/photos.csv [--recipe NAME] [--photos N] [--epochs N]
    python benchmarks/training.py CORPUS/photos.csv --settings

Both sides train on the same photos of the corpus and validate after each epoch. Ours is timed from the
check for unreadable photos, through building the cache, to the last checkpoint. Run it on an idle machine.
"""

import argparse
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import torch
from torch.utils.data import DataLoader
from torchvision.datasets import ImageFolder
from torchvision.transforms import v2

from maizescan.datasets.load import load_samples, sort_out_unreadable
from maizescan.datasets.sample import in_split
from maizescan.training.device import Device
from maizescan.training.loop import Trainer
from maizescan.training.networks.classifier import Classifier
from maizescan.training.networks.pixels import planes_of
from maizescan.training.objectives.classification import Classification
from maizescan.training.recipe import load_recipe
from maizescan.training.run import Run


def ours(folder, recipe):
    started = time.perf_counter()
    samples, _ = sort_out_unreadable(load_samples(folder))
    with tempfile.TemporaryDirectory() as scratch:
        run, device = Run(Path(scratch)), Device(recipe.machine)
        run.scratch.mkdir()
        Trainer(Classification(samples, recipe, device, None, None), recipe, device).fit(run)
    return time.perf_counter() - started


def torchvision_augmentation(recipe):
    amounts, size = recipe.augmentation, recipe.network.size
    steps = [v2.Resize((size, size))]
    if amounts.crop != (1, 1):
        areas = [min(1, side**2) for side in amounts.crop]
        steps = [v2.RandomResizedCrop(size, areas, (1 / (1 + amounts.stretch), 1 + amounts.stretch))]
    degrees = 180 if amounts.quarter_turns else amounts.rotation
    steps += [v2.RandomHorizontalFlip(0.5 * amounts.mirror), v2.RandomVerticalFlip(0.5 * amounts.flip)]
    steps += [v2.RandomAffine(degrees, (amounts.shift,) * 2, shear=57 * amounts.shear, interpolation=2)]
    steps += [v2.ColorJitter(amounts.brightness, amounts.contrast, amounts.saturation, amounts.tint / 2)]
    return [
        *steps,
        v2.RandomApply([v2.GaussianBlur(5)], amounts.blur),
        v2.RandomApply([v2.JPEG((40, 95))], amounts.jpeg),
    ]


def plain(folder, recipe, workers):
    started = time.perf_counter()
    to_tensor = [v2.ToImage(), v2.ToDtype(torch.float32, scale=True), v2.Normalize([0.45] * 3, [0.226] * 3)]
    steps = {"train": torchvision_augmentation(recipe), "val": [v2.Resize((recipe.network.size,) * 2)]}
    train, val = (
        DataLoader(
            ImageFolder(folder / split, v2.Compose([*steps[split], *to_tensor]), allow_empty=True),
            recipe.schedule.batch_size,
            shuffle=split == "train",
            num_workers=workers,
            multiprocessing_context="fork" if workers else None,
        )
        for split in steps
    )
    network = Classifier(recipe.network, train.dataset.classes)
    optimiser = torch.optim.AdamW(network.parameters(), recipe.optimiser.learning_rate)

    def loss(images, labels):
        return torch.nn.functional.cross_entropy(network.head(network.head.pool(network.feature_maps(images))), labels)

    for _ in range(recipe.schedule.epochs):
        network.train()
        for batch in train:
            optimiser.zero_grad()
            loss(*batch).backward()
            optimiser.step()
        network.eval()
        with torch.no_grad():
            for batch in val:
                loss(*batch)
    return time.perf_counter() - started


def step_rate(recipe, setting):
    """Photos a second of the training step alone."""
    network = Classifier(recipe.network, ["a", "b"]).train()
    device = Device(recipe.machine.model_copy(update={"precision": setting.split()[0]}))
    photos = torch.randint(256, (32, 224, 224, 3), dtype=torch.uint8)
    images = network.normalised(planes_of(photos)).contiguous()
    if "channels-last" in setting:
        device.place(network)
        images = network.normalised(planes_of(photos))
    times = []
    for _ in range(5):
        started = time.perf_counter()
        with device.autocast():
            network.feature_maps(images).float().square().mean().backward()
        times.append(time.perf_counter() - started)
    return len(photos) / min(times)


def alone(work, *arguments):
    """In a new process, so that neither side inherits the other's allocator settings or warm caches."""
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(work, *arguments).result()


def as_folders(corpus, count, folder):
    samples = [sample for sample in load_samples(corpus) if sample.label not in ("", "damaged")]
    for split, size in (("train", count), ("val", count // 5)):
        for label in {sample.label for sample in samples}:
            (folder / split / label).mkdir(parents=True)
        for number, sample in enumerate(random.Random(0).sample(in_split(samples, split), size)):
            (folder / split / sample.label / f"{number}.jpg").symlink_to(sample.path.resolve())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--photos", type=int, default=1920)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--settings", action="store_true", help="time the step at each precision and memory layout")
    options = parser.parse_args()
    recipe = load_recipe(
        options.recipe, [f"schedule.epochs={options.epochs}", "schedule.min_steps=1", "network.weights=none"]
    )
    if options.settings:
        for setting in ("float32", "float32 channels-last", "bfloat16 channels-last"):
            print(f"{options.recipe}, {setting}: {alone(step_rate, recipe, setting):.0f} photos a second")
        return
    with tempfile.TemporaryDirectory() as folder:
        as_folders(options.corpus, options.photos, Path(folder))
        for name, work, *arguments in (("maizescan", ours), ("plain", plain, 0), ("plain, 2 workers", plain, 2)):
            seconds = alone(work, Path(folder), recipe, *arguments)
            print(f"{options.recipe}, {name}: {options.photos * options.epochs / seconds:.1f} photos a second")


if __name__ == "__main__":
    main()
