"""Programs that no pass was tuned on, for `yardstick --programs`. They show whether its figures carry over."""

from programs import CORPUS, FOLDERS, Program, Source, each, words

__all__ = ["FOLDERS", "PROGRAMS"]

BROTLI = Source("brotli", "brotli", "1.0.9")
MUJS = Source("mujs", "mujs", "1.3.2", setup=("make astnames.h opnames.h",), needs=(("make", "make"),))

PROGRAMS = (
    Program(
        "brotli",
        "Brotli's compressor at a high quality, through its own command",
        sources=(BROTLI, CORPUS),
        files=each("{brotli}/c/%s/*.c", "common dec enc tools"),
        flags=words("-I{brotli}/c/include"),
        args=words("-c -q 9 {corpus}/mixed"),
        short_args=words("-c -q 5 {corpus}/text"),
    ),
    Program(
        "mujs",
        "the MuJS interpreter on calls, objects, arrays, strings, regular expressions and JSON",
        sources=(MUJS,),
        files=words("{mujs}/js*.c {mujs}/regexp.c {mujs}/utf.c {mujs}/main.c"),
        args=words("{workloads}/mix.js 12"),
        short_args=words("{workloads}/mix.js 1"),
    ),
)
