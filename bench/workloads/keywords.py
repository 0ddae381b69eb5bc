"""Prints a re2c rule for each of 300 made-up keywords, the same on every run."""

from random import Random

SYLLABLES = "a al an ar be co de do el en er es for i if in is le ma ne o on or pre re se st ta the to un"

rng = Random(1)
keywords: dict[str, None] = {}
while len(keywords) < 300:
    keywords["".join(rng.choices(SYLLABLES.split(), k=rng.randrange(1, 5)))] = None
for number, keyword in enumerate(keywords):
    print(f"'{keyword}' {{ return KEYWORD + {number}; }}")
