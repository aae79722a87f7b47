"""Moves the test of each `for` loop to its end, which is for software drivers.

Mesa runs a loop's body once more, masked, after a test at its top has failed: five times for four turns.
"""

import re
from functools import cache

_FOR = re.compile(r"^( +)for \((.*); (.+); (.*)\) \{\n((?:\1 .*\n)*)\1\}$", re.MULTILINE)


@cache
def rotated(text: str) -> str:
    return _FOR.sub(_rotate, text) if "for (" in text else text


def _rotate(loop: re.Match[str]) -> str:
    _, start, test, step, body = loop.groups()
    if "continue;" in body:
        return loop[0]
    turn = f"{{\n{rotated(body)}}}\n{step}; if !({test}) {{ break; }}"
    return f"{{ {start}; if {test} {{ loop {{ {turn} }} }} }}"
