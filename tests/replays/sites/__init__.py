"""The apps that a plain run measures, each with its tasks."""

from typing import Any

from ..task import Site
from . import (
    django,
    dokuwiki,
    gitea,
    ihatemoney,
    mediawiki,
    mlflow,
    nextjs,
    nicegui,
    nodered,
    phpliteadmin,
    pocketbase,
    prefect,
    redmine,
    roundup,
    streamlit,
    syncthing,
    tiddlywiki,
    trac,
    tryton,
    wagtail,
    wordpress,
)

SITES: list[Site[Any]] = [
    django.SITE,
    roundup.SITE,
    gitea.SITE,
    wordpress.SITE,
    redmine.SITE,
    tryton.SITE,
    pocketbase.SITE,
    mlflow.SITE,
    prefect.SITE,
    nextjs.SITE,
    nicegui.SITE,
    streamlit.SITE,
    trac.SITE,
    tiddlywiki.SITE,
    dokuwiki.SITE,
    nodered.SITE,
    wagtail.SITE,
    mediawiki.SITE,
    syncthing.SITE,
    ihatemoney.SITE,
    phpliteadmin.SITE,
]
