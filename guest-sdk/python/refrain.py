"""Helpers for writing Refrain macros in Python, on the bindings that componentize-py makes.

`wit_world.imports` has the whole WIT contract, for whatever is not here.
"""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any, NoReturn, TypedDict, Unpack

from componentize_py_types import Err
from wit_world.imports import errors, files, invocation, macros, secrets, steps, targets, values
from wit_world.imports import page as host


class StepError(Exception):
    """A failure that the macro may handle. A refusal or a broken rule never returns."""

    def __init__(self, handle: errors.Error) -> None:
        super().__init__(handle.message())
        self.code = handle.code()
        self.handle = handle


@dataclass(frozen=True)
class Secret:
    """It can be entered into a field, and never read."""

    name: str


class Options(TypedDict, total=False):
    """How a step is carried out. `timeout` is in milliseconds, and `pass_` names a pass."""

    timeout: int
    optional: bool
    gate: str
    pass_: str
    bind: Mapping[str, object]
    show: Locator
    dialog: str
    answer: str
    opens_tab: bool
    download: bool


def _to_host(plain: object) -> values.Value:
    if plain is None:
        return values.Value.from_nothing()
    if isinstance(plain, bool):
        return values.Value.from_boolean(plain)
    if isinstance(plain, int | float):
        return values.Value.from_number(float(plain))
    if isinstance(plain, str):
        return values.Value.from_text(plain)
    if isinstance(plain, Mapping):
        return values.Value.from_record([(str(key), _to_host(part)) for key, part in plain.items()])
    if isinstance(plain, list | tuple):
        return values.Value.from_list([_to_host(item) for item in plain])
    raise TypeError(f"a {type(plain).__name__} is no value")


def _from_host(value: values.Value | None) -> Any:
    if value is None:
        return None
    if (number := value.as_number()) is not None:
        return int(number) if number.is_integer() else number
    if (length := value.length()) is not None:
        return [_from_host(value.item(index)) for index in range(length)]
    if (keys := value.keys()) is not None:
        return {key: _from_host(value.field(key)) for key in keys}
    return text if (text := value.as_text()) is not None else value.as_boolean()


def _how(options: Options) -> steps.Options:
    # An option that is misspelt must not be ignored, as it may be `gate`.
    if unknown := options.keys() - Options.__annotations__.keys():
        raise TypeError(f"there is no option `{unknown.pop()}`")
    if options.get("dialog") not in (None, "accept", "dismiss"):
        raise TypeError('`dialog` must be "accept" or "dismiss"')
    how = steps.Options()
    if "timeout" in options:
        how.timeout(int(options["timeout"]))
    if "pass_" in options:
        how.pass_(str(options["pass_"]))
    if "gate" in options:
        how.gate(str(options["gate"]))
    for name, value in options.get("bind", {}).items():
        how.bind(name, _to_host(value))
    if "show" in options:
        how.show(options["show"].target())
    if options.get("dialog") == "dismiss":
        how.dismiss_dialog()
    elif options.get("dialog") == "accept" or "answer" in options:
        how.accept_dialog(options.get("answer"))
    flags = {"optional": how.optional, "opens_tab": how.opens_tab, "download": how.downloads}
    for flag, turn_on in flags.items():
        if options.get(flag):
            turn_on()
    return how


def _call(function: Callable[..., Any], *arguments: object) -> Any:
    try:
        result = function(*arguments)
    except Err as failure:
        raise StepError(failure.value) from None
    return _from_host(result) if isinstance(result, values.Value) else result


class Scope:
    """Texts match whole, and lookups reach into frames and shadow roots."""

    def _find(self, kind: str, text: str | None) -> Locator:
        return Locator(kind, text, self if isinstance(self, Locator) else None)

    def locator(self, selector: str) -> Locator:
        return self._find("xpath" if selector.lstrip("(").startswith("/") else "css", selector)

    def get_by_role(self, role: str, *, name: str | None = None) -> Locator:
        return self._find(role, name)

    def get_by_label(self, text: str) -> Locator:
        return self._find("label", text)

    def get_by_placeholder(self, text: str) -> Locator:
        return self._find("placeholder", text)

    def get_by_text(self, text: str) -> Locator:
        return self._find("text", text)

    def get_by_test_id(self, test_id: str) -> Locator:
        return self._find("testid", test_id)


@dataclass(frozen=True)
class Locator(Scope):
    kind: str
    text: str | None
    within: Locator | None
    index: int | None = None
    found: targets.Target | None = None

    def target(self) -> targets.Target:
        if self.found:
            return self.found
        target = targets.Target(self.kind, self.text)
        if self.within:
            target.within(self.within.target())
        if self.index is not None:
            target.nth(self.index + 1)
        return target

    def nth(self, index: int) -> Locator:
        """Counts from 0."""
        return replace(self, index=index)

    def _step(self, function: Callable[..., Any], options: Options, *arguments: object) -> Any:
        return _call(function, self.target(), *arguments, _how(options))

    def click(self, **options: Unpack[Options]) -> None:
        self._step(host.click, options)

    def dblclick(self, **options: Unpack[Options]) -> None:
        self._step(host.double_click, options)

    def right_click(self, **options: Unpack[Options]) -> None:
        self._step(host.right_click, options)

    def hover(self, **options: Unpack[Options]) -> None:
        self._step(host.hover, options)

    def focus(self, **options: Unpack[Options]) -> None:
        self._step(host.focus, options)

    def check(self, **options: Unpack[Options]) -> None:
        self._step(host.check, options)

    def uncheck(self, **options: Unpack[Options]) -> None:
        self._step(host.uncheck, options)

    def fill(self, text: str | Secret, **options: Unpack[Options]) -> None:
        if isinstance(text, Secret):
            self._step(host.fill_secret, options, secrets.Secret(text.name))
        else:
            self._step(host.fill, options, str(text))

    def press(self, key: str, **options: Unpack[Options]) -> None:
        self._step(host.press_on, options, key)

    def select_option(self, *choices: str, **options: Unpack[Options]) -> None:
        self._step(host.select, options, list(choices))

    def set_input_files(self, *paths: str, **options: Unpack[Options]) -> None:
        self._step(files.upload, options, list(paths))

    def wait_for(self, *, hidden: bool = False, **options: Unpack[Options]) -> None:
        self._step(host.expect_gone if hidden else host.expect, options)

    def is_visible(self, **options: Unpack[Options]) -> bool:
        return bool(self._step(host.is_visible, options))

    def count(self, **options: Unpack[Options]) -> int:
        return int(self._step(host.read_count, options))

    def all(self, **options: Unpack[Options]) -> list[Locator]:
        """Each finds its own element again, wherever that has moved in the list."""
        elements = self._step(host.find_all, options)
        found: list[Locator] = []
        while element := elements.item(len(found)):
            found.append(replace(self, found=element))
        return found

    def inner_text(self, **options: Unpack[Options]) -> str:
        return str(self._step(host.read_text, options))

    def inner_html(self, **options: Unpack[Options]) -> str:
        return str(self._step(host.read_html, options))

    def input_value(self, **options: Unpack[Options]) -> str:
        return str(self._step(host.read_value, options))

    def markdown(self, **options: Unpack[Options]) -> str:
        return str(self._step(host.read_markdown, options))

    def get_attribute(self, name: str, **options: Unpack[Options]) -> str | None:
        value: str | None = self._step(host.read_attribute, options, name)
        return value

    def table(self, **options: Unpack[Options]) -> list[dict[str, str]]:
        return list(self._step(host.read_table, options))


class Page(Scope):
    def goto(self, url: str, **options: Unpack[Options]) -> None:
        _call(host.goto, url, _how(options))

    def reload(self, **options: Unpack[Options]) -> None:
        _call(host.reload, _how(options))

    def wait_for_url(self, pattern: str, **options: Unpack[Options]) -> None:
        _call(host.expect_url, pattern, _how(options))

    @property
    def url(self) -> str:
        return str(_call(host.read_url, _how({})))

    def title(self) -> str:
        return str(_call(host.read_title, _how({})))

    def read_response(self, pattern: str, **options: Unpack[Options]) -> Any:
        """The JSON of the latest unread answer that fits one of the manifest's `responses`."""
        return _call(host.read_response, pattern, _how(options))

    def fetch(
        self, url: str, method: str = "GET", data: object = None, **options: Unpack[Options]
    ) -> Any:
        """An HTTP call with the page's cookies. `data` has `headers`, `json`, `form` or `body`."""
        return _call(host.fetch, method, url, _to_host(data), _how(options))


page = Page()


def log(message: object) -> None:
    invocation.log(str(message))


def set_up_done() -> None:
    """Says that the steps so far only signed in, so that the rows of a batch share that login."""
    invocation.set_up_done()


def skip(reason: str) -> NoReturn:
    """Ends the macro well, as having nothing to do."""
    invocation.skip(reason)
    raise AssertionError("the host ends the macro")


def call(name: str, /, **params: object) -> dict[str, Any]:
    """Runs a macro that the manifest lists, and gives its outputs."""
    return dict(_call(macros.call_macro, name, _to_host(params)))


def macro(main: Callable[..., Mapping[str, object] | None]) -> type:
    """Makes the export, which must be named `WitWorld`.

    The arguments of `main` are the manifest's parameters, and it returns its outputs by name.
    """
    names = list(inspect.signature(main).parameters)

    class Export:
        def run(self) -> None:
            try:
                outputs = main(**{name: _from_host(invocation.param(name)) for name in names})
                for name, value in (outputs or {}).items():
                    invocation.output(name, _to_host(value))
            except Exception as raised:
                raise Err(_located(raised)) from raised

    return Export


def _located(raised: Exception) -> errors.Error:
    error = raised.handle if isinstance(raised, StepError) else errors.Error(repr(raised))
    frames = traceback.walk_tb(raised.__traceback__)
    places = [(PurePath(frame.f_code.co_filename).name, line) for frame, line in frames]
    if own := [f"{file}:{line}" for file, line in places if file != "refrain.py"]:
        error.locate(own[-1])
    return error
