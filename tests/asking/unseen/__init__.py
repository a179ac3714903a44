"""Apps that the gate was not designed against. Do not tune it to them."""

from ..app import App
from .nicegui import NiceGUI
from .prefect import Prefect

UNSEEN: list[type[App]] = [Prefect, NiceGUI]
