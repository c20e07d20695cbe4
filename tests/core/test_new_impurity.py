import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path

import treelaws as tl

GUIDE = Path(__file__).parents[2] / "docs" / "guide" / "impurity.rst"


def test_a_new_impurity_takes_one_definition_and_one_line(tmp_path):
    blocks = re.findall(r"code-block:: python\n\n((?:   .*\n)+)", GUIDE.read_text("utf-8"))
    definition, line = map(textwrap.dedent, blocks)
    package = shutil.copytree(Path(tl.__file__).parent, tmp_path / "treelaws")
    source = (path := package / "core" / "impurity.py").read_text("utf-8")
    source = source.replace("@frozen", f"{definition}\n@frozen").replace(
        '"gini":', f'{line}"gini":'
    )
    path.write_text(source, "utf-8")

    def run(words):
        command, env = (
            [sys.executable, "-m", "treelaws", *words.split()],
            os.environ | {"PYTHONPATH": "."},
        )
        return subprocess.run(
            command, cwd=tmp_path, env=env, capture_output=True, encoding="utf-8"
        ).stdout

    assert "cubic 0.688776 = 135/196" in run("explain example:jeeves --criterion cubic --exact")
    run("grow example:jeeves --criterion cubic -o tree.json")
    assert run("check tree.json example:jeeves").startswith("conforms")
