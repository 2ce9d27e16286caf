"""Includes point down only, in the order that src/meson.build lists the folders."""

import re

from support.program import ROOT


def test_includes_point_down():
    layers = re.findall(r"subdir\('(\w+)'\)", (ROOT / "src/meson.build").read_text())
    for path in (ROOT / "src").rglob("*.[ch]"):
        own = layers.index(path.relative_to(ROOT / "src").parts[0])
        for used in re.findall(r'#include "(\w+)/', path.read_text()):
            assert layers.index(used) <= own, f"{path} includes {used}/"
