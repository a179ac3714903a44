"""Apps for a blind first try, which the recorder was not tuned to. List their sites here."""

from typing import Any

from ..task import Site
from . import piccolo, postorius, zabbix

UNSEEN: list[Site[Any]] = [piccolo.SITE, postorius.SITE, zabbix.SITE]
