"""Match a label as people type it (`grey leaf spot`, `NCLB`, `Common_Rust`) with the labels that a model has."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from functools import cache, lru_cache

from maizescan.diagnosis.model_file import ModelInfo
from maizescan.diagnosis.notes import all_notes, languages
from maizescan.errors import MaizescanError, some_of
from maizescan.tables.read import name_key

Labels = tuple[str, ...]

# What a person may say of a photo in place of a label.
UNSURE = "unsure"
LEAVE_OUT = "leave_out"
NO_LABELS = (UNSURE, LEAVE_OUT)
NEAR_ENOUGH = 0.88  # likeness in spelling, from which a new label is taken for a slip of the pen

# Other names for one thing. Its names in the notes, in each language, count too.
SYNONYMS = {
    "healthy": "healthy leaf, no disease, sain, saine, sano, sana",
    "northern_leaf_blight": "NLB, NCLB, TLB, northern corn leaf blight, northern blight, turcicum leaf blight, "
    "turcicum, Exserohilum turcicum, Setosphaeria turcica",
    "southern_leaf_blight": "SLB, SCLB, southern corn leaf blight, southern blight, maydis leaf blight, "
    "Bipolaris maydis, Cochliobolus heterostrophus",
    "gray_leaf_spot": "GLS, gray spot, Cercospora, Cercospora leaf spot, Cercospora leaf spot gray leaf spot, "
    "Cercospora zeae-maydis, Cercospora zeina",
    "rust": "rust leaf, leaf rust, kutu",
    "common_rust": "Puccinia sorghi",
    "southern_rust": "polysora rust, Puccinia polysora",
    "maize_streak": "MSV, MSD, streak virus, streak disease",
    "fall_armyworm": "FAW, Spodoptera frugiperda",
    "curvularia_leaf_spot": "Curvularia",
    "eyespot": "Kabatiella zeae",
    "not_maize": "not corn, non maize",
    UNSURE: "cannot tell, can't tell, not sure, don't know",
    LEAVE_OUT: "left out, exclude, excluded",
}
# A model that does not tell these apart has the wider label for them.
KINDS = {
    "common_rust": "rust",
    "southern_rust": "rust",
    "curvularia_leaf_spot": "round_leaf_spot",
    "eyespot": "round_leaf_spot",
    "grasshopper": "other_insect",
    "leaf_beetle": "other_insect",
}
USUAL_KIND = "common_rust"  # What data sets call `rust`: never a label to add beside it.
# Both blights go by these, whichever of them a model has. MLB is maize leaf blight to some, and maydis to others.
EITHER_BLIGHT = ("blight", "leaf blight", "MLB", "CLB")
BLIGHTS = ("northern_leaf_blight", "southern_leaf_blight")

_CROP_WORDS = ("corn", "maize", "zea", "mays")


class UnknownLabelError(MaizescanError):
    pass


class AmbiguousLabelError(MaizescanError):
    def __init__(self, text: str, candidates: list[str]) -> None:
        self.candidates = candidates
        super().__init__(f"'{text}' could mean {' or '.join(candidates)}.")


def match_label(text: str, labels: Iterable[str], *, widen: bool = True) -> str | None:
    """The one of `labels` that `text` names, if exactly one does. With `widen`, `southern rust` may be `rust`."""
    matches = _matches(text, tuple(labels), widen)
    return matches[0] if len(matches) == 1 else None


def refuse_ambiguous(text: str, labels: Collection[str]) -> None:
    """For a text that `match_label` did not place: raise if it is part of a name, or a name of several things."""
    if _plain(text) in map(_plain, EITHER_BLIGHT) and (blights := [b for b in BLIGHTS if match_label(b, labels)]):
        lacking = [f"{blight} (not a label here)" for blight in BLIGHTS if blight not in blights]
        raise AmbiguousLabelError(text, [match_label(blight, labels) or blight for blight in blights] + lacking)
    words = set(_words(text))
    if candidates := _matches(text, tuple(labels), True) or [
        label for label in labels if words and words < set(_words(label))
    ]:
        raise AmbiguousLabelError(text, list(candidates))


def refuse_misspelt(text: str, labels: Iterable[str]) -> None:
    """For a label that is about to be added: a misspelt `healthy` must not become a disease."""
    if _plain(text) not in _usual_names() and (near := _spelt_like(text, labels, NEAR_ENOUGH)):
        raise UnknownLabelError(f"'{text}' is not a label of the model. Did you mean {near}?")


def _spelt_like(text: str, labels: Iterable[str], cutoff: float) -> str | None:
    spellings = {_plain(label): label for label in labels}
    return next((spellings[near] for near in get_close_matches(_plain(text), spellings, n=1, cutoff=cutoff)), None)


class Vocabulary:
    """What a person may say of a photo: one of a model's labels, several conditions, `unsure` or `leave out`."""

    def __init__(self, info: ModelInfo, others: Iterable[str] = ()) -> None:
        """`others` are conditions that the model lacks, and that people have named already."""
        self._info = info
        self._labels = tuple(dict.fromkeys([*info.labels, *others]))

    def labels_in(self, text: str, *, allow_new: bool = False) -> Labels:
        """Raises `MaizescanError` on what is ambiguous or contradicts itself, and on an unknown word unless allowed."""
        whole = self._known(text, allow_new)
        parts = [part.strip() for part in re.split("[|;,+]", text) if name_key(part)]
        labels = (whole,) if whole else tuple(dict.fromkeys(self._label(part, allow_new) for part in parts))
        if len(labels) > 1 and not all(label not in NO_LABELS and self._info.is_sick(label) for label in labels):
            raise MaizescanError(f"'{text}' contradicts itself. Only conditions go together.")
        return labels

    def _known(self, text: str, allow_new: bool) -> str | None:
        return match_label(text, self._labels, widen=not allow_new) or match_label(text, NO_LABELS)

    def _label(self, text: str, allow_new: bool) -> str:
        if known := self._known(text, allow_new):
            return known
        if allow_new and _plain(text) in _usual_names():
            return _usual_names()[_plain(text)]
        refuse_ambiguous(text, self._labels)
        near = _spelt_like(text, (*self._labels, *NO_LABELS), NEAR_ENOUGH if allow_new else 0.75)
        if allow_new and not near and _words(text):
            return name_key(text)
        hint = f" Did you mean {near}?" if near else ""
        raise UnknownLabelError(f"'{text}' is not one of {some_of([*self._labels, *NO_LABELS], limit=20)}.{hint}")


@lru_cache(maxsize=4096)
def _matches(text: str, labels: Labels, widen: bool) -> Labels:
    """By the closest kind of likeness that finds any."""
    if same := [label for label in labels if name_key(label) == name_key(text)]:
        return (same[0],)
    meant = _meaning(text)
    wider = KINDS.get(meant) if widen or meant == USUAL_KIND else None
    for key, wanted in ((_plain, _plain(text)), (_meaning, meant), (_meaning, wider)):
        if wanted and (found := tuple(label for label in labels if key(label) == wanted)):
            return found
    return ()


def _meaning(text: str) -> str:
    return _usual_names().get(_plain(text), _plain(text))


@cache
def _usual_names() -> dict[str, str]:
    names = {note.name: label for code in languages() for label, note in all_notes(code).items()}
    names |= {name: label for label, others in SYNONYMS.items() for name in others.split(",")}
    names |= {label: label for label in (*names.values(), *KINDS)}
    return {_plain(name): label for name, label in names.items()}


def _plain(text: str) -> str:
    return "".join(_words(text))


def _words(text: str) -> list[str]:
    """Without case, Latin accents, punctuation, or the crop's name in front."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    spaced = "".join(sign if unicodedata.category(sign)[0] in "LMN" or sign in "+<>" else " " for sign in bare)
    words = spaced.replace("grey", "gray").split()
    while len(words) > 1 and words[0] in _CROP_WORDS:
        del words[0]
    return words
