"""Postorius on Django, before Mailman's REST server: Bootstrap tabs, and pages that confirm."""

import base64
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import Request, urlopen

from asking import packages, sqlite
from asking.app import PASSWORD, App
from asking.data import Data
from asking.processes import free_port, run, server

DOMAIN = "example.test"
# Only the REST server runs, so mail stays in its queue.
CORE = """[mailman]
layout: here
[database]
url: sqlite:///{folder}/live.db
[mta]
incoming: mailman.mta.null.NullMTA
[webservice]
hostname: 127.0.0.1
port: {port}
admin_user: rest
admin_pass: rest
"""
SETTINGS = """import os

SECRET_KEY = "only-for-this-benchmark"
DEBUG = True
SITE_ID = 1
ROOT_URLCONF = "urls"
STATIC_URL = "/static/"
LOGIN_URL = "account_login"
LOGIN_REDIRECT_URL = "list_index"
LOGOUT_URL = "account_logout"
ACCOUNT_EMAIL_VERIFICATION = "none"
HYPERKITTY_ENABLE_GRAVATAR = False
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "web.db"}}
MAILMAN_REST_API_URL = os.environ.get("CORE_URL", "")
MAILMAN_REST_API_USER = MAILMAN_REST_API_PASS = "rest"
POSTORIUS_TEMPLATE_BASE_URL = "http://127.0.0.1"
INSTALLED_APPS = [
    *(
        f"django.contrib.{name}"
        for name in "auth contenttypes sessions sites messages staticfiles humanize".split()
    ),
    *"postorius django_mailman3 allauth allauth.account allauth.socialaccount".split(),
]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "postorius.middleware.PostoriusMiddleware",
]
PROCESSORS = [
    "django.template.context_processors.request",
    "django.contrib.auth.context_processors.auth",
    "django.contrib.messages.context_processors.messages",
    "django_mailman3.context_processors.common",
    "postorius.context_processors.postorius",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {"context_processors": PROCESSORS},
    }
]
"""
URLS = """from django.urls import include, path

urlpatterns = [
    path("postorius/", include("postorius.urls")),
    path("", include("django_mailman3.urls")),
    path("accounts/", include("allauth.urls")),
]
"""
DJANGO = ["venv/bin/python", "-m", "django"]


class Postorius(App):
    name = "postorius"
    start = "/accounts/login/"
    _core_url: str

    def install(self) -> None:
        packages.pip(self.folder, "postorius==1.3.13", "mailman==3.3.10", "sqlalchemy<2.1")
        (self.folder / "settings.py").write_text(SETTINGS)
        (self.folder / "urls.py").write_text(URLS)
        with self._core() as environment:
            run([*DJANGO, "migrate"], self.folder, environment)
            admin = ["createsuperuser", "--noinput", "--username=admin", f"--email=admin@{DOMAIN}"]
            run(
                [*DJANGO, *admin],
                self.folder,
                environment | {"DJANGO_SUPERUSER_PASSWORD": PASSWORD},
            )
            self._post("domains", mail_host=DOMAIN)
            self.add_lists(f"team-{n:02}" for n in range(3, 9))
            self.add_members("team-07", (f"reader-{n:02}" for n in range(3, 9)))
        sqlite.copy(self._live(), self.folder / "seed.db")

    def add_lists(self, names: Iterable[str]) -> None:
        for name in names:
            self._post("lists", fqdn_listname=f"{name}@{DOMAIN}")

    def add_members(self, mailing_list: str, names: Iterable[str]) -> None:
        settled = dict.fromkeys(("pre_verified", "pre_confirmed", "pre_approved"), "true")
        list_id = f"{mailing_list}.{DOMAIN}"
        for name in names:
            self._post("members", list_id=list_id, subscriber=f"{name}@{DOMAIN}", **settled)

    @contextmanager
    def serve(self) -> Iterator[None]:
        command = [*DJANGO, "runserver", "--noreload", f"127.0.0.1:{self.port}"]
        with self._core() as environment, server(command, self.folder, self.port, environment):
            yield

    def reset(self) -> None:
        sqlite.copy(self.folder / "seed.db", self._live())

    def read(self) -> Data:
        return sqlite.read(
            self._live(),
            lists="""SELECT list_name AS name, description, subject_prefix, advertised
                FROM mailinglist""",
            members="""SELECT m.id, l.list_name AS list, a.email, m.role, m.moderation_action
                FROM member m JOIN address a ON a.id = m.address_id
                JOIN mailinglist l ON l.list_id = m.list_id""",
        )

    @contextmanager
    def _core(self) -> Iterator[dict[str, str]]:
        """Gives the environment in which Django finds it."""
        port = free_port()
        self._core_url = f"http://127.0.0.1:{port}"
        settings = self.folder / "mailman.cfg"
        settings.write_text(CORE.format(folder=self.folder, port=port))
        command = ["venv/bin/runner", f"--config={settings}", "--runner=rest"]
        with server(command, self.folder, port):
            yield {"DJANGO_SETTINGS_MODULE": "settings", "CORE_URL": self._core_url}

    def _post(self, path: str, **fields: str) -> None:
        headers = {"Authorization": f"Basic {base64.b64encode(b'rest:rest').decode()}"}
        urlopen(
            Request(f"{self._core_url}/3.1/{path}", urlencode(fields).encode(), headers)
        ).close()

    def _live(self) -> Path:
        return self.folder / "live.db"
