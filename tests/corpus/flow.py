"""A scripted use of one program."""

from dataclasses import dataclass, field

from .client import Json


@dataclass
class Step:
    tool: str
    arguments: Json
    pause: float
    """Seconds until the next step, which are this step's span."""


@dataclass
class Flow:
    name: str
    start: Json
    """For start_buffer. `{site}`, `{port}` and `{apps}` are filled in."""
    steps: list[Step]
    prepare: str = ""
    """A shell script, run in the program's empty folder."""
    lead: float = 1.5
    """Seconds before the first step."""
    is_loaded: bool = False
    """It is recorded while other processes keep every core busy."""
    is_set_aside: bool = False
    """Its failures are never looked at, so that its score says how the method does on a new program."""
    variables: dict[str, str] = field(default_factory=dict)


def click(element: str, pause: float = 2, **more: int | str) -> Step:
    return Step("native_click", {"element": element, **more}, pause)


def click_at(x: int, y: int, pause: float = 2, **more: int | str) -> Step:
    return Step("native_click", {"x": x, "y": y, **more}, pause)


def act(action: str, text: str | None = None, pause: float = 2, **more: int | str) -> Step:
    return Step("act", {"action": action, **({"text": text} if text else {}), **more}, pause)


def fill(element: str, text: str) -> Step:
    return act("fill", text, 1, element=element)


def press(keys: str, pause: float = 2) -> Step:
    return act("press", keys, pause)


def watch(seconds: float = 20) -> Step:
    """A span in which things come by themselves."""
    return Step("mark_action", {"label": "watch"}, seconds)
