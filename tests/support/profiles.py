"""A new QGIS profile outside the checkout, and qgis_process within it."""

import os
import subprocess
from pathlib import Path

from tools.headless import command_line, sample_parameters


class Profile:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.plugins = self.folder / "profiles/default/python/plugins"
        self.plugins.mkdir(parents=True)
        self.environment = {**os.environ, "QGIS_CUSTOM_CONFIG_PATH": str(self.folder)}
        self.environment.pop("QGIS_PLUGINPATH", None)

    def call(self, *command):
        """The command's output; it must succeed."""
        done = subprocess.run(
            list(map(str, command)),
            env=self.environment,
            cwd=self.folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        assert done.returncode == 0, done.stdout[-4000:]
        return done.stdout

    def enable(self):
        self.call("qgis_process", "plugins", "enable", "cca_incidence")

    def run(self, algorithm, **parameters):
        return self.call(*command_line(f"cca:{algorithm}", parameters))

    def run_sample_study(self, **options):
        """The log; the outputs are in `folder`."""
        self.run("sampledata", FOLDER=self.folder / "sample")
        files = {
            "predictions": "predictions.gpkg",
            "report": "report.html",
            "model_file": "m.ccamodel",
        }
        outputs = {name: self.folder / file for name, file in files.items()}
        return self.run("study", **sample_parameters(self.folder / "sample"), **outputs, **options)
