"""Compares answers with the labels. docs/corpus.md defines each figure."""

import json
import math
import re
from collections import defaultdict
from dataclasses import dataclass, field

from .client import Json
from .packing import read
from .paths import LABELS
from .replay import Answer, Answers, Waited
from .spans import Span, spans_of

# The labels' times come from sheets that show motion this often.
SLACK_MS = 130
# A wait that goes on for this long after the result has failed to see it settle.
PATIENCE_MS = 1000
MARGIN = 16


@dataclass
class Score:
    values: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    failures: list[str] = field(default_factory=list)

    def count(self, figure: str, is_right: bool, what: str) -> None:
        self.values[figure].append(is_right)
        if not is_right:
            self.failures.append(f"{figure}: {what}")

    def add(self, other: "Score") -> None:
        for figure, values in other.values.items():
            self.values[figure] += values
        self.failures += other.failures


def overlap(one: list[int], other: list[int], margin: int = 0) -> int:
    def along(axis: int) -> int:
        end = min(one[axis] + one[axis + 2] + margin, other[axis] + other[axis + 2])
        return max(0, end - max(one[axis] - margin, other[axis]))

    return along(0) * along(1)


def area(box: list[int]) -> int:
    return max(1, box[2] * box[3])


def shows(span: Span, state: Json, thing: Json) -> float:
    """How well the state's frame and region show the thing, from 0 to 1."""
    frame = next((frame for frame in span.frames if f"f{frame.id}" == state["frame"]), None)
    if not frame or frame.end <= thing["from_ms"] - SLACK_MS / 2 or frame.start >= thing["to_ms"] + SLACK_MS / 2:
        return 0
    boxes: list[list[int]] = thing["boxes"]
    region, start, end = state["region"], state["start_ms"], state["start_ms"] + state["duration_ms"]
    place = max(overlap(region, box, MARGIN) / min(area(box), 4 * area(region)) for box in boxes)
    shared = min(end, thing["to_ms"]) - max(start, thing["from_ms"]) + SLACK_MS
    time: float = shared / (max(end, thing["to_ms"]) - min(start, thing["from_ms"]) + SLACK_MS)
    fit = max(overlap(region, box) / (area(region) + area(box) - overlap(region, box)) for box in boxes)
    return max(0.01, (time + fit) / 2) if place >= 0.5 else 0


def pairs(span: Span, states: list[Json], things: list[Json]) -> dict[int, int]:
    """Gives as many things as can be a state of their own: the state's index for each thing's."""
    owners: dict[int, int] = {}

    def assign(thing: int, tried: set[int]) -> bool:
        for state in sorted(range(len(states)), key=lambda state: -shows(span, states[state], things[thing])):
            if state not in tried and shows(span, states[state], things[thing]):
                tried.add(state)
                if state not in owners or assign(owners[state], tried):
                    owners[state] = thing
                    return True
        return False

    for thing in sorted(range(len(things)), key=lambda thing: things[thing].get("is_minor", False)):
        assign(thing, set())
    return {thing: state for state, thing in owners.items()}


def score_states(score: Score, where: str, span: Span, label: Json, answer: Answer, suffix: str) -> None:
    scale, things = answer.data["source_size"][0] / answer.data["size"][0], label["things"]
    passing = (state for state in answer.data["states"] if not state["current"])
    states = [{**state, "region": [round(edge * scale) for edge in state["region"]]} for state in passing]
    own = pairs(span, states, things)

    def is_pictured(state: Json) -> bool:
        line = next(line for line in answer.text.splitlines() if line.startswith(f"{state['frame']} "))
        return state["image"] is not None or bool(re.search(r"  all (white|black|#)|\(same as above\)", line))

    for index, thing in enumerate(things):
        if not thing.get("is_minor"):
            # Things that come and go together, such as a label and its spinner, may share a state.
            is_together = (state for state in states if shows(span, state, thing) and keeps_time(state, thing))
            state = states[own[index]] if index in own else next(is_together, None)
            score.count("things" + suffix, bool(state and is_pictured(state)), f"{where} {thing}")
    for index, state in enumerate(states):
        score.count("states" + suffix, index in own.values(), f"{where} {state}")


def keeps_time(state: Json, thing: Json) -> bool:
    apart = abs(state["start_ms"] - thing["from_ms"]), abs(state["start_ms"] + state["duration_ms"] - thing["to_ms"])
    return bool(max(apart) <= 3 * SLACK_MS)


def score_wait(score: Score, where: str, label: Json, waited: Waited) -> None:
    result_ms, what = label["result_ms"], f"{where} {waited}, labelled {label['changed']} at {label['result_ms']}"
    is_early = result_ms is not None and waited.settled and waited.at_ms < result_ms
    is_restless = result_ms is not None and not waited.settled and waited.at_ms > result_ms + PATIENCE_MS
    if label["changed"] is not None:
        is_change_right = waited.changed == label["changed"]
        score.count("changed and settled", is_change_right and not is_early and not is_restless, what)
    if result_ms is not None:
        score.count("results told", not is_early or waited.has_late_result, what)


def score_findings(score: Score, where: str, label: Json, answer: Answer, suffix: str) -> None:
    """Frames show no request, so the labels can neither bear an `error` out nor dispute it."""
    if "findings" in answer.data:
        disputed = [one for one in answer.data["findings"] if one["kind"] not in [*label["glitches"], "error"]]
        score.count("undisputed" + suffix, not disputed, f"{where} {disputed}")


def image_tokens(size: tuple[int, int]) -> int:
    return math.ceil(size[0] / 28) * math.ceil(size[1] / 28)


def cost(answer: Answer) -> float:
    """In screenshots of the same target. Timelines are dense with numbers, so a token is three characters."""
    return (sum(map(image_tokens, answer.sizes)) + len(answer.text) / 3) / image_tokens(answer.data["size"])


def letters(text: str) -> str:
    return re.sub(r"\W", "", text.casefold())


def score(name: str, all_answers: list[Answers]) -> Score:
    labels, result = json.loads((LABELS / f"{name}.json").read_text()), Score()
    for span, answers in zip(spans_of(read(name)), all_answers, strict=True):
        label, where = labels[span.id], f"{name} {span.id} ({span.mark['label']})"
        score_states(result, where, span, label, answers.whole, "")
        score_states(result, where, span, label, answers.without_text, " without text")
        score_wait(result, where, label, answers.waited)
        score_findings(result, where, label, answers.whole, "")
        score_findings(result, where, label, answers.without_text, " without text")
        if label["result"]:
            # The summary names the action, which often has the same words.
            quoted = letters(re.sub(r"(?m)^Since m.*", "", answers.whole.text))
            is_quoted = any(letters(words) in quoted for words in label["result"])
            result.count("results quoted", is_quoted, f"{where} {label['result']}")
        result.values["cost"].append(cost(answers.whole))
        if answers.changes_only:
            result.values["cost of changes"].append(cost(answers.changes_only))
    return result
