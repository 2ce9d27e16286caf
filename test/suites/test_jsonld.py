"""The W3C's JSON-LD 1.1 toRdf suite, through `wesp convert`."""

import json

import pytest

from support.program import shared, wesp
from support.results import bag, quads

FOLDER = shared("suites/jsonld")
MANIFEST = json.loads((FOLDER / "toRdf-manifest.jsonld").read_text())

# docs/conformance.md gives the reasons. Each must still fail, so that the list stays true.
EXCEPTIONS = {"tdi09", "tdi10", "tdi11", "tdi12"}


def cases(kind):
    for case in MANIFEST["sequence"]:
        option = case.get("option", {})
        for_1_0 = "json-ld-1.0" in (option.get("specVersion"), option.get("processingMode"))
        if f"jld:{kind}" in case["@type"] and not for_1_0:
            marks = [pytest.mark.xfail(strict=True)] if case["@id"][1:] in EXCEPTIONS else []
            yield pytest.param(case, id=case["@id"][1:], marks=marks)


def convert(case, status=0):
    option = case.get("option", {})
    base = option.get("base", MANIFEST["baseIri"] + case["input"])
    more = ["--expand-context", FOLDER / name] if (name := option.get("expandContext")) else []
    return wesp("convert", FOLDER / case["input"], "--base", base, *more,
                "--context", f"{MANIFEST['baseIri']}={FOLDER}", status=status)


@pytest.mark.parametrize("case", cases("PositiveEvaluationTest"))
def test_conversion(case):
    expected = quads(data=(FOLDER / case["expect"]).read_bytes(), format="nquads")
    assert bag(quads(data=convert(case).stdout, format="nquads")) == bag(expected)


@pytest.mark.parametrize("case", cases("PositiveSyntaxTest"))
def test_valid_syntax_is_accepted(case):
    assert convert(case).stderr == ""


@pytest.mark.parametrize("case", cases("NegativeEvaluationTest"))
def test_errors_have_their_code(case):
    assert case["expectErrorCode"] in convert(case, status=1).stderr
