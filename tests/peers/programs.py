"""Finding and running the real Weka and R."""

import os
import shutil
import subprocess
from importlib.resources import files
from pathlib import Path

import pytest

import treelaws as tl

WEKA = Path(os.environ.get("WEKA_JAR", "/usr/share/java/weka.jar"))
WEKA_DATA = Path(os.environ.get("WEKA_DATA", "/usr/share/doc/weka/examples"))

needs_weka = pytest.mark.skipif(
    not (WEKA.exists() and WEKA_DATA.exists() and shutil.which("java")),
    reason="needs Debian's weka package",
)
needs_r = pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with rpart")


def java(*words):
    command = ["java", "-XX:TieredStopAtLevel=1", "-Dfile.encoding=UTF-8", "-cp", WEKA, *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout


def weka(learner, arff, *flags):
    return java(f"weka.classifiers.trees.{learner}", "-t", arff, "-no-cv", *flags)


def run_r(script, folder):
    """Run the script, in which ``save(fit, data, name)`` exports a fit. Give each back, read."""
    exporter = files("treelaws.libraries.rpart") / "exporter.R"
    head = f"""library(rpart); source("{exporter}")
    save <- function(fit, data, name)
      write_treelaws(fit, data, paste0(name, ".json"), paste0(name, ".csv"))
    """
    (folder / "script.R").write_text(head + script)
    done = subprocess.run(["Rscript", "script.R"], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    trees = {path: tl.from_json(path.read_text()) for path in sorted(folder.glob("*.json"))}
    return {p.stem: (t, tl.read_table(p.with_suffix(".csv"), like=t)) for p, t in trees.items()}
