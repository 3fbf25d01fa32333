"""Plots, and the published figures."""

import subprocess
import sys
from collections import defaultdict

import pytest

from pynqkem import InvalidInput, plots, published, schemes
from pynqkem._core.figures import Figure

OURS, THEIRS = Figure(2475, "simulated", "open"), Figure(7925, "published")
ENCAPS = {"scheme": "Kyber768", "operation": "encaps"}


def legend(plot):
    return [text.get_text().strip() for text in plot.axes.get_legend().get_texts()]


def test_bars_carry_their_numbers_and_sources():
    plot = plots.bars("Cycles", ["a", "b"], {"_ours": [OURS, None], "theirs": [THEIRS, OURS]})
    assert plot.axes.get_xlabel() == "Cycles\n(simulated, open route; published)"
    assert legend(plot)[0] == "_ours (simulated, open route)"
    assert [bar.get_width() for bar in plot.axes.patches] == [2475, 7925, 2475]
    labels = [text.get_text() for text in plot.axes.texts]
    assert labels == ["2,475", "7,925 (published)", "2,475 (simulated, open route)"]


def test_every_kind_names_the_source_on_its_axis():
    page = plots.Plot(rows=3)
    stack, line, points = page.panels
    assert plots.stacked("Time", ["a"], {"x": [OURS], "y": [OURS]}, axes=stack) is page
    plots.lines("Time", "Batch", [1, 2], {"x": [OURS, OURS]}, log_x=True, axes=line)
    plots.scatter("Area", "Rate", {"a": (OURS, THEIRS)}, front=["a"], axes=points)
    assert stack.patches[1].get_x() == 2475
    for label in (stack.get_xlabel(), line.get_ylabel(), points.get_xlabel()):
        assert label.endswith("(simulated, open route)")
    assert points.get_ylabel().endswith("(published)")


def test_a_bare_number_cannot_be_plotted():
    with pytest.raises(InvalidInput, match="Figure"):
        plots.bars("Cycles", ["a"], {"x": [3]})


def test_each_kind_of_file_is_written_whatever_the_text(cli, saved, tmp_path):
    path = saved("$\\frac{$", ({"scheme": "$x^^$"}, {"a": 0, "b": -1e-9}))
    outputs = [tmp_path / name for name in ("a.PDF", "a.png", "a.svg")]
    done = cli("report", path, *(word for each in outputs for word in ("-o", each)))
    assert (done.exit_code, done.stdout) == (0, "")
    pdf, png, svg = (each.read_bytes() for each in outputs)
    assert pdf.startswith(b"%PDF")
    assert b"/Count 2" in pdf  # figures in different units, a page each
    assert png.startswith(b"\x89PNG")
    assert b"(simulated, open route)" in svg


def test_too_many_plots_are_refused(cli, saved, tmp_path):
    path = saved("a", (ENCAPS, {f"x{n}": n for n in range(13)}))
    done = cli("report", path, "-o", tmp_path / "a.png")
    assert done.exit_code == 2
    assert "13 plots" in done.stderr


def test_only_plots_need_matplotlib(saved, tmp_path):
    code = """
import sys
sys.modules["matplotlib"] = None
from pynqkem.cli import main
main(["report", sys.argv[1]], standalone_mode=False)
main(["report", sys.argv[1], "-o", sys.argv[2]])
"""
    arguments = [saved("a", (ENCAPS, {"x": 1})), tmp_path / "a.pdf"]
    done = subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)
    assert "| Kyber768 | encaps | 1 |" in done.stdout
    assert done.returncode == 3
    assert "pip install matplotlib" in done.stderr


def test_a_published_figure_has_its_citation():
    row = published.one(scheme="NewHope512-CPA", design="pipelined", operation="encaps")
    assert row.figures["cycles_per_op"] == Figure(2305, "published")
    assert row.figures["cycles_alone"] == Figure(23050, "published")
    assert "Virginia Tech" in published.works()[row.labels["work"]].citation
    with pytest.raises(InvalidInput, match="found 3"):
        published.one(work="xing-li-2021", scheme="Kyber768")


def test_published_rows_name_our_schemes_and_have_no_route():
    names = {scheme.name for scheme in schemes()}
    for row in published.select():
        assert row.labels.get("scheme") in {None, *names}
        source = "measured" if row.labels["work"] == "icicle" else "published"
        assert {(each.source, each.route) for each in row.figures.values()} == {(source, None)}


def test_the_papers_steps_add_up_to_their_totals():
    """A slip in copying a table would show here. Of the GPUs, An and Seo list only some steps."""
    sums = defaultdict(lambda: [0, 0])
    for row in published.select(work="kim-2020", n=None) + published.select(design="Core i7-9700K"):
        for name, figure in row.figures.items():
            key = name, *(row.labels[label] for label in ("scheme", "operation", "design"))
            sums[key]["step" in row.labels] += figure.value
    assert len(sums) == 34
    for (name, *_), (total, steps) in sums.items():
        assert steps == pytest.approx(100 if name == "percent" else total, rel=2e-4)
