"""The Wagtail CMS on SQLite: a React sidebar, a Draft.js editor, and drafts saved unasked."""

import re
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import run, server

MANAGE = ["venv/bin/python", "manage.py"]
# The first step of Wagtail's tutorial.
MODELS = """from wagtail.fields import RichTextField
from wagtail.models import Page

class HomePage(Page):
    body = RichTextField(blank=True)
    content_panels = Page.content_panels + ["body"]
"""
SETTINGS = """WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
WAGTAIL_ENABLE_WHATS_NEW_BANNER = False
"""
ADD = """import sys
from home.models import HomePage
home = HomePage.objects.get(depth=2)
for title in sys.stdin.read().splitlines():
    page = home.add_child(instance=HomePage(title=title, body="<p>Nothing yet.</p>"))
    page.save_revision().publish()
"""


class Wagtail(App):
    name = "wagtail"
    start = "/admin/"

    def install(self) -> None:
        packages.pip(self.folder, "wagtail==7.4.5", "django==5.2.20")
        run(["venv/bin/wagtail", "start", "office", "."], self.folder)
        (self.folder / "home" / "models.py").write_text(MODELS)
        (self.folder / "office" / "settings" / "local.py").write_text(SETTINGS)
        run([*MANAGE, "makemigrations"], self.folder)
        run([*MANAGE, "migrate"], self.folder)
        admin = ["createsuperuser", "--noinput", "--username=admin", "--email=admin@example.test"]
        run([*MANAGE, *admin], self.folder, {"DJANGO_SUPERUSER_PASSWORD": PASSWORD})
        self.add(f"Article {n:02}" for n in range(1, 11))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add(self, titles: Iterable[str]) -> None:
        run([*MANAGE, "shell", "--command", ADD], self.folder, stdin="\n".join(titles))

    def serve(self) -> AbstractContextManager[None]:
        command = [*MANAGE, "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        return server(command, self.folder, self.port)

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        data = sqlite.read(
            self._live(),
            pages="""SELECT id, title, live, body FROM wagtailcore_page
                JOIN home_homepage ON id = page_ptr_id""",
        )
        # The editor gives each paragraph a random key.
        for page in data["pages"].values():
            page["body"] = re.sub("<[^>]*>", "", page["body"])
        return data

    def _live(self) -> Path:
        return self.folder / "db.sqlite3"
