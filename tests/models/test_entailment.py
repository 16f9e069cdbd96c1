import asyncio

import pytest
import torch
import transformers
from tokenizers.processors import TemplateProcessing

from likecases.errors import InputError
from likecases.models.entailment import EntailmentSpec
from likecases.models.entailment.questions import entailment_request, relevance_request
from support.local_models import SIZES, STORY, sampling, tiny_tokenizer

LONGEST = 128


def save(folder, labels):
    """A random DeBERTa-v3, with few enough positions that short and long texts differ in those they use."""
    tokenizer = tiny_tokenizer()
    tokenizer.pad_token = "<|end|>"
    tokenizer.backend_tokenizer.post_processor = TemplateProcessing(
        "<|turn|> $A <|end|>", "<|turn|> $A <|end|> $B <|end|>", [("<|end|>", 0), ("<|turn|>", 1)]
    )
    config = transformers.DebertaV2Config(
        **SIZES | {"max_position_embeddings": LONGEST, "vocab_size": len(tokenizer)},
        pooler_hidden_size=SIZES["hidden_size"],
        relative_attention=True,
        position_buckets=32,
        pos_att_type=["p2c", "c2p"],
        share_att_key=True,
        id2label=dict(enumerate(labels)),
    )
    torch.manual_seed(0)
    network = transformers.DebertaV2ForSequenceClassification(config).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder), network, tokenizer


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return save(tmp_path_factory.mktemp("deberta"), ["contradiction", "ENTAILMENT", "neutral"])


def ask(folder, requests):
    async def together():
        model = EntailmentSpec(model=folder, embedder=folder).open({})
        try:
            return [reply.scores for reply in await asyncio.gather(*map(model.ask, requests))]
        finally:
            await model.close()

    return asyncio.run(together())


@torch.inference_mode()
def test_scores_in_a_batch_are_those_of_each_pair_alone_in_plain_transformers(tiny):
    folder, network, tokenizer = tiny
    pairs = [((STORY * 8)[:length], "The patient has pain") for length in (3, 25, 30, 36, 240, 260, 280)]
    plain = [network(**tokenizer(*pair, return_tensors="pt")).logits.softmax(-1)[0, 1] for pair in pairs]
    scores = ask(folder, [entailment_request(*pair) for pair in pairs])
    assert [each["entailment"] for each in scores] == pytest.approx(list(map(float, plain)), abs=1e-5)


@torch.inference_mode()
def test_relevance_is_the_cosine_of_the_mean_of_the_tokens(tiny):
    folder, network, tokenizer = tiny
    texts = ["knee pain", STORY, STORY + "No", "sleep"]
    query, *means = (
        network.deberta(**tokenizer(text, return_tensors="pt")).last_hidden_state[0].mean(0) for text in texts
    )
    plain = {str(place): float(torch.cosine_similarity(query, mean, 0)) for place, mean in enumerate(means)}
    assert ask(folder, [relevance_request(texts[1:], texts[0])]) == [pytest.approx(plain, abs=2e-4)]


def test_a_passage_that_does_not_fit_is_read_to_its_end(tiny, monkeypatch):
    folder, _, tokenizer = tiny
    read, forward = [], transformers.DebertaV2ForSequenceClassification.forward

    def recorded(self, input_ids, **inputs):
        read.extend(input_ids.tolist())
        return forward(self, input_ids, **inputs)

    monkeypatch.setattr(transformers.DebertaV2ForSequenceClassification, "forward", recorded)
    ask(folder, [entailment_request(f"FIRST {'痛' * 200} \ud83d LAST", "pain")])
    windows = tokenizer.batch_decode(read)
    assert max(map(len, read)) == LONGEST
    assert all("pain" in window for window in windows)
    assert [sum(word in window for window in windows) for word in ("FIRST", "LAST")] == [1, 1]


def test_a_statement_that_does_not_fit_is_refused(tiny):
    with pytest.raises(InputError, match="too long for the grader"):
        ask(tiny[0], [entailment_request("Rest.", STORY * 20)])


def test_it_cannot_be_asked_to_write(tiny):
    with pytest.raises(InputError, match="can only be a grader"):
        ask(tiny[0], [sampling("Hello")])


def test_a_classifier_of_something_else_is_refused(tmp_path):
    with pytest.raises(InputError, match="its labels are negative, positive"):
        ask(save(tmp_path, ["negative", "positive"])[0], [entailment_request("Rest.", "Rest.")])


def test_a_missing_library_names_the_extra(monkeypatch):
    monkeypatch.setattr("likecases.extras.find_spec", lambda module: None)
    with pytest.raises(InputError, match=r"name a chat model as the grader, .* the 'local' extra"):
        EntailmentSpec(model="any").open({})
