"""Prints the figures, and holds them against the floor."""

import json
from concurrent.futures import ThreadPoolExecutor

from .flows import FLOWS
from .paths import SOURCE
from .replay import Build
from .score import Score, score

SHARES = {
    "things": "labelled things that are listed and pictured",
    "states": "listed states that are real and distinct",
    "things without text": "things listed and pictured, without the text history",
    "states without text": "states real and distinct, without the text history",
    "changed and settled": "actions with `changed` and `settled` right",
    "results told": "results that are in the answer, or in a late result",
    "results quoted": "results whose text is quoted",
    "undisputed": "actions with no finding that their label lacks",
    "undisputed without text": "the same, without the text history",
}
COSTS = {"cost": "screenshots' tokens for an action", "cost of changes": "the same with `screen: changes`"}


def scores(names: list[str], build: Build) -> dict[str, Score]:
    groups = {"set aside": Score(), "tuned on": Score()}
    with ThreadPoolExecutor(2) as pool:
        for name, own in zip(names, pool.map(lambda name: score(name, build.answers(name)), names), strict=True):
            groups["set aside" if FLOWS[name].is_set_aside else "tuned on"].add(own)
    return groups


def cell(figure: str, values: list[float]) -> str:
    if not values:
        return "-"
    mean = sum(values) / len(values)
    return (
        f"{mean:.2f}, at most {max(values):.2f}" if figure in COSTS else f"{mean:.0%} ({sum(values)} of {len(values)})"
    )


def below_the_floor(groups: dict[str, Score]) -> list[str]:
    floor, found = json.loads((SOURCE / "floor.json").read_text()), []
    for group, limits in floor.items():
        for figure, limit in limits.items():
            values = groups[group].values[figure]
            mean = sum(values) / len(values)
            if mean > limit if figure in COSTS else mean < limit:
                found.append(f"{group}, {figure}: {mean:.3f}, and floor.json has {limit}")
    return found


def run(names: list[str], build: Build, older: Build | None, lists_failures: bool) -> int:
    groups = scores(names, build)
    before = scores(names, older) if older else {}
    columns = {**groups, **{f"{group}, older method": own for group, own in before.items()}}
    columns = {heading: own for heading, own in sorted(columns.items()) if own.values}
    print("| figure | " + " | ".join(columns) + " |\n|---" + "|---" * len(columns) + "|")
    for figure, words in {**SHARES, **COSTS}.items():
        print(f"| {words} | " + " | ".join(cell(figure, own.values[figure]) for own in columns.values()) + " |")
    if lists_failures:
        print("\n".join(sorted(groups["tuned on"].failures)))
    faults = below_the_floor(groups) if len(names) == len(FLOWS) else []
    print("\n".join(faults))
    return len(faults) > 0
