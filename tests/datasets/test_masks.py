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


def regions_of(folder, masks):
    return [load_regions(sample, (16, 16)) for sample in load_masked_samples(manifest_of(folder, masks))]


@pytest.mark.parametrize("numbers", [(1, 3), (1, 2), (38, 75), (1, 300)])
def test_a_mask_of_one_class_is_of_lesions_whatever_its_number(tmp_path, numbers):
    masks = {f"{number}.png": Image.fromarray((LESION * number).astype(np.uint16)) for number in numbers}
    assert [(leaf, (lesion == LESION).all()) for leaf, lesion in regions_of(tmp_path, masks)] == [(None, True)] * 2


def test_soft_edges_are_not_classes(tmp_path):
    ((_, lesion),) = regions_of(tmp_path, {"soft.png": grey(LESION * 255).resize((32, 32), Image.Resampling.BILINEAR)})
    assert (lesion & LESION).sum() == LESION.sum() > 0.75 * lesion.sum()


def painted(*colours):
    """The background, the leaf and the lesion in these."""
    return grey(np.array(colours)[LEAF + LESION.astype(int)])


@pytest.mark.parametrize(
    ("name", "text", "image"),
    [
        ("m/_classes.csv", "Pixel Value, Class\n0, background\n1, rust\n2, Maize leaf\n", painted(0, 2, 1)),
        ("class_names.txt", "_background_\nleaf spot\nrust\nleaf", painted(0, 3, 1).convert("P")),
        (
            "labelmap.txt",
            "# label:color_rgb:parts:actions\nbackground:9,9,9::\nleaf:0,200,0::\nblight:200,0,0::\n",
            painted((9, 9, 9), (0, 200, 0), (200, 0, 0)),
        ),
    ],
)
def test_a_labelling_tools_classes_say_what_is_leaf_and_what_is_lesion(tmp_path, name, text, image):
    (tmp_path / "m").mkdir()
    (tmp_path / name).write_text(text)
    ((leaf, lesion),) = regions_of(tmp_path, {"m/1.png": image})
    assert (leaf == LEAF).all()
    assert (lesion == LESION).all()


def test_two_listed_diseases_are_both_lesions_and_an_unlisted_value_is_refused(tmp_path):
    (tmp_path / "_classes.csv").write_text("Pixel Value, Class\n0, background\n1, blight\n2, leaf spot\n")
    ((leaf, lesion),) = regions_of(tmp_path, {"1.png": painted(0, 1, 2)})
    assert (leaf, (lesion == LEAF).all()) == (None, True)
    with pytest.raises(MaizescanError, match="the value 7"):
        regions_of(tmp_path, {"1.png": painted(0, 1, 7)})


@pytest.mark.parametrize(
    ("images", "words"),
    [
        ([painted(0, 1, 3)], "values 1, 3"),
        ([painted(0, 128, 255)], "values 128, 255"),
        ([painted((0, 0, 0), (0, 200, 0), (200, 0, 0))], "values #00c800, #c80000"),
        ([painted(0, 1, 2), painted(0, 0, 3)], "1.png has 3"),
    ],
)
def test_classes_that_nothing_explains_are_refused(tmp_path, images, words):
    with pytest.raises(MaizescanError, match=words):
        regions_of(tmp_path, {f"{number}.png": image for number, image in enumerate(images)})
