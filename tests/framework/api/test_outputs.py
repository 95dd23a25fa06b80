import errno
from pathlib import Path

import pytest

import oddone
from oddone._files.outputs import Outputs
from samples import numbers, oddone_cli, refusal


@pytest.fixture
def files(folder):
    numbers().to_csv("in.csv", index=False)
    oddone.fit("in.csv", "nndd").save("m.oddone")
    Path("out.csv").write_text("earlier")
    return lambda: {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("fault", [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left")])
def test_an_interrupt_or_a_full_disk_leaves_the_earlier_output(files, monkeypatch, fault):
    def halfway(file, _):
        file.write("row,")
        raise fault

    before = files()
    monkeypatch.setattr("oddone._files.scores_file._csv_writer", halfway)
    oddone_cli("score", "m.oddone", "in.csv", "-o", "out.csv", "--report", "new/r.html", status=1)
    assert files() == before


@pytest.mark.parametrize(
    "command",
    [
        "score m.oddone in.csv -o in.csv",
        "score m.oddone in.csv -o link.csv",
        "score m.oddone in.csv --report m.oddone",
        "fit in.csv -o ./in.csv",
        "scan in.csv -o in.csv",
    ],
)
def test_no_output_overwrites_an_input(files, command):
    Path("link.csv").symlink_to("in.csv")
    before = files()
    assert "also an input" in refusal(*command.split())
    assert files() == before


def test_outputs_appear_together_at_the_end(folder):
    with Outputs() as outputs:
        outputs.draft("deep/a").write_text("1")
        outputs.draft("b").write_text("2")
        assert not Path("b").exists()
        with pytest.raises(oddone.InputError, match="both named"):
            outputs.draft("./b")
    assert sorted(path.name for path in folder.rglob("*")) == ["a", "b", "deep"]
