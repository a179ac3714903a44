"""Syncthing: an AngularJS page that polls for events, and saves its whole configuration at once."""

import hashlib
import json
import shutil
import time
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any
from urllib.request import Request, urlopen

from asking import packages
from asking.app import PASSWORD, App
from asking.data import Data, table
from asking.processes import run, server

Folder = dict[str, Any]
# It saves once more five seconds after a change, upon which an open page folds its panels.
SAVE_SECONDS = 5.5
# It has no peers, and neither looks for any nor reports to anyone.
SETTINGS = """<configuration version="36">
<gui enabled="true" tls="false"><apikey>{key}</apikey></gui>
<options>
  <listenAddress>tcp://127.0.0.1:0</listenAddress>
  <globalAnnounceEnabled>false</globalAnnounceEnabled>
  <localAnnounceEnabled>false</localAnnounceEnabled>
  <relaysEnabled>false</relaysEnabled>
  <natEnabled>false</natEnabled>
  <stunKeepaliveStartS>0</stunKeepaliveStartS>
  <urAccepted>-1</urAccepted>
  <crashReportingEnabled>false</crashReportingEnabled>
  <autoUpgradeIntervalH>0</autoUpgradeIntervalH>
  <setLowPriority>false</setLowPriority>
</options>
<defaults><folder path="{files}"></folder></defaults>
</configuration>
"""


class Syncthing(App):
    name = "syncthing"

    def install(self) -> None:
        packages.debian("syncthing")
        run(["syncthing", "generate", "--home=live", "--skip-port-probing"], self.folder)
        settings = SETTINGS.format(key=PASSWORD, files=self.folder / "files")
        (self.folder / "live" / "config.xml").write_text(settings)

    def add(self, labels: Iterable[str]) -> None:
        self._put(self._folders() + [self._new(label) for label in labels])
        time.sleep(SAVE_SECONDS)

    def serve(self) -> AbstractContextManager[None]:
        options = ["--no-browser", "--no-upgrade", "--no-restart", f"--gui-address={self.origin}"]
        command = ["syncthing", "serve", "--home=live", *options]
        return server(command, self.folder, self.port, {"HOME": str(self.folder)})

    def reset(self) -> None:
        self._put([])
        shutil.rmtree(self.folder / "files", ignore_errors=True)
        self.add(f"Project {n:02}" for n in range(1, 9))

    def read(self) -> Data:
        keys = ("id", "label", "paused", "type", "rescanIntervalS")
        return {"folders": table({key: f[key] for key in keys} for f in self._folders())}

    def _new(self, label: str) -> Folder:
        """Its id looks like the page's own, and is the same after each reset."""
        digits = hashlib.sha256(label.encode()).hexdigest()
        path = str(self.folder / "files" / label)
        return {"id": f"{digits[:5]}-{digits[5:10]}", "label": label, "path": path}

    def _folders(self) -> list[Folder]:
        with urlopen(self._request("GET")) as response:
            return list(json.load(response))

    def _put(self, folders: list[Folder]) -> None:
        """This only adds and replaces, so the others are deleted first."""
        for gone in {f["id"] for f in self._folders()} - {f["id"] for f in folders}:
            urlopen(self._request("DELETE", f"/{gone}")).close()
        urlopen(self._request("PUT", body=json.dumps(folders).encode())).close()

    def _request(self, method: str, path: str = "", body: bytes | None = None) -> Request:
        url = f"{self.origin}/rest/config/folders{path}"
        return Request(url, body, {"X-API-Key": PASSWORD}, method=method)
