"""Apps for a blind first try, which the recorder was not tuned to. List their sites here."""

from typing import Any

from ..task import Site
from . import fava, roundcube, shaarli

UNSEEN: list[Site[Any]] = [shaarli.SITE, roundcube.SITE, fava.SITE]
