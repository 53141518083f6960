"""Users' own tables: reading files as people save them, storing them, and serving their rows."""

from app.data.tables.built_in import BUILT_IN
from app.data.tables.store import TableStore

__all__ = ["BUILT_IN", "TableStore"]
