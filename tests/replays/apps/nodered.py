"""The Node-RED editor: a single page with an SVG canvas, which saves nothing until Deploy."""

import hashlib
import json
from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Any
from urllib.request import Request, urlopen

from asking import packages
from asking.app import App
from asking.data import Data, table
from asking.processes import server

Node = dict[str, Any]
# The palette's manager would fetch a catalogue from the internet.
SETTINGS = """module.exports = {
  uiHost: "127.0.0.1",
  flowFile: "flows.json",
  credentialSecret: false,
  telemetry: { enabled: false, updateNotification: false },
  externalModules: { palette: { allowInstall: false } },
  editorTheme: { tours: false },
};
"""
INJECT: Node = {
    "type": "inject",
    "props": [{"p": "payload"}, {"p": "topic", "vt": "str"}],
    "payloadType": "date",
    "payload": "",
    "topic": "",
    "repeat": "",
    "crontab": "",
    "once": False,
    "onceDelay": 0.1,
    "wires": [[]],
}


class NodeRed(App):
    name = "nodered"

    def install(self) -> None:
        packages.npm(self.folder, "node-red@4.1.18")
        (self.folder / "live").mkdir()
        (self.folder / "live" / "settings.js").write_text(SETTINGS)

    def add(self, flows: Iterable[str], sensors: Iterable[str]) -> None:
        """Each flow gets one of the sensors."""
        self._deploy(self._nodes() + _flows(flows, sensors))

    def serve(self) -> AbstractContextManager[None]:
        program = ["node", "node_modules/node-red/red.js"]
        options = ["--userDir", str(self.folder / "live"), "--port", str(self.port)]
        return server([*program, *options], self.folder, self.port)

    def reset(self) -> None:
        numbers = range(1, 9)
        self._deploy(_flows((f"Line {n:02}" for n in numbers), (f"Sensor {n:02}" for n in numbers)))

    def read(self) -> Data:
        nodes = self._nodes()
        labels = {n["id"]: n["label"] for n in nodes if n["type"] == "tab"}
        return {
            "flows": table(
                {"id": n["id"], "name": n["label"], "disabled": n["disabled"]}
                for n in nodes
                if n["type"] == "tab"
            ),
            "nodes": table(
                {key: n.get(key) for key in ("id", "type", "name", "topic")}
                | {"flow": labels.get(n.get("z"))}
                for n in nodes
                if n["type"] != "tab"
            ),
        }

    def _nodes(self) -> list[Node]:
        with urlopen(f"{self.origin}/flows") as response:
            return list(json.load(response))

    def _deploy(self, nodes: list[Node]) -> None:
        headers = {"Content-Type": "application/json"}
        urlopen(Request(f"{self.origin}/flows", json.dumps(nodes).encode(), headers)).close()


def _flows(flows: Iterable[str], sensors: Iterable[str]) -> list[Node]:
    nodes: list[Node] = []
    for flow, sensor in zip(flows, sensors, strict=True):
        tab = _id(flow)
        nodes.append({"id": tab, "type": "tab", "label": flow, "disabled": False, "info": ""})
        nodes.append(INJECT | {"id": _id(sensor), "z": tab, "name": sensor, "x": 160, "y": 80})
    return nodes


def _id(name: str) -> str:
    """Looks like the editor's own, and is the same after each reset."""
    return hashlib.sha256(name.encode()).hexdigest()[:16]
