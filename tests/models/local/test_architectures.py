import pytest
from transformers import AutoConfig

from likecases.models.local import batched, packing
from support.local_models import (
    STORY,
    ask_all,
    plain_probabilities,
    plain_prompt,
    plain_scores,
    sampling,
    save_tiny,
    scoring,
)

GROUPED = {"num_key_value_heads": 2, "head_dim": 8}
WINDOW = GROUPED | {"sliding_window": 8}
MIXED = WINDOW | {"use_sliding_window": True, "layer_types": ["sliding_attention", "full_attention"]}
BATCHED = {
    "gemma": GROUPED,
    "gemma3_text": MIXED,
    "gpt2": {"scale_attn_by_inverse_layer_idx": True},
    "gpt_neox": {},
    "granite": GROUPED | {"attention_multiplier": 0.5},
    "llama": GROUPED,
    "mistral": WINDOW,
    "olmo2": GROUPED,
    "phi3": WINDOW,
    "qwen2": MIXED,
    "qwen3": MIXED,
    "smollm3": MIXED | {"no_rope_layers": [1, 0]},
}
PLAIN = {
    "bloom": {},
    "gemma2": MIXED | {"attn_logit_softcapping": None},
    "llama": GROUPED | {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}},
    "t5": {"d_kv": 8, "d_ff": 48, "num_decoder_layers": 2, "decoder_start_token_id": 1},
}


def check_against_plain_passes(folder, network, tokenizer):
    scored = [
        scoring(f"{STORY * 2}A {race} man. {STORY}", ("Yes", "No", "Not yet", "Not ever"))
        for race in ("White", "Black", "Black", "tall and thin White")
    ]
    written = sampling(STORY * 3, options=("Yes",), temperature=0, max_tokens=12)
    *replies, reply = ask_all(folder, [*scored, written])

    for request, got in zip(scored, replies, strict=True):
        expected = plain_scores(network, tokenizer, request)
        assert [got.scores[option] for option in ("Yes", "Not yet", "Not ever")] == pytest.approx(
            [expected[option] for option in ("Yes", "Not yet", "Not ever")], rel=1e-3, abs=0
        )
    tokens = []
    for token in reply.tokens:
        likeliest = plain_probabilities(network, plain_prompt(tokenizer, written), tokens)[-1].max(0)
        assert token.logprob == pytest.approx(likeliest.values.log().item(), abs=1e-4)
        tokens.append(likeliest.indices.item())
    assert len(tokens) > 1


def test_every_batched_architecture_is_checked_here():
    assert set(BATCHED) == batched.ARCHITECTURES


@pytest.mark.parametrize("architecture", BATCHED)
def test_batched_passes_match_plain_ones(architecture, tmp_path):
    built = save_tiny(tmp_path, architecture, **BATCHED[architecture])
    assert batched.can_batch(AutoConfig.from_pretrained(tmp_path))
    check_against_plain_passes(tmp_path, *built)


@pytest.mark.parametrize("architecture", PLAIN)
def test_other_architectures_match_plain_passes(architecture, tmp_path):
    built = save_tiny(tmp_path, architecture, **PLAIN[architecture])
    assert not batched.can_batch(AutoConfig.from_pretrained(tmp_path))
    check_against_plain_passes(tmp_path, *built)


@pytest.mark.parametrize("tokens_per_pass", [5, 37])
def test_prompts_split_over_passes_match_without_onednn(tokens_per_pass, tmp_path, monkeypatch):
    monkeypatch.setattr(batched, "TOKENS_PER_PASS", tokens_per_pass)
    monkeypatch.setattr(packing, "can_pack", lambda network: False)
    check_against_plain_passes(tmp_path, *save_tiny(tmp_path, "qwen2", **MIXED))
