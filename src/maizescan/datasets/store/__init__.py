"""The label store: what people said of photos, keyed by each photo's content. docs/labels.md describes it."""

from maizescan.datasets.store.entry import Entry, content_id, is_content_id
from maizescan.datasets.store.label_store import STORE_NAME, Change, LabelStore, store_path

__all__ = ["STORE_NAME", "Change", "Entry", "LabelStore", "content_id", "is_content_id", "store_path"]
