"""The README's examples, run as they are printed."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.real_model

ROOT = Path(__file__).parents[1]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.S)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md", "docs/pipeline.md"])
def test_python_examples(page, real, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    monkeypatch.setattr("nutgraf.summarizer._default_summarizer", lambda: real)
    monkeypatch.setattr("nutgraf.Summarizer.load", lambda *model, **options: real)
    (code,) = blocks(page, "python")
    exec(code, {})
    assert "wall" in capsys.readouterr().out


def test_the_training_example(tmp_path):
    for folder in ("examples", "configs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    launchers = {"python": [sys.executable], "nutgraf": [sys.executable, "-m", "nutgraf"]}
    for line in blocks("README.md", "sh")[1].splitlines()[1:]:
        program, *arguments = line.split()
        command = [*launchers[program], *arguments]
        out = subprocess.run(
            command, cwd=tmp_path, check=True, stdout=subprocess.PIPE, text=True
        ).stdout
    baseline, trained = map(float, re.findall(r"([\d.]+) \(", re.search("rouge1.*", out)[0]))
    assert trained > max(90, baseline)
