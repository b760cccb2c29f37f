from dataclasses import replace
from pathlib import Path

import pytest
from helpers import assert_refused, leaf, maizescan, save
from surveys import INFO

from maizescan import MaizescanError
from maizescan.datasets.labels import right_answers
from maizescan.datasets.sample import Sample
from maizescan.datasets.vocabulary import Vocabulary, match_label

EIGHT = [*INFO.labels, "northern_leaf_blight", "gray_leaf_spot", "fall_armyworm", "other_damage"]
ELEVEN = [*EIGHT, "southern_leaf_blight", "round_leaf_spot", "other_insect"]


def vocabulary(labels):
    return Vocabulary(replace(INFO, labels=labels))


@pytest.mark.parametrize("labels", [EIGHT, ELEVEN])
@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("grey leaf spot", "gray_leaf_spot"),
        ("N.C.L.B.", "northern_leaf_blight"),
        ("FAW", "fall_armyworm"),
        ("Fall army worm", "fall_armyworm"),
        ("Common_Rust", "rust"),
        ("southern rust", "rust"),
        ("Corn_(maize)___healthy", "healthy"),
        ("Corn_(maize)___Common_rust_", "rust"),
        ("Corn_(maize)___Cercospora_leaf_spot Gray_leaf_spot", "gray_leaf_spot"),
        ("Corn___Northern_Leaf_Blight", "northern_leaf_blight"),
        ("Maize streak virus", "maize_streak"),
        ("tizon foliar del norte", "northern_leaf_blight"),
        ("Can\u2019t tell", "unsure"),
        ("Leave out", "leave_out"),
        ("GLS + rust; gls", "gray_leaf_spot|rust"),
    ],
)
def test_labels_as_people_type_them(labels, typed, meant):
    assert "|".join(vocabulary(labels).labels_in(typed)) == meant


@pytest.mark.parametrize("labels", [EIGHT, ELEVEN])
@pytest.mark.parametrize("typed", ["blight", "MLB", "Corn leaf blight"])
def test_a_name_of_both_blights_is_never_guessed(labels, typed):
    with pytest.raises(MaizescanError, match="could mean northern_leaf_blight or southern_leaf_blight"):
        vocabulary(labels).labels_in(typed, allow_new=True)


@pytest.mark.parametrize("typed", ["Tomato___healthy", "unhealthy", "not healthy", "maize", "SCLB", "damaged", "?"])
def test_other_things_match_nothing(typed):
    assert match_label(typed, EIGHT) is None


def test_a_models_own_labels_come_first():
    own = ["Blight", "Common_Rust", "southern rust"]
    assert [match_label(name, own) for name in ("blight", "Puccinia polysora", "rust")] == [own[0], own[2], None]
    with pytest.raises(MaizescanError, match="could mean Common_Rust or southern rust"):
        vocabulary(own).labels_in("rust")


def test_a_new_label_is_not_a_slip_or_an_old_one():
    def new(text):
        return vocabulary(EIGHT).labels_in(text, allow_new=True)

    assert new("Tar spot, Southern rust, SCLB") == ("tar_spot", "southern_rust", "southern_leaf_blight")
    assert new("Common_Rust") == ("rust",)
    with pytest.raises(MaizescanError, match="Did you mean healthy"):
        new("helthy")


def test_evaluation_matches_classes_in_the_same_way(tmp_path):
    samples = [Sample(Path("a"), (name,)) for name in ("Common_Rust", "Corn_(maize)___healthy")]
    assert right_answers(samples, ["healthy", "rust"], ["rust"]).tolist() == [[False, True], [True, False]]
    for name in ("Blight", "Common_Rust"):
        save(leaf("healthy", len(name)), tmp_path / name / "1.jpg")
    assert_refused(maizescan("evaluate", tmp_path), "'Blight' could mean northern_leaf_blight", "--map")
