"""What the API takes and gives, as OpenAPI describes it."""

from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field

from maizescan.diagnosis import Diagnosis
from maizescan.diagnosis.plant import PlantFinding
from maizescan.server.uploads import FILES_FIELD


class Options(BaseModel, extra="forbid"):
    severity: bool = Field(False, description="Measure the share of the leaf that lesions cover.")
    overlay: bool = Field(False, description="Add a JPEG to check the result by, as a data URL. Implies severity.")
    mask: bool = Field(False, description="Add a PNG of leaf and lesions, as a data URL. Implies severity.")
    combine: bool = Field(False, description="The photos are of one plant: add its finding to each record as `plant`.")


@dataclass(frozen=True, kw_only=True)
class Record(Diagnosis):
    """One photo's record. `path` is its file name as sent. `plant` is there only with `combine`."""

    plant: PlantFinding | None = None


class Problem(BaseModel):
    detail: str


def problems(meanings: dict[int, str]) -> dict[int | str, dict[str, Any]]:
    return {status: {"model": Problem, "description": meaning} for status, meaning in meanings.items()}


UPLOAD_PROBLEMS = problems(
    {
        400: "The multipart body is malformed.",
        408: "The upload went silent.",
        413: "Past the limit on bytes, pixels or files. `/v1/model` states the limits.",
        415: "The body is not multipart/form-data.",
        422: "No photo, or a part or option that is not known.",
        503: "The queue is full. Try again after `Retry-After` seconds.",
    }
)

# Spelled out because the route reads its own request. FastAPI would read all of the body before any limit is checked,
# and is slower over the options.
_PHOTOS = {"type": "array", "minItems": 1, "items": {"type": "string", "format": "binary"}}
_FORM = {"type": "object", "required": [FILES_FIELD], "properties": {FILES_FIELD: _PHOTOS}}
UPLOAD_REQUEST = {
    "parameters": [
        {"name": name, "in": "query", "required": False, "description": schema["description"], "schema": schema}
        for name, schema in Options.model_json_schema()["properties"].items()
    ],
    "requestBody": {"required": True, "content": {"multipart/form-data": {"schema": _FORM}}},
}
