"""A run that is given only the newest photos must not cost the report of the visits before."""

import json
import shutil
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from maizescan.errors import some_of
from maizescan.files import naming, unused_name, write_json
from maizescan.progress import say
from maizescan.survey.output import FILES, STATE
from maizescan.survey.photos import SurveyPhoto

EARLIER = "earlier"
FORMAT_VERSION = 1


@contextmanager
def keeping_lost_visits(folder: Path, photos: Iterable[SurveyPhoto]) -> Iterator[None]:
    """Wrap the replacing of a report. It is copied first if it has a visit with none of these photos."""
    ids = defaultdict(list)
    for photo in photos:
        if not photo.is_unreadable:
            ids[photo.observation.field_id, photo.observation.date].append(photo.photo_id)
    visits = {f"{field} ({day or 'no date'})": " ".join(each) for (field, day), each in ids.items()}
    present = {photo_id for each in ids.values() for photo_id in each}

    record = folder / STATE / "visits.json"
    last: dict[str, str] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        last = {visit: str(listed) for visit, listed in json.loads(record.read_bytes())["visits"].items()}
    lost = [visit for visit, listed in last.items() if present.isdisjoint(listed.split())]
    files = [folder / name for name in FILES if (folder / name).is_file()]
    if lost and files:
        copy = unused_name(folder / EARLIER)
        with naming(copy):
            copy.mkdir()
            for file in files:
                shutil.copy2(file, copy)
        say(f"The last report has visits whose photos were not given now: {some_of(lost)}. It is kept in {copy}.")
    yield
    if visits != last:
        write_json(record, {"format_version": FORMAT_VERSION, "visits": visits})
