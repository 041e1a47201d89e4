"""A dict of Python, NumPy or pandas values as a JSON record."""

import json
import math
from collections.abc import Mapping
from typing import Any

from ._request import plain

_MISSING_IN_PANDAS = ("NAType", "NaTType")


def _json_value(value: Any, field: str) -> Any:
    """Missing values, and the numbers that JSON lacks, become null."""
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, bytes | bytearray):
        try:
            return value.decode()
        except UnicodeDecodeError:
            raise ValueError(f"the field {field!r} holds bytes that are not UTF-8; decode or drop it") from None
    if isinstance(value, Mapping):
        return {str(name): _json_value(inner, field) for name, inner in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(inner, field) for inner in value]
    return None if type(value).__name__ in _MISSING_IN_PANDAS else _json_value(plain(value), field)


def record_json(record: Mapping[str, Any]) -> str:
    return json.dumps({name: _json_value(value, name) for name, value in record.items()})
