"""Nothing of the user's is overwritten, and nothing stale is left."""

import json
import math

import numpy as np
import pytest

from ergmkit import InputError
from ergmkit.results.document import floats, plain
from ergmkit.results.files import MANIFEST, OutputFolder, file_stems, write_atomically


def write(path, files):
    folder = OutputFolder(path, reserved=["results.json"])
    folder.write(files)
    folder.remove_stale()
    return folder


def contents(path):
    files = [file for file in path.rglob("*") if file.is_file() and file.name != MANIFEST]
    return {file.relative_to(path).as_posix(): file.read_bytes() for file in files}


def test_a_second_run_replaces_and_removes_only_its_own_files(tmp_path):
    (tmp_path / "notes.txt").write_bytes(b"mine")
    write(tmp_path, {"results.json": b"1", "tables/old.csv": b"1", "tables/edited.csv": b"1"})
    (tmp_path / "tables/edited.csv").write_bytes(b"mine")
    write(tmp_path, {"results.json": b"2"})
    assert contents(tmp_path) == {"notes.txt": b"mine", "results.json": b"2", "tables/edited.csv": b"mine"}


def test_a_folder_goes_with_the_last_of_its_files(tmp_path):
    write(tmp_path, {"simulate/a.csv": b"1", "simulate/b.csv": b"1"})
    write(tmp_path, {})
    assert [file.name for file in tmp_path.iterdir()] == [MANIFEST]


def test_an_edited_file_is_kept_and_the_new_one_goes_beside_it(tmp_path):
    write(tmp_path, {"a.tex": b"1"})
    (tmp_path / "a.tex").write_bytes(b"mine")
    for content in (b"2", b"3"):
        assert "a.new.tex" in write(tmp_path, {"a.tex": content}).notices[0]
        assert contents(tmp_path) == {"a.tex": b"mine", "a.new.tex": content}


def test_a_foreign_results_file_is_refused_before_any_work(tmp_path):
    (tmp_path / "results.json").write_bytes(b"mine")
    with pytest.raises(InputError, match="will not be overwritten"):
        OutputFolder(tmp_path, reserved=["results.json"])
    assert contents(tmp_path) == {"results.json": b"mine"}


def test_a_run_that_dies_while_writing_leaves_a_folder_that_can_be_used(tmp_path, monkeypatch):
    write(tmp_path, {"results.json": b"1", "a.csv": b"1"})

    def dying(path, content):
        if path.name == "a.csv":
            raise KeyboardInterrupt
        write_atomically(path, content)

    with monkeypatch.context() as patch:
        patch.setattr("ergmkit.results.files.write_atomically", dying)
        with pytest.raises(KeyboardInterrupt):
            write(tmp_path, {"results.json": b"2", "a.csv": b"2"})
    write(tmp_path, {"results.json": b"3", "a.csv": b"3"})
    assert contents(tmp_path) == {"results.json": b"3", "a.csv": b"3"}


def test_a_file_in_the_place_of_the_folder_is_bad_input(tmp_path):
    (tmp_path / "out").write_bytes(b"mine")
    with pytest.raises(InputError, match="cannot write to the folder"):
        OutputFolder(tmp_path / "out", reserved=[])


def test_names_become_distinct_harmless_stems():
    stems = file_stems(["Full", "full", "../up", "", "é"])
    assert list(stems.values()) == ["full", "full_", "up", "model", "é"]


def test_infinite_and_undefined_numbers_survive_strict_json():
    values = np.array([1.5, math.inf, -math.inf, math.nan])
    text = json.dumps(plain({"x": values, "n": np.int32(2), "flag": np.True_}), allow_nan=False)
    assert text == '{"x": [1.5, "inf", "-inf", null], "n": 2, "flag": true}'
    np.testing.assert_array_equal(floats(json.loads(text)["x"]), values)
