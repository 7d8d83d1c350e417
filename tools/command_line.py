"""Running `qgis_process`, or QGIS itself, with the plugin in a profile of its own."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from checkout import ROOT, keep_network_in_cache

LONGEST_RUN_S = 900
# Otherwise the desktop fetches its news, and a font.
OFFLINE_SETTINGS = r"""
[app]
news-feed\disabled=true
[core]
NewsFeed\httpsfeedqgisorg\disabled=true
[fonts]
downloadMissingFonts=false
"""


class CommandLine:
    """A profile in `folder` that has the plugin, and nothing else, enabled."""

    def __init__(self, folder: Path, plugin: Path = ROOT) -> None:
        self._folder = folder
        plugins = folder / "plugins"
        plugins.mkdir(parents=True)
        (plugins / "decaymap").symlink_to(plugin)
        keep_network_in_cache()
        self._environment = {
            **os.environ,
            "QGIS_PLUGINPATH": str(plugins),
            "QGIS_CUSTOM_CONFIG_PATH": str(folder),
            "XDG_CONFIG_HOME": str(folder),
        }
        self.call("plugins", "enable", "decaymap")

    def call(self, *arguments: str) -> str:
        """What `qgis_process` prints for these arguments. A failure raises RuntimeError."""
        return self._start([_find_program("qgis_process"), *arguments], {})

    def run_desktop(self, script: Path, needs_screen: bool, **variables: str) -> None:
        """Start QGIS itself with a script, which must end it. A crash raises RuntimeError."""
        options = ["--nologo", "--noversioncheck", "--code", str(script)]
        settings = self._folder / "offline.ini"
        settings.write_text(OFFLINE_SETTINGS)
        options += ["--globalsettingsfile", str(settings)]
        command = [_find_program("qgis"), *options]
        if needs_screen:
            self._start(["xvfb-run", "-a", *command], {"QT_QPA_PLATFORM": "xcb", **variables})
        else:  # QGIS insists on a display all the same
            self._start(command, {"QT_QPA_PLATFORM": "offscreen", "DISPLAY": "", **variables})

    def run(self, algorithm: str, **parameters: Any) -> dict[str, Any]:
        """Run one of the plugin's algorithms, and return its results."""
        assignments = []
        for name, value in parameters.items():
            items = value if isinstance(value, list) else [value]
            assignments += [f"{name}={item}" for item in items]
        printed = self.call("--json", "run", f"decaymap:{algorithm}", "--", *assignments)
        answer = printed[printed.index("{") :]  # libraries may have printed warnings first
        return json.loads(answer)["results"]

    def _start(self, command: list[str], variables: dict[str, str]) -> str:
        done = subprocess.run(
            command,
            env=self._environment | variables,
            capture_output=True,
            text=True,
            check=False,
            timeout=LONGEST_RUN_S,
        )
        if done.returncode:
            raise RuntimeError(
                f"{command[0]} failed ({done.returncode}):\n{done.stdout}\n{done.stderr}"
            )
        return done.stdout


def _find_program(name: str) -> str:
    """Debian 12's wrapper script passes an option that the program behind it rejects."""
    wrapper = shutil.which(name) or name
    program = f"{wrapper}.bin"
    return program if Path(program).exists() else wrapper
