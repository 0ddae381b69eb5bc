"""Judges what gdb shows of optimized programs by what it shows of the same program unoptimized.

    gdb -nx -batch -x judge.py -ex 'python judge("./plain", ["./optimized"])'

Each is run one instruction at a time, and must have been linked with `-no-pie`. At each instruction every frame has a
line and the values of its variables. The globals in `WATCHED` count as variables of the innermost frame; a program
counts `tick` up to tell the rounds of a loop apart. Whatever an optimized program shows together must have been true
together at that line of the plain one.
"""

import bisect
import re
import subprocess
from collections import defaultdict
from collections.abc import Callable, Iterator

import gdb

WATCHED = ("tick", "total")
MOST_STEPS = 20_000

Site = tuple[str, int]
Values = dict[str, str | None]


def shown(symbol: gdb.Symbol, frame: gdb.Frame) -> str | None:
    """The value as text that does not depend on where things lie, or none if it is optimized out."""
    try:
        value = symbol.value(frame)
        if value.is_optimized_out:
            return None
        text: str = value.format_string(max_elements=24)
    except gdb.error as error:
        return None if "optimized out" in str(error) else f"error: {error}"
    return re.sub(r"0x[0-9a-f]+( <(?P<name>\w+\+?\d*)>| <[^>]*>)?", lambda it: it["name"] or "address", text)


def variables(frame: gdb.Frame, line: int) -> Values:
    """The parameters, and the automatic variables that are declared above this line."""
    found: Values = {}
    block: gdb.Block | None = frame.block()
    while block is not None:
        for symbol in block:
            is_automatic = symbol.is_variable and symbol.addr_class != gdb.SYMBOL_LOC_STATIC
            if symbol.is_argument or (is_automatic and frame.function().line <= symbol.line < line):
                found[f"{symbol.name}:{symbol.line}"] = shown(symbol, frame)
        block = None if block.function is not None else block.superblock
    return found


def frames() -> list[tuple[Site, Values]]:
    found: list[tuple[Site, Values]] = []
    frame: gdb.Frame | None = gdb.newest_frame()
    while frame is not None and gdb.solib_name(frame.pc()) is None and frame.function() is not None:
        line = frame.find_sal().line
        values = variables(frame, line)
        for name in () if found else WATCHED:
            if (symbol := gdb.lookup_symbol(name, frame.block())[0]) is not None:
                values[name] = shown(symbol, frame)
        found.append(((frame.name() or "", line), values))
        frame = frame.older()
    return found


def steps(program: str) -> Iterator[int]:
    """Stops at each instruction from the start of `main` to its end, and gives the address."""
    for command in (f"file {program}", "set environment LD_BIND_NOW 1", "tbreak *main", "run >/dev/null"):
        gdb.execute(command, to_string=True)
    end = int(gdb.parse_and_eval("*(unsigned long *) $sp"))
    for _ in range(MOST_STEPS):
        if (address := gdb.newest_frame().pc()) == end:
            gdb.execute("kill", to_string=True)
            return
        yield address
        gdb.execute("stepi", to_string=True)
    raise gdb.GdbError(f"{program} runs too long to be judged")


def displaced(program: str) -> Callable[[int], bool]:
    """Tells the instructions that the line table marks as no statements: they run out of their turn."""
    table = subprocess.check_output(["readelf", "--debug-dump=decodedline", "--wide", program], text=True)
    rows = {int(it[1], 16): not it[2].endswith("x") for it in re.finditer(r" \d+ +(0x[0-9a-f]+)(.*)", table)}
    starts = sorted(rows)
    return lambda address: rows[starts[bisect.bisect_right(starts, address) - 1]]


def truth_of(program: str) -> dict[Site, list[Values]]:
    truth: dict[Site, list[Values]] = defaultdict(list)
    before: list[tuple[Site, Values]] = []
    for _ in steps(program):
        now = frames()
        for site, values in now:
            if values not in truth[site][-1:]:
                truth[site].append(values)
        # What an instruction or a call leaves behind is true at its own line as well.
        if 0 < len(now) <= len(before):
            site, values = before[-len(now)]
            truth[site].append({**values, **now[0][1]})
        before = now
    return truth


def judge(plain: str, optimized: list[str]) -> None:
    gdb.execute("set suppress-cli-notifications on")
    truth = truth_of(plain)
    for program in optimized:
        is_displaced, known, asked = displaced(program), 0, 0
        faults: dict[Site, str] = {}
        for address in steps(program):
            for site, values in [] if is_displaced(address) else frames():
                claims = {name: text for name, text in values.items() if text is not None}
                known, asked = known + len(claims), asked + len(values)
                if not any(claims.items() <= fact.items() for fact in truth[site]):
                    nearest = max(truth[site], key=lambda fact: len(claims.items() & fact.items()), default={})
                    wrong = {name: (text, nearest.get(name)) for name, text in claims.items() - nearest.items()}
                    faults.setdefault(site, f"WRONG in {program} at {address:#x} {site}: {wrong}")
        print(*faults.values(), f"{program}: {len(faults)} wrong, {100 * known // max(asked, 1)}% known", sep="\n")
