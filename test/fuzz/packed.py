"""Seeds in the binary forms that wesp stores, and that its workers send each other."""

import json

from support.elements import XSD

ELEMENT = ('{"@id": "urn:e7", "http://www.w3.org/ns/prov#generatedAtTime": '
           '"2027-01-31T10:00:00Z", "@graph": [{"@id": "urn:s", "urn:p": 1}]}\n')
SECOND, TIME_MIN, TIME_MAX = 10 ** 6, -2 ** 62, 2 ** 62 - 1
LINE = ELEMENT.encode()
COMPRESSED = bytes([0xF0, len(LINE) - 15]) + LINE  # an LZ4 block of one literal
STAMP = SECOND.to_bytes(8, "little") + bytes(range(8))
FRAMES, ROWS, JOB, OFFERS, NOTICE, NEWS = range(6)  # as cluster.c numbers them


def packed(*fields):
    """Integers and bytes, as base/pack.h has them."""
    out = b""
    for field in fields:
        number = field if isinstance(field, int) else len(field)
        bits = 2 * number if number >= 0 else -2 * number - 1
        while bits >= 128:
            out, bits = out + bytes([bits % 128 + 128]), bits // 128
        out += bytes([bits]) + (b"" if isinstance(field, int) else field)
    return out


def cargo(parts, placeholder):
    return packed(0, parts, placeholder, 0, STAMP * parts + bytes(range(parts))) + b"".join(
        packed(0, packed(len(LINE), packed(place)) + COMPRESSED) for place in range(parts))


def record(news, entry):
    ledger = [1, 0, SECOND, 2, 1, 0, 0, 0, 7, SECOND, TIME_MAX, SECOND, SECOND, 2 * SECOND, 0,
              300, 300, 0, 1, 0, 2, *[0] * 16]
    return packed(*ledger, 0, news, 0, packed(b"") + entry)


def batches():
    yield packed(STAMP, len(LINE)) + COMPRESSED
    for parts, dropped, placeholder in [(1, [], 0), (1, [], 7), (2, [], 0), (2, [0], 7)]:
        entry = packed(5, parts - len(dropped), 1, 2, 3, 4, 0, packed(*dropped),
                       cargo(parts, placeholder))
        yield from (entry, record(b"", entry))


def literal(text, datatype=""):
    return packed(3, text, (datatype and XSD + datatype).encode())


def reports():
    """For each of the target's queries, its number and what a partition might report."""
    values = [literal("café".encode()), literal(b"-12", "integer"), literal(b"2.5e0", "double"),
              literal(b"2027-01-31T10:00:00Z", "dateTime"), packed(4, b"a", b"en-GB"),
              packed(2, b"urn:a"), packed(1, b"b0", b""), packed(0)]
    sums = [packed(0, 0, 0, 999, 0, 0, 0, 5 << 52), packed(1, 1, 0, 0, 0, 0, 0, 0),
            packed(0, 0, 0, 1990, 30, 4, 0, 1, -1, -7, 0, 9, 1, 0, -1, -1 << 60)]
    for value in values:
        yield 0, packed(1) + value + packed(2, b"urn:k") + value * 3
        yield 1, packed(1) + literal(packed(3, 0)) + value
    for reals in sums:
        for kinds in [(0, 0, 0), (1, 0, 0), (1, 1, 1), (0, 0, 3)]:
            state = packed(3, 0, 0, 7, 0, 1, 5, 0) + reals + packed(*kinds)
            yield 2, packed(1) + 2 * literal(state)
        moments = literal(packed(3, 0) + 2 * reals)
        yield 3, packed(2) + values[0] + moments + values[1] + moments


def output(job, *frames):
    return packed(FRAMES, packed(job, 77, 0, *frames))


def pins(*hashes):
    return packed(0, 0, 5, SECOND, 3 * SECOND) + b"".join(hashes)


def garbled():
    """Each of these overruns, overflows or spoils a log unless it is refused."""
    for reals in [(0, 0, 0, 0, 9000, 3), (0, 0, 0, -999, 0, 0, 1, 1), (0, 0, 0, 0, 0, 1, 1, 1)]:
        yield b"\3" + packed(ROWS, packed(1, 0) + literal(packed(3, 0, *reals, *[0] * 14)))
    yield b"\1" + packed(ROWS, packed(1) + literal(packed(2 ** 63 - 1, 0)) + packed(0))
    for term in [packed(2, b"relative"), packed(2, b'a:"'), literal(b"\xf0"), packed(0)]:
        yield b"\1" + packed(ROWS, packed(1) + term + term)
        yield b"\0" + packed(ROWS, packed(1) + term * 5)
    for failure in [packed(2, 3), packed(2, 99) + b"a"]:
        yield b"\0" + output(1, failure)
    elsewhere = packed(0, 9999, 5, SECOND, 3 * SECOND) + b"a" * 8
    yield b"\0" + b"".join(output(job, elsewhere) for job in range(1, 5))
    yield b"\0" + packed(JOB, packed(b"out", SECOND, 0, 0, 0, 0, 0, b"urn:key", 0))
    yield b"\0" + packed(NOTICE, b'{"troubles": {"out": {"code": 99, "trouble": "a"}}}')


def cluster():
    yield from garbled()
    for query, rows in reports():
        steps = [packed(1, n * SECOND, (n + 1) * SECOND, TIME_MAX, 4096, 1, 0, n, 9) + rows
                 for n in (1, 2)]
        yield bytes([query]) + packed(ROWS, rows)
        yield bytes([query]) + output(1, pins(b"a" * 8), *steps) + output(2, pins(b"b" * 8), *steps)
    yield b"\0" + b"".join(output(job, pins(b"a" * 8)) for job in range(1, 5))
    yield b"\0" + output(1, packed(2, 3) + b"it needs more memory")
    for query, time in enumerate([TIME_MIN, 0, 5 * SECOND, 3599 * SECOND]):
        yield bytes([query]) + packed(JOB, packed(b"out", SECOND, 1, 2, 0, 0, time, b"urn:key", 0))
    for until, key, stamps in [(TIME_MIN, b"", b""), (SECOND, b"key", STAMP * 2)]:
        offer = packed(until, key, 99, cargo(2, 2 ** 62), stamps)
        yield b"\0" + packed(OFFERS, packed(b"in", 0, 1, 1, offer, offer))
    trouble = {"code": 3, "trouble": "too slow", "stopped": True, "violation": "two keys"}
    yield b"\0" + packed(NOTICE, json.dumps({"troubles": {"out": trouble}}).encode())
    news = packed(b"{}", packed(b"webhook", 3), 1, packed(1, 0))
    yield b"\0" + packed(NEWS, packed(1, 1) + record(news, b""))
