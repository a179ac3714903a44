"""Apps for a blind first try, which the recorder was not tuned to. List their sites here."""

from typing import Any

from ..task import Site
from . import postfixadmin, rt, unleash

UNSEEN: list[Site[Any]] = [unleash.SITE, rt.SITE, postfixadmin.SITE]
