"""libwesp, called through ctypes."""

import ctypes
import os
import subprocess
import time
from pathlib import Path

from bench.measure import Cost

BUILD = Path(__file__).parents[2] / "build/release"


def load() -> ctypes.CDLL:
    if not (path := os.environ.get("WESP_LIBRARY")):
        subprocess.run(["meson", "compile", "-C", BUILD, "wesp:shared_library"], check=True,
                       stdout=subprocess.DEVNULL)
    library = ctypes.CDLL(path or str(BUILD / "packaging/libwesp.so"))
    library.wesp_query_new.restype = ctypes.c_void_p
    return library


def feed(library: ctypes.CDLL, text: str, pieces: list[bytes]) -> Cost:
    """Runs a query over the pieces, and has each report written out."""
    cpu, start, reports = time.process_time(), time.monotonic(), 0
    query = ctypes.c_void_p(library.wesp_query_new(text.encode(), None, None))
    for piece in pieces:
        assert library.wesp_feed(query, None, piece, ctypes.c_size_t(len(piece)), None) & 255
        while library.wesp_next(query, None) == 1:
            library.wesp_text(query, None)
            reports += 1
    library.wesp_query_free(query)
    assert reports
    return Cost(time.process_time() - cpu, time.monotonic() - start)
