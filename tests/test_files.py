"""A file that is written again loses nothing but its old contents."""

import errno
import os

import pytest

from mirage import files
from mirage.corpus import append_examples, appending, write_corpus
from mirage.errors import FileError

as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file to another user")


@pytest.fixture
def path(tmp_path):
    (path := tmp_path / "t.tsv").write_text("a\tA\nb\tB\n")
    return path


@pytest.mark.parametrize(
    "write",
    [
        lambda path: files.write_text(path, "new"),
        lambda path: write_corpus(path, [("c", "C")]),
        lambda path: append_examples(path, [("c", "C")]),
    ],
)
def test_a_read_only_file_is_refused(path, write):
    path.chmod(0o444)
    with pytest.raises(FileError, match="read-only"):
        write(path)
    assert (path.read_text(), os.listdir(path.parent)) == ("a\tA\nb\tB\n", ["t.tsv"])


@pytest.mark.parametrize("text", ["", "x", "much longer than it was"])
def test_hard_and_symbolic_links_see_the_new_contents(path, text):
    (hard := path.with_name("hard")).hardlink_to(path)
    (soft := path.with_name("soft")).symlink_to(path)
    files.write_text(soft, text)
    assert (path.read_text(), hard.read_text(), soft.is_symlink()) == (text, text, True)
    assert sorted(os.listdir(path.parent)) == ["hard", "soft", "t.tsv"]


@as_root
@pytest.mark.parametrize("may_chown", [True, False])
def test_owner_group_and_mode_are_kept(path, monkeypatch, may_chown):
    def refuse(*_):
        raise PermissionError

    os.chown(path, 1234, 5678)
    os.utime(path, (0, 0))
    path.chmod(0o664)
    if not may_chown:
        monkeypatch.setattr(os, "chown", refuse)
    files.write_text(path, "new")
    status = path.stat()
    assert (status.st_uid, status.st_gid, status.st_mode & 0o777) == (1234, 5678, 0o664)
    assert path.read_text() == "new" and status.st_mtime > 0


def test_a_private_file_is_never_open_to_others_and_a_new_one_is_as_usual(path):
    usual = path.stat().st_mode
    path.chmod(0o600)
    with files.replacing(path) as scratch:
        assert scratch.stat().st_mode & 0o777 == 0o600
    files.write_text(new := path.with_name("n" * 255), "new")
    assert new.stat().st_mode == usual


def test_a_linked_file_that_fails_midway_has_a_whole_copy_beside_it(path, monkeypatch):
    def fail(_):
        raise OSError(errno.EIO, "Input/output error")

    path.with_name("hard").hardlink_to(path)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(FileError, match=r"new contents are in .*t\.new\.tsv"):
        files.write_text(path, "new")
    assert path.with_name("t.new.tsv").read_text() == "new"


def test_appending_keeps_a_row_that_is_saved_meanwhile(path, monkeypatch):
    monkeypatch.setattr(appending, "reads_as", lambda *_: path.write_text("a\tA\nmine\tMINE\n"))
    with pytest.raises(files.ChangedError):
        append_examples(path, [("c", "C")])
    assert (path.read_text(), os.listdir(path.parent)) == ("a\tA\nmine\tMINE\n", ["t.tsv"])


def test_a_name_beside_is_free_and_keeps_the_format(path):
    path.with_name("t.new.tsv").touch()
    names = [files.name_beside(path.with_name(name), "new").name for name in ("t.tsv", "a.b.csv.gz", "t")]
    assert names == ["t.new-2.tsv", "a.b.new.csv.gz", "t.new"]
