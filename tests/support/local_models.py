"""Tiny random models, and the plain forward pass that local scores must match."""

import asyncio
from math import prod

import torch
import transformers
from tokenizers import Tokenizer, decoders, models, pre_tokenizers, trainers

from likecases.models.local import LocalSpec
from likecases.models.protocol import Message, Request

TEMPLATE = (
    "{% for m in messages %}<|turn|>{{ m.role }}\n{{ m.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|turn|>assistant\n{% endif %}"
)
STORY = "The patient has had knee pain for a week and cannot sleep. "
SIZES = {
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "max_position_embeddings": 2048,
    "initializer_range": 0.2,
}


def tiny_tokenizer():
    tokenizer = Tokenizer(models.BPE())
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        special_tokens=["<|end|>", "<|turn|>"],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator([STORY, "Yes", "No", " Yes No yes no"], trainer)
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token="<|end|>", chat_template=TEMPLATE
    )


def save_tiny(folder, architecture, **changes):
    """Save a random model of this architecture, and return it with its tokeniser."""
    tokenizer = tiny_tokenizer()
    tokens = {"vocab_size": len(tokenizer), "eos_token_id": 0, "bos_token_id": 0, "pad_token_id": 1}
    config = transformers.AutoConfig.for_model(architecture, **(SIZES | tokens | changes))
    kind = (
        transformers.AutoModelForSeq2SeqLM if config.is_encoder_decoder else transformers.AutoModelForCausalLM
    )
    torch.manual_seed(0)
    network = kind.from_config(config).eval()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return network, tokenizer


def ask_all(model, *rounds, **keys):
    """The replies to every round of requests. A round's requests are asked together."""

    async def ask():
        opened = LocalSpec(model=str(model), **keys).open({})
        try:
            return [reply for batch in rounds for reply in await asyncio.gather(*map(opened.ask, batch))]
        finally:
            await opened.close()

    return asyncio.run(ask())


def scoring(text, options=("Yes", "No")):
    return Request((Message("user", text),), options=options, answer_first=True)


def sampling(text, seed=0, options=(), **settings):
    return Request((Message("user", text),), settings, seed, options)


def plain_prompt(tokenizer, request):
    if not tokenizer.chat_template:
        return tokenizer.encode("\n\n".join(message.content for message in request.messages))
    turns = [{"role": message.role, "content": message.content} for message in request.messages]
    return tokenizer.apply_chat_template(turns, add_generation_prompt=True, return_dict=False)


@torch.inference_mode()
def plain_probabilities(network, prompt, continuation):
    """The distribution of the next token after the prompt, and after each token of the continuation."""
    if network.config.is_encoder_decoder:
        start = network.config.decoder_start_token_id
        output = network(torch.tensor([prompt]), decoder_input_ids=torch.tensor([[start, *continuation]]))
    else:
        output = network(torch.tensor([[*prompt, *continuation]]), logits_to_keep=len(continuation) + 1)
    return output.logits[0].softmax(-1)


def plain_scores(network, tokenizer, request):
    prompt = plain_prompt(tokenizer, request)
    passes = {}

    def probability(tokens):
        if tokens[:-1] not in passes:
            passes[tokens[:-1]] = plain_probabilities(network, prompt, tokens[:-1])
        return prod(row[token].item() for row, token in zip(passes[tokens[:-1]], tokens, strict=True))

    def spellings(option):
        words = {option, option.lower(), option.upper(), option.capitalize()}
        return {
            tuple(tokenizer.encode(s + word, add_special_tokens=False)) for word in words for s in ("", " ")
        }

    return {option: sum(map(probability, spellings(option))) for option in request.options}
