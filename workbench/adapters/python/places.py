"""The branches of some packages that a request takes, for `sigdiff fuzz --cover`."""

import functools
import importlib.util
import os
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType
from typing import Any

Tracer = Callable[[FrameType, str, Any], Any]


@contextmanager
def reached(packages: tuple[str, ...]) -> Iterator[set[int]]:
    """Collect one number for each step from a line to the next, in this thread.

    A package is an import name, or the path of a folder or file. One that is not there is left
    out, since it may be another peer's.
    """
    places: set[int] = set()

    def on_call(frame: FrameType, _event: str, _argument: Any) -> Tracer | None:
        file = _file_number(frame.f_code.co_filename, packages)
        if file is None:
            return None
        previous = 0

        def on_step(frame: FrameType, event: str, _argument: Any) -> Tracer:
            nonlocal previous
            line = frame.f_lineno & 0xFFFF if event == "line" else 0
            places.add(file << 32 | previous << 16 | line)
            previous = line
            return on_step

        return on_step

    before = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield places
    finally:
        sys.settrace(before)


@functools.cache
def _file_number(file: str, packages: tuple[str, ...]) -> int | None:
    """The same on every machine. None for a file of no such package."""
    path = os.path.realpath(file)
    for root in (root for package in packages for root in _roots(package)):
        if path == root or path.startswith(root + os.sep):
            return zlib.crc32(os.fsencode(os.path.relpath(path, os.path.dirname(root)))) >> 12
    return None


@functools.cache
def _roots(package: str) -> list[str]:
    try:
        spec = importlib.util.find_spec(package.replace("-", "_"))
    except (ImportError, ValueError):
        spec = None
    found = (spec.submodule_search_locations or [spec.origin or ""]) if spec else [package]
    return [os.path.realpath(path) for path in found if path]
