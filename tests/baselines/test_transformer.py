"""The network: positions, shared layers, embeddings and decoding."""

from dataclasses import replace

import pytest
import torch
from torch.testing import assert_close

from mirage.baselines import PRESETS, Options
from mirage.baselines.layers import Dropout, RelativeAttention, sinusoids
from mirage.baselines.muon import orthogonalise
from mirage.baselines.options import VARIANTS
from mirage.baselines.transformer import PositionedEmbedding, Transformer, choose
from mirage.baselines.vocabulary import END, PAD, START
from mirage.errors import MirageError
from mirage.neural.devices import seeded

TINY = Options(width=16, heads=2, feed_forward=24, embedding="none")
INPUTS = torch.tensor([[4, 5, 6, 7, END], [8, 4, END, PAD, PAD], [9, END, PAD, PAD, PAD]])
OUTPUTS = torch.tensor([[5, 5, 9, 4, 6, 7], [7, 4, 8, 8, 5, 6], [9, 6, 4, 7, 7, 5]])
every_variant = pytest.mark.parametrize("variant", VARIANTS)
with_and_without_library = pytest.mark.parametrize("context", [(), (9, 4, 6)])


def scrambled(module):
    """Weights of which none is zero, and large enough for every one to matter."""
    with seeded(1), torch.no_grad():
        for weights in module.parameters():
            weights.add_(0.4 * torch.randn_like(weights))
    return module.eval().requires_grad_(False)


def network(variant, context=(), **changes):
    with seeded(0):
        return scrambled(Transformer(replace(TINY, variant=variant, **changes), 10, context))


@every_variant
def test_only_relative_attention_ignores_a_shift_of_position(variant):
    model = network(variant)
    shifted = torch.nn.functional.pad(INPUTS, (7, 0), value=PAD)
    same = torch.allclose(model(INPUTS, OUTPUTS), model(shifted, OUTPUTS), atol=1e-4)
    assert same == ("relative" in variant)


@every_variant
def test_order_matters_and_padding_does_not(variant):
    model = network(variant)
    scores = model(INPUTS, OUTPUTS)
    assert_close(model(INPUTS[1:2, :3], OUTPUTS[1:2]), scores[1:2], atol=1e-4, rtol=1e-4)
    assert not torch.allclose(model(INPUTS[:1, [1, 0, 2, 3, 4]], OUTPUTS[:1]), scores[:1], atol=1e-3)


@pytest.mark.parametrize(("count", "keys"), [(1, 1), (4, 4), (1, 5), (3, 7)])
def test_the_relative_bias_follows_the_formula(count, keys):
    with seeded(0):
        attention, queries = scrambled(RelativeAttention(TINY)), torch.randn(2, 2, count, 8)
    _, bias = attention.position(queries, keys, None)
    for i in range(count):
        for j in range(keys):
            table = attention.distance(sinusoids(torch.tensor([keys - count + i - j]), 16)).view(2, 8)
            expected = ((queries[:, :, i] + attention.distance_bias[:, 0]) * table).sum(-1) / 8**0.5
            assert_close(bias[:, :, i, j], expected)


@every_variant
def test_universal_layers_are_one_layer_applied_at_every_depth(variant):
    shallow, deep = network(variant, layers=1), network(variant, layers=3)
    calls = []
    for layer in (*deep.encoder.layers, *deep.decoder.layers):
        layer.register_forward_hook(lambda layer, *_: calls.append(layer))
    deep(INPUTS, OUTPUTS)
    sizes = [sum(weights.numel() for weights in model.state_dict().values()) for model in (shallow, deep)]
    assert len(calls) == 6
    assert len(set(calls)) == (2 if "universal" in variant else 6)
    assert (sizes[0] == sizes[1]) == ("universal" in variant)


@every_variant
@with_and_without_library
def test_cached_scores_equal_uncached(variant, context):
    model = network(variant, context)
    source, past, steps = model.encode(INPUTS), [], []
    for tokens in (torch.full((3,), START), *OUTPUTS.T[:-1]):
        scores, past = model.decode(tokens[:, None], source, past)
        steps.append(scores)
    assert_close(torch.cat(steps, 1), model(INPUTS, OUTPUTS), atol=1e-4, rtol=1e-4)


def decode_plainly(model, command, limit, may_end):
    """One command, with the whole network run again for each token."""
    output = []
    while len(output) < limit:
        token = int(choose(model(command[None], torch.tensor([[*output, PAD]]))[0, -1], may_end))
        if token == END:
            break
        output.append(token)
    return output


@every_variant
@with_and_without_library
@pytest.mark.parametrize("may_end", [True, False])
def test_batched_cached_decoding_equals_the_plain_way(variant, context, may_end):
    model, limits = network(variant, context), [3, 7, 0]
    expected = [decode_plainly(model, *row, may_end) for row in zip(INPUTS, limits, strict=True)]
    assert model.generate(INPUTS, torch.tensor(limits), may_end) == expected


def test_an_oracle_length_overrules_the_end_token():
    model, limits = network("plain"), torch.tensor([2, 5, 1])
    model.output_bias[END] = 1000
    assert model.generate(INPUTS, limits) == [[], [], []]
    assert list(map(len, model.generate(INPUTS, limits, may_end=False))) == [2, 5, 1]


@every_variant
def test_the_library_is_read_as_a_prefix_that_attends_to_itself(variant):
    model = network(variant, (9, 4, 6))
    whole = torch.tensor([[9, 4, 6, *INPUTS[0]]])
    mask = torch.zeros(8, 8)
    mask[:3, 3:] = -torch.inf
    states, _ = model.encoder(model.embedding(whole), mask)
    expected = model.decoder.layers[0].source_attention.remember(states)
    assert_close(model.encode(INPUTS[:1]).caches[0].keys, expected.keys, atol=1e-4, rtol=1e-4)


@pytest.mark.parametrize(
    ("scheme", "tokens", "positions", "spread"),
    [("teu", 8, 1, (2 / (64 + 500)) ** 0.5), ("none", 1, 1, 1), ("ped", 1, 1 / 8, (2 / 64) ** 0.5)],
)
def test_embedding_schemes(scheme, tokens, positions, spread):
    with seeded(0):
        embedding = PositionedEmbedding(
            Options(variant="plain", embedding=scheme, width=64), 500
        ).requires_grad_(False)
    expected = tokens * embedding.weight[INPUTS] + positions * sinusoids(torch.arange(5), 64)
    assert_close(embedding(INPUTS), expected)
    assert float(embedding.weight.std()) == pytest.approx(spread, rel=0.03)


def test_dropout_drops_its_share_in_every_column_and_keeps_the_mean():
    with seeded(0):
        dropped = Dropout(0.2)(torch.ones(20_001, 4))
    assert (dropped == 0).float().mean(0).tolist() == pytest.approx([0.2] * 4, abs=0.01)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)
    assert Dropout(0.2).eval()(torch.ones(9)).eq(1).all()


@pytest.mark.parametrize("shape", [(8, 24), (24, 8)])
def test_muon_keeps_singular_vectors_and_evens_out_singular_values(shape):
    with seeded(0):
        left, _, right = torch.linalg.svd(torch.randn(2, *shape), full_matrices=False)
    core = left.mT @ orthogonalise(left * torch.linspace(1, 30, 8) @ right) @ right.mT
    assert_close(core, 0.95 * torch.eye(8).expand(2, 8, 8), atol=0.3, rtol=0)


def test_the_published_preset_has_the_published_size():
    scan = PRESETS["scan"]
    assert (scan.width, scan.heads, scan.layers, scan.feed_forward) == (128, 8, 3, 256)
    assert (scan.learning_rate, scan.batch_size, scan.steps, scan.optimiser) == (1e-3, 256, 50_000, "adam")
    assert Transformer(scan, 10)(INPUTS, OUTPUTS).shape == (3, 6, 10)


def test_auto_gives_muon_to_absolute_positions_only():
    assert [variant for variant in VARIANTS if Options(variant=variant).muon] == ["plain", "universal"]
    assert Options(variant="relative", optimiser="muon").muon
    assert not Options(variant="plain", optimiser="adam").muon


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"variant": "deep"}, "no variant 'deep'; choose from plain"),
        ({"heads": 5}, "multiple of the 5 heads"),
        ({"steps": 0}, "steps must be at least 1"),
        ({"dropout": 1.0}, "below 1"),
        ({"learning_rate": float("nan")}, "positive number"),
    ],
)
def test_bad_options_are_refused(changes, message):
    with pytest.raises(MirageError, match=message):
        Options(**changes)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA GPU")
@every_variant
def test_cuda_agrees_with_the_cpu(variant):
    model = network(variant, (9, 4, 6))
    expected = model(INPUTS, OUTPUTS)
    assert_close(model.cuda()(INPUTS.cuda(), OUTPUTS.cuda()).cpu(), expected, atol=1e-3, rtol=1e-3)
