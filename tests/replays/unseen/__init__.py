"""Apps for a blind first try, which the recorder was not tuned to. List their sites here."""

from typing import Any

from ..task import Site
from . import ihatemoney, phpliteadmin, syncthing

UNSEEN: list[Site[Any]] = [syncthing.SITE, ihatemoney.SITE, phpliteadmin.SITE]
