import numpy as np
import pytest
from helpers import save
from PIL import Image

from maizescan import MaizescanError
from maizescan.datasets.manifest import write_manifest
from maizescan.datasets.masks import load_masked_samples, load_regions

LESION = np.zeros((16, 16), bool)
LESION[:8, :8] = True
LEAF = np.zeros((16, 16), bool)
LEAF[:, :12] = True


def manifest_of(folder, masks):
    for name, image in masks.items():
        save(image, folder / name)
    (folder / "masks.csv").write_text("path,mask\n" + "".join(f"photo.jpg,{name}\n" for name in masks))
    return folder / "masks.csv"


def grey(levels):
    return Image.fromarray(levels.astype(np.uint8))


@pytest.mark.parametrize(
    ("name", "image"),
    [
        ("bits.png", Image.fromarray(LESION)),
        ("white.png", grey(LESION * 255)),
        ("white.jpg", grey(LESION * 255)),
        ("ones.png", grey(LESION)),
        ("red.png", grey(LESION[..., None] * (128, 0, 0))),
        ("palette.png", grey(LESION[..., None] * (128, 0, 0)).quantize(2)),
        ("layer.png", grey(np.dstack([np.full((16, 16, 3), 255), LESION * 255]))),
    ],
)
def test_lesion_masks_as_labelling_tools_save_them(tmp_path, name, image):
    (sample,) = load_masked_samples(manifest_of(tmp_path, {name: image}))
    leaf, lesion = load_regions(sample, (16, 16))
    assert leaf is None
    assert (lesion == LESION).all()


@pytest.mark.parametrize("names", [("sick.png", "clean.png"), ("clean.maizescan-mask.png",)])
def test_one_is_the_leaf_in_masks_that_have_three_levels(tmp_path, names):
    masks = {name: grey(LEAF + LESION.astype(int) * name.startswith("sick")) for name in names}
    samples = load_masked_samples(manifest_of(tmp_path, masks))
    write_manifest(tmp_path / "again.csv", samples)
    for sample in (*samples, *load_masked_samples(tmp_path / "again.csv")):
        leaf, lesion = load_regions(sample, (16, 16))
        assert (leaf == LEAF).all()
        assert (lesion == LESION * sample.mask.name.startswith("sick")).all()


def test_a_healthy_photo_needs_no_mask_and_any_other_is_unknown(tmp_path):
    manifest = manifest_of(tmp_path, {"mask.png": grey(LESION)})
    manifest.write_text("Photo;Mask;Label\na.jpg;mask.png;\nb.jpg;;Healthy\nc.jpg;;rust\n")
    _, healthy, unknown = (load_regions(sample, (16, 16))[1] for sample in load_masked_samples(manifest))
    assert (healthy.any(), unknown) == (False, None)


@pytest.mark.parametrize(
    ("text", "words"), [("path,label\na.jpg,x\n", "no 'mask' column"), ("path,mask\na.jpg,gone.png\n", "gone.png")]
)
def test_a_bad_manifest_names_its_fault(tmp_path, text, words):
    (tmp_path / "masks.csv").write_text(text)
    with pytest.raises(MaizescanError, match=words):
        load_masked_samples(tmp_path / "masks.csv")
