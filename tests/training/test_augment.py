"""Views of photos: framing, cut-outs, grafts and pairs."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from helpers import texture
from hypothesis import given
from hypothesis import strategies as st

from maizescan.photos.sizes import sizes_around
from maizescan.training.augment.compose import NO_FLAW, Composer, Roles, on_new_ground
from maizescan.training.augment.grafts import grafted
from maizescan.training.augment.layers import leaf_of, lesions_of, region_levels, sampled, turn, vein_angle
from maizescan.training.recipe import Augmentation, load_recipe

SIDE = 96
FLAWS = load_recipe("maize").network.flaws
SEEDS = st.integers(0, 2**32)
MAGENTA, BROWN = (250, 0, 250), (150, 60, 30)


def leaf_photo(seed, *, lesions=False):
    """A band of leaf on magenta, with veins from top to bottom."""
    pixels = np.array(texture(seed, (SIDE, SIDE)))
    pixels[:, ::6] += 25
    leaf, lesion = np.zeros((2, SIDE, SIDE), bool)
    leaf[:, 16:80] = True
    lesion[24:72, 38:52] = lesions
    pixels[~leaf], pixels[lesion] = MAGENTA, BROWN
    return np.dstack([pixels, region_levels(leaf, lesion)])


HEALTHY, SICK, UNKNOWN = leaf_photo(0), leaf_photo(1, lesions=True), leaf_photo(2)
ROLES = Roles(*np.array([[1, 0, 0], [0, 1, 0], [0, 1, 0], [1, 1, 1]], bool), np.ones(3))


def view(amounts, index, seed, photos=(HEALTHY, SICK, UNKNOWN), size=(SIDE, SIDE)):
    return next(Composer(photos, amounts, ROLES, FLAWS).views([index], size, np.random.default_rng(seed)))


def test_no_augmentation_changes_nothing_and_a_mirror_only_mirrors():
    assert (np.dstack(view(Augmentation(), 1, 0)[:2]) == SICK).all()
    views = {view(Augmentation(mirror=True), 1, seed).pixels.tobytes() for seed in range(9)}
    assert views == {SICK[..., :3].tobytes(), SICK[:, ::-1, :3].tobytes()}


@pytest.mark.parametrize("is_maize", [True, False])
def test_only_another_plant_becomes_a_decoy(is_maize):
    roles = replace(ROLES, maize=np.array([True, True, is_maize]))
    composer = Composer((HEALTHY, SICK, UNKNOWN), Augmentation(decoy=1), roles)
    views = composer.views([2] * 6, (SIDE, SIDE), np.random.default_rng(0))
    assert any((each.pixels != UNKNOWN[..., :3]).any() for each in views) != is_maize


@given(SEEDS, st.integers(0, 2))
def test_a_view_depends_on_its_seed_alone(seed, index):
    amounts = load_recipe("maize").augmentation.model_copy(update={"pair": 0.3, "spoil": 0.2})
    first, again, other = (view(amounts, index, each).pixels for each in (seed, seed, seed + 1))
    assert (first.shape, first.dtype) == ((SIDE, SIDE, 3), np.uint8)
    assert (first == again).all()
    assert (first != other).any()


@given(SEEDS, st.sampled_from([0, 128, 255]), st.sampled_from(sizes_around(SIDE)))
def test_any_photo_makes_a_view_of_any_size_even_with_no_leaf_or_no_green(seed, level, size):
    flat = np.full((SIDE, SIDE, 4), level, np.uint8)
    amounts = Augmentation(backdrop=0.7, graft=1, pair=0.3, mosaic=0.3, spoil=0.3, shade=0.5, resample=0.5)
    assert view(amounts, 1, seed, [flat] * 3, size).pixels.shape == (*size[::-1], 3)


@given(SEEDS, st.sampled_from(sizes_around(SIDE)[:6]))
def test_a_view_of_other_proportions_is_not_distorted(seed, size):
    photo = cv2.circle(np.zeros((SIDE, 2 * SIDE, 3), np.uint8), (SIDE, SIDE // 2), 12, (255, 255, 255), -1)
    disc = view(Augmentation(quarter_turns=True), 1, seed, [photo] * 3, size).pixels[..., 0] > 127
    assert disc.any(0).sum() == pytest.approx(disc.any(1).sum(), abs=2)


@pytest.mark.parametrize("lean", [-60, -20, 0, 35])
def test_turning_by_the_vein_angle_sets_the_veins_upright(lean):
    leaning = sampled(HEALTHY, (SIDE, SIDE), turn(lean), np.zeros(2), cv2.BORDER_CONSTANT)
    assert vein_angle(sampled(leaning, (SIDE, SIDE), turn(vein_angle(leaning)), np.zeros(2))) == pytest.approx(0, abs=6)


@given(SEEDS)
def test_a_cut_out_leaves_its_background_behind_and_keeps_its_lesions(seed):
    scene = on_new_ground(SICK, np.zeros_like(SICK), np.random.default_rng(seed))
    assert (np.abs(scene[..., :3].astype(int) - MAGENTA).sum(2) < 100).mean() < 0.01
    assert np.median(scene[lesions_of(scene)], axis=0)[:3] == pytest.approx(BROWN, abs=10)


@given(SEEDS)
def test_a_graft_changes_the_host_only_where_it_is_marked(seed):
    scene = grafted(SICK, HEALTHY, np.random.default_rng(seed))
    near_lesions = cv2.dilate(lesions_of(scene).astype(np.uint8), np.ones((11, 11))) > 0
    assert (scene[~near_lesions] == HEALTHY[~near_lesions]).all()
    assert (leaf_of(scene) == leaf_of(HEALTHY)).all()
    red, green = np.median(scene[lesions_of(scene)], axis=0)[:2]
    assert red > green


def test_a_donor_with_no_lesions_gives_no_graft():
    assert grafted(HEALTHY, HEALTHY, np.random.default_rng(0)) is None


def test_only_a_sick_photo_is_paired_with_a_sick_one_and_an_unknown_one_with_none():
    partners = [{view(Augmentation(pair=1), index, seed).partner for seed in range(20)} for index in range(3)]
    assert partners == [{0}, {0, 1}, {2}]


def test_a_spoilt_view_says_how():
    views = [view(Augmentation(spoil=0.6), 1, seed) for seed in range(60)]
    assert {each.flaw for each in views} == {NO_FLAW, *range(len(FLAWS))}
    for each in views:
        assert (each.pixels == SICK[..., :3]).all() == (each.flaw == NO_FLAW)
