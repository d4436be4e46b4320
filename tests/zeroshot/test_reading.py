import os

import pytest
import torch

from mirage import MirageError
from mirage.zeroshot import Dataset, Options, train
from mirage.zeroshot.dataset import FEATURES, METADATA, SPLIT, read_pairs
from mirage.zeroshot.embeddings import read_embeddings


def entry(attr, obj, phase):
    return {"image": "x.png", "attr": attr, "obj": obj, "set": phase}


def test_entries_marked_na_are_skipped(folder, edit, dataset):
    edit(folder / METADATA, lambda m: m.extend([entry("NA", "dog", "train"), entry("dry", "cat", "NA")]))
    assert Dataset.load(folder).records == dataset.records


def test_candidates_are_the_training_pairs_and_the_phases_own(dataset):
    assert len(dataset.candidates("train")) == 12
    assert dataset.candidates("val") == (*dataset.pairs["train"], ("old", "old"), ("wet", "dog"))


@pytest.mark.parametrize(("pair", "phase"), [("wet dog", "train"), ("wet dog", "test")])
def test_a_pair_outside_its_phase_is_refused_or_skipped_on_request(folder, edit, dataset, pair, phase):
    edit(folder / METADATA, lambda m: m.append(entry(*pair.split(), phase)))
    with pytest.raises(MirageError, match=f"{phase} image 'x.png' shows the pair '{pair}'.*--skip-unlisted"):
        Dataset.load(folder)
    assert Dataset.load(folder, skip_unlisted=True).records == dataset.records


@pytest.mark.parametrize(
    ("file", "change", "message"),
    [
        (METADATA, lambda m: m[2].pop("obj"), "entry 3 should give image, attr, obj and set"),
        (METADATA, lambda m: m[0].update(set="dev"), "entry 1 has set 'dev'"),
        (METADATA, list.clear, "no labelled images"),
        (METADATA, lambda m: m.append(entry("old", "dog", "train")), "no features for 'x.png'"),
        (METADATA, lambda m: [e.update(set="NA") for e in m[96:]], "val set has no images of seen pairs"),
        (FEATURES, lambda f: f.pop("files"), "should be a dict of `files`"),
        (FEATURES, lambda f: f["files"].pop(), "179 files and 180 × 13 features"),
        (FEATURES, lambda f: f["features"][1].fill_(torch.nan), "train1.png' hold NaN"),
        (FEATURES, lambda f: f.update(version=2), "has version 2.*upgrade"),
    ],
)
def test_faulty_contents_are_named(folder, edit, file, change, message):
    edit(folder / file, change)
    with pytest.raises(MirageError, match=message):
        train(Dataset.load(folder))


@pytest.mark.parametrize("file", [METADATA, FEATURES, f"{SPLIT}/val_pairs.txt"])
def test_a_missing_or_damaged_file_is_named(folder, file):
    (folder / file).write_bytes(b"PK\x03\x04\0")
    with pytest.raises(MirageError, match=f"{file}: (is damaged|this is binary)"):
        Dataset.load(folder)
    (folder / file).unlink()
    with pytest.raises(MirageError, match=f"{file}: cannot be read"):
        Dataset.load(folder)


def test_code_in_a_t7_file_is_never_run(folder):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(folder / "ran"),)

    torch.save([Trap()], folder / METADATA)
    with pytest.raises(MirageError, match="unsafe to load"):
        Dataset.load(folder)
    assert not (folder / "ran").exists()


@pytest.mark.parametrize("form", [list, torch.Tensor.double, lambda rows: rows[..., None, None]])
def test_features_may_take_other_forms(folder, edit, dataset, form):
    edit(folder / FEATURES, lambda f: f.update(features=form(f["features"])))
    assert Dataset.load(folder).features.values.equal(dataset.features.values)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_files_are_read_as_editors_save_them(tmp_path, encoding):
    path = tmp_path / "file.txt"
    path.write_bytes("wet\tcafé \r\n\r\n old  dog\r\nold dog".encode(encoding))
    assert read_pairs(path) == (("old", "dog"), ("wet", "café"))
    path.write_bytes("2 2\r\nthe 0 0\r\n\r\ncafé\t1 -2e0 ".encode(encoding))
    assert read_embeddings(path, ["café"]).tolist() == [[1, -2]]


def test_a_line_that_is_no_pair_is_named(tmp_path):
    (tmp_path / "pairs.txt").write_text("wet dog\nfaux fur boots\n")
    with pytest.raises(MirageError, match=r"line 2: .*'faux fur boots'"):
        read_pairs(tmp_path / "pairs.txt")


def test_a_name_is_found_as_written_then_in_lower_case_then_by_its_words(tmp_path):
    path = tmp_path / "glove.txt"
    path.write_text("faux 1 0\nfur @x.com 9 9\nfur 0 3\nFur 7 7\nt-shirt 5 5\nt 8 8\nshirt 8 8\nfur 9 9\n")
    assert read_embeddings(path, ["Fur", "T-shirt", "Faux.fur"]).tolist() == [[7, 7], [5, 5], [0.5, 1.5]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wet 1 2\n", "no embedding for 'dog', 'hot'"),
        ("wet 1 2\ndog 1\n", "line 2: expected 2 numbers, not 1"),
        ("wet 1 2\ndog 1 nan\n", "line 2: expected a word and then its numbers"),
        ("wet,1,2\n", "line 1: expected a word and then its numbers"),
    ],
)
def test_faulty_embeddings_are_named(tmp_path, text, message):
    (tmp_path / "glove.txt").write_text(text)
    with pytest.raises(MirageError, match=message):
        read_embeddings(tmp_path / "glove.txt", ["wet", "hot_dog"])


def test_training_starts_from_the_files_vectors(dataset, tmp_path):
    words = ["wet", "faux", "fur", "old", "$\\x$", "dog", "boots", "mid", "calf", "café"]
    (tmp_path / "glove.txt").write_text("".join(f"{w} {1 if w == 'wet' else -1} 1\n" for w in words), "utf-8")
    model = train(dataset, Options(epochs=1, modules=2), embeddings=tmp_path / "glove.txt")
    assert model.network.embeddings(model.vocabulary.encode(dataset.unseen("val"))).round().tolist() == [
        [[-1, 1], [-1, 1]],
        [[1, 1], [-1, 1]],
    ]
