"""Holds each path that the processor can run against Python's own codec. The archive lacks a part of its suite."""

import base64
import random

import pybase64
from pybase64 import _pybase64 as extension

usable: int = extension._get_simd_flags_compile() & extension._get_simd_flags_runtime()
assert usable != 0
for path in [0] + [1 << bit for bit in range(32) if usable >> bit & 1]:
    extension._set_simd_path(path)
    assert extension._get_simd_path() == path
    for length in [*range(300), 100_003]:
        data = random.Random(length).randbytes(length)
        text = base64.b64encode(data)
        assert pybase64.b64encode(data) == text, (path, length)
        assert pybase64.b64decode(text, validate=True) == data, (path, length)
