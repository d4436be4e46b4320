import json
import subprocess
import sys

import pytest

from mirage.zeroshot.dataset import FEATURES, METADATA, SPLIT


@pytest.fixture
def base_install(monkeypatch):
    for module in ("PIL.Image", "sklearn.manifold", "transformers"):
        monkeypatch.setitem(sys.modules, module, None)


def add_pair(folder, phase, pair):
    with (folder / SPLIT / f"{phase}_pairs.txt").open("a") as file:
        print(pair, file=file)


def test_the_modular_network_recognises_unseen_pairs(run, model_file, folder):
    report = json.loads(run("zeroshot", "eval", model_file, folder, "--json").stdout)
    assert (report["phase"], report["images"], report["chance"]) == ("test", 42, 1 / 14)
    assert 0.7 < report["auc"] <= report["auc_top2"] <= report["auc_top3"] <= 1
    assert f"top 1 {report['auc']:.1%}" in run("zeroshot", "eval", model_file, folder).stdout


@pytest.mark.parametrize("width", [1, 300])
def test_train_and_eval_need_no_extra_and_take_any_width(run, make_dataset, tmp_path, base_install, width):
    folder, model = make_dataset(tmp_path / "data", width), tmp_path / "model"
    trained = run("zeroshot", "train", folder, "-o", model, "--epochs", 2, "--modules", 3)
    assert "epoch 2: loss" in trained.stderr
    report = json.loads(run("zeroshot", "eval", model, folder, "--phase", "val", "--json").stdout)
    assert f"validation AUC {report['auc']:.1%}" in trained.stdout


def test_predict_names_the_pairs_of_stored_features(run, model_file, folder):
    lines = run("zeroshot", "predict", model_file, "--features", folder / FEATURES).stdout.splitlines()
    rows = [line.split("\t") for line in lines]
    assert len(rows) == 180
    assert sum(image.startswith(f"{a}_{o}/") for image, a, o, *_ in rows) > 140
    assert {kind for _, a, o, _, kind in rows if (a, o) == ("wet", "dog")} == {"unseen"}


def test_predict_ranks_every_pair(run, model_file, folder):
    arguments = ("old_dog/test0.png", "--features", folder / FEATURES, "--top", 99, "--all-pairs", "--json")
    lines = run("zeroshot", "predict", model_file, *arguments).stdout.splitlines()
    chances = [json.loads(line)["probability"] for line in lines]
    assert len(chances) == 16
    assert chances == sorted(chances, reverse=True)
    assert sum(chances) == pytest.approx(1, abs=1e-5)


def test_eval_draws_both_pictures_with_names_as_they_are(run, model_file, folder, tmp_path):
    pytest.importorskip("sklearn")
    curve, tsne = tmp_path / "curve.svg", tmp_path / "map.svg"
    assert run("zeroshot", "eval", model_file, folder, "--curve", curve, "--tsne", tsne).exit_code == 0
    assert "top 3, AUC" in curve.read_text("utf-8")
    assert all(name in tsne.read_text("utf-8") for name in ("$\\x$", "_café", "Faux.Fur"))


def test_a_missing_extra_is_named(run, model_file, folder, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn", None)
    result = run("zeroshot", "eval", model_file, folder, "--tsne", tmp_path / "map.png")
    assert result.exit_code == 2
    assert "pip install 'mirage-schema[vision]'" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("train nowhere -o new", "nowhere: is not a folder"),
        ("train data -o nowhere/new", "there is no folder nowhere"),
        ("train data -o new --concept-drop 1", "concept drop must be at least 0 and below 1, not 1.0"),
        ("train data -o new --embeddings glove.txt", "glove.txt: cannot be read"),
        ("train data -o new --embeddings glove.txt --model redwine", "uses no word embeddings"),
        ("eval new data", "new: cannot be read"),
        ("eval data/features.t7 data", "not a safetensors file"),
        ("eval MODEL wide", "20 wide, and the model was trained on features 13 wide"),
        ("eval MODEL data --curve curve.txt", "must end in one of .png, .svg, .pdf"),
        ("predict MODEL", "give image files, or --features"),
        ("predict MODEL a.png", "trained on features from another tool"),
        ("predict MODEL a.png --features data/features.t7", "no features for 'a.png'"),
    ],
)
def test_bad_input_is_explained(run, model_file, folder, make_dataset, monkeypatch, arguments, message):
    monkeypatch.chdir(make_dataset(folder.parent / "wide", 20).parent)
    result = run("zeroshot", *(model_file if word == "MODEL" else word for word in arguments.split()))
    assert result.exit_code == 2
    assert message in result.stderr
    assert not (folder.parent / "new").exists()


def test_a_word_that_training_never_showed_is_named(run, model_file, folder, tmp_path):
    add_pair(folder, "test", "dry dog")
    assert (
        "no embedding for 'dry', of the pair 'dry dog'" in run("zeroshot", "eval", model_file, folder).stderr
    )
    result = run("zeroshot", "train", folder, "-o", tmp_path / "new", "--epochs", 1, "--model", "independent")
    assert "no training image shows dry;" in result.stderr
    assert (
        "has no gatings"
        in run("zeroshot", "eval", tmp_path / "new", folder, "--tsne", tmp_path / "a.png").stderr
    )


def test_a_pair_that_the_model_trained_on_is_not_scored_as_unseen(run, model_file, folder):
    listed = folder / SPLIT / "train_pairs.txt"
    listed.write_text(listed.read_text("utf-8").replace("old dog\n", ""), "utf-8")
    result = run("zeroshot", "eval", model_file, folder, "--skip-unlisted")
    assert "'old dog' is an unseen pair here, but the model was trained on it" in result.stderr


def test_an_image_whose_pair_is_in_no_list_is_skipped_with_a_warning(run, model_file, folder, edit):
    before = run("zeroshot", "eval", model_file, folder)
    edit(
        folder / METADATA, lambda m: m.append({"image": "x.png", "attr": "dry", "obj": "cat", "set": "test"})
    )
    after = run("zeroshot", "eval", model_file, folder)
    assert (after.exit_code, after.stdout, before.stderr) == (0, before.stdout, "")
    assert "skipped 1 image whose pair is in no list, such as 'x.png' ('dry cat')" in after.stderr


def test_help_does_not_load_torch():
    script = (
        "import sys; from mirage.cli.main import main; "
        "main(['zeroshot', 'train', '--help'], standalone_mode=False); sys.exit('torch' in sys.modules)"
    )
    assert (
        b"--concept-drop"
        in subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout
    )
