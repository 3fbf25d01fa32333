"""The code in docs/tutorial.md applies to today's sources, and does what the page says."""

import dataclasses
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from hlsflow import tools
from pynqkem import overlays
from pynqkem.cosim import subjects

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")


def block(language):
    return re.search(rf"^```{language}\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL)[1]


@pytest.fixture
def changed(tmp_path):
    """A copy of hls/ with the tutorial's patch."""
    shutil.copytree(overlays.HLS, tmp_path / "hls")
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["git", "apply"], input=block("diff").encode(), cwd=tmp_path, check=True)
    return tmp_path / "hls"


def cosim(cli, monkeypatch, hls, kernel):
    target = subjects.KERNELS[kernel]
    design = dataclasses.replace(target.design, source=hls / "tops/ntt.cpp", include_dirs=(hls,))
    monkeypatch.setitem(subjects.KERNELS, kernel, dataclasses.replace(target, design=design))
    return cli("cosim", kernel, "--backend", "csim")


def test_the_reduction_is_right_for_every_input(changed, tmp_path):
    (tmp_path / "check.cpp").write_text(block("cpp"))
    flags = ["-std=c++14", "-O2", f"-I{changed}", f"-I{ROOT / 'hw/hlsflow/include'}"]
    subprocess.run(
        [*tools.compiler(), *flags, "check.cpp", "-o", "check"], cwd=tmp_path, check=True
    )
    done = subprocess.run([tmp_path / "check"], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == block("console").splitlines()[1:]


@pytest.mark.parametrize(
    "kernel", ["ntt-newhope512", pytest.param("ntt-mlkem", marks=pytest.mark.full)]
)
def test_the_ntt_is_right_with_it(changed, cli, monkeypatch, kernel):
    assert (changed / "kernels/ntt_stage.hpp").read_text().count("Field::montgomery(") == 2
    result = cosim(cli, monkeypatch, changed, kernel)
    assert result.exit_code == 0, result.output


@pytest.mark.full
def test_cosim_finds_the_mistake_that_the_page_invites(changed, cli, monkeypatch):
    file = changed / "kernels/ntt_stage.hpp"
    file.write_text(file.read_text().replace("twiddle * Field::kRadix % Q", "twiddle"))
    result = cosim(cli, monkeypatch, changed, "ntt-newhope512")
    assert result.exit_code == 1
