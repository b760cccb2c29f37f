"""A recipe: everything that decides how a model is trained. docs/recipes.md describes each value."""

import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic import NonNegativeFloat as Amount
from pydantic import NonNegativeInt as Count

from maizescan.datasets.labels import ANY_SICK
from maizescan.decision.task import Labelling
from maizescan.errors import MaizescanError, some_of
from maizescan.photos.sizes import Size, sizes_around

RECIPE_FOLDER = Path(__file__).parent / "recipes"

Probability = Annotated[float, Field(ge=0, le=1)]
Fraction = Annotated[float, Field(ge=0, lt=1)]
Flaw = Literal["blurred", "too_far", "poor_colour", "washed_out"]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class NetworkConfig(Section):
    backbone: str = "mobilenetv4_conv_small.e2400_r224_in1k"
    weights: str = "pretrained"
    size: Annotated[int, Field(ge=32, le=1024)] = 224
    keep_proportions: bool = False
    second_look: Annotated[int, Field(ge=0, le=1024)] = 0
    level_exposure: bool = False
    denoise: bool = False
    frozen: bool = False
    pooling: Literal["average", "avgmax", "flatten"] = "average"
    hidden: list[PositiveInt] = []
    dropout: Fraction = 0
    keep_labels: bool = False
    conditions: bool = False
    flaws: list[Flaw] = []

    @field_validator("flaws", mode="before")
    @classmethod
    def _switch_as_names(cls, value: object) -> object:
        return {"true": ["blurred", "too_far"], "false": []}.get(str(value).lower(), value)

    def sizes(self, side: int | None = None, step: int = 8) -> list[Size]:
        side = side or self.size
        return sizes_around(side, step) if self.keep_proportions else [(side, side)]


class DataConfig(Section):
    any_sick: str = ANY_SICK
    healthy: str = "healthy"
    not_maize: str = "not_maize"
    balance: Probability = 0
    split_seed: Count = 0
    check_groups: bool = False
    without_lesions: list[str] = []
    unreported: dict[str, list[str]] = {}

    def labelling(self) -> Labelling:
        return Labelling(**self.model_dump(exclude={"split_seed", "check_groups", "without_lesions"}))


class Augmentation(Section):
    mirror: bool = False
    flip: bool = False
    quarter_turns: bool = False
    rotation: Annotated[float, Field(ge=0, le=180)] = 0
    shear: Fraction = 0
    shift: Fraction = 0
    crop: tuple[PositiveFloat, PositiveFloat] = (1, 1)
    stretch: Amount = 0
    brightness: Fraction = 0
    contrast: Fraction = 0
    saturation: Fraction = 0
    tint: Fraction = 0
    blur: Probability = 0
    jpeg: Probability = 0
    shade: Probability = 0
    backlight: Probability = 0
    low_light: Probability = 0
    resample: Probability = 0
    backdrop: Probability = 0
    graft: Probability = 0
    decoy: Probability = 0
    pair: Probability = 0
    mosaic: Probability = 0
    spoil: Probability = 0
    enlarge: Probability = 0
    frozen_views: PositiveInt = 4

    @property
    def needs_regions(self) -> bool:
        return bool(self.backdrop or self.graft or self.decoy or self.spoil)


class Optimiser(Section):
    name: Literal["adam", "adamw"] = "adamw"
    learning_rate: PositiveFloat = 1e-3
    backbone_rate: Probability = 1
    fixed_layers: Count = 0
    weight_decay: Amount = 0
    label_smoothing: Fraction = 0


class Schedule(Section):
    epochs: PositiveInt = 20
    batch_size: Annotated[int, Field(ge=2)] = 32
    min_steps: PositiveInt = 1
    shape: Literal["constant", "one-cycle"] = "constant"
    keep: Literal["loss", "accuracy", "last"] = "loss"
    patience: Count = 0


class Distillation(Section):
    required: bool = False
    temperature: PositiveFloat = 4
    alpha: Probability = 0.9

    @model_validator(mode="before")
    @classmethod
    def _without_cache(cls, values: Any) -> Any:
        """The recipes of format 1 runs have this value."""
        return {key: values[key] for key in values if key != "cache"} if isinstance(values, dict) else values


class Export(Section):
    name: str = ""
    try_int8: bool = True
    answer_accuracy: Probability = 0.97
    offsets: dict[str, float] = {}


class MachineConfig(Section):
    device: Literal["auto", "cpu", "cuda", "mps"] = "auto"
    precision: Literal["auto", "float32", "bfloat16"] = "auto"
    threads: Count = 0
    workers: Count | Literal["auto"] = "auto"
    cache_mb: Count = 4096


class Recipe(Section):
    task: Literal["diagnosis", "severity"] = "diagnosis"
    seed: Count = 0
    network: NetworkConfig = NetworkConfig()
    data: DataConfig = DataConfig()
    augmentation: Augmentation = Augmentation()
    optimiser: Optimiser = Optimiser()
    schedule: Schedule = Schedule()
    distillation: Distillation = Distillation()
    export: Export = Export()
    machine: MachineConfig = MachineConfig()

    @model_validator(mode="after")
    def _values_agree(self) -> Self:
        if self.augmentation.crop[0] > self.augmentation.crop[1]:
            raise ValueError("augmentation.crop is [smallest, largest]")
        if self.network.keep_labels and not self.network.frozen:
            raise ValueError("network.keep_labels needs network.frozen, or the kept labels would be forgotten")
        composites = self.augmentation.pair or self.augmentation.mosaic or self.augmentation.spoil
        if composites and (self.network.frozen or self.task == "severity"):
            raise ValueError("augmentation.pair, .mosaic and .spoil need a diagnosis network that is not frozen")
        if bool(self.network.flaws) != bool(self.augmentation.spoil):
            raise ValueError("network.flaws is learnt from augmentation.spoil: set both or neither")
        if 0 < self.network.second_look < 1.5 * self.network.size:
            raise ValueError("network.second_look is 0, or at least one and a half times network.size")
        if self.augmentation.enlarge and (self.network.frozen or not self.network.second_look):
            raise ValueError("augmentation.enlarge needs network.second_look, and a backbone that is not frozen")
        if self.network.conditions and self.network.frozen:
            raise ValueError("network.conditions cannot be learnt on a frozen backbone")
        return self

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump())


def recipe_names() -> list[str]:
    return sorted(path.stem for path in RECIPE_FOLDER.glob("[!_]*.toml"))


def load_recipe(name_or_file: str, overrides: Sequence[str] = ()) -> Recipe:
    """`overrides` are `section.key=value`, as typed on the command line."""
    values = _read(name_or_file, Path(), visited=())
    for override in overrides:
        values = _merged(values, _parse_override(override))
    try:
        return Recipe.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        key = ".".join(map(str, fault["loc"][:2]))
        cause = "no such value (see docs/recipes.md)" if fault["type"] == "extra_forbidden" else fault["msg"]
        raise MaizescanError(f"Recipe {name_or_file}: {key + ': ' if key else ''}{cause}.") from None


def _read(name_or_file: str, folder: Path, visited: tuple[Path, ...]) -> dict[str, Any]:
    candidates = (RECIPE_FOLDER / f"{name_or_file}.toml", folder / name_or_file)
    path = next((path.resolve() for path in candidates if path.is_file()), None)
    if path is None:
        names = some_of(recipe_names(), limit=30)
        raise MaizescanError(f"There is no recipe '{name_or_file}'. Give a TOML file or one of: {names}.")
    if path in visited:
        raise MaizescanError(f"Recipe {path} extends itself.")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise MaizescanError(f"Recipe {path} is not valid TOML in UTF-8: {error}.") from None
    if base := values.pop("extends", None):
        return _merged(_read(str(base), path.parent, (*visited, path)), values)
    return values


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both_sections = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_sections else value
    return merged


def _parse_override(override: str) -> dict[str, Any]:
    name, equals, text = (part.strip() for part in override.partition("="))
    if not equals:
        raise MaizescanError(f"--set takes KEY=VALUE, such as schedule.batch_size=16, not '{override}'.")
    # Numbers and booleans are converted by the recipe's own types, so a name like `2027` stays text.
    value: object = [item.strip() for item in text.strip("[]").split(",") if item.strip()] if text[:1] == "[" else text
    section, *keys = name.split(".", 2)
    for key in reversed(keys):
        value = {key: value}
    return {section: value}
