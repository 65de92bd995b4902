"""GRPO with TRL on a small model, on the CPU: `pip install trl`, then `python grpo.py STEPS`.

Each group of replies starts from one position, as deep copies of one environment.
"""

import copy
import os
import sys
from typing import Any

os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # before TRL is imported

import torch
from datasets import Dataset
from transformers import AutoTokenizer
from trl import GRPOConfig, GRPOTrainer

import zombi_env

MODEL, REPLY_TOKENS, GROUP, TESTS = "HuggingFaceTB/SmolLM2-135M-Instruct", 12, 8, 60
# So small a model seldom begins with JSON, and a group of equally bad replies teaches nothing.
OPENING = '{"move": '
TRAINED_LAYERS = 6  # the last ones, which halves the time of a step
TOKENIZER = AutoTokenizer.from_pretrained(MODEL)


def position(seed: int) -> tuple[Any, str]:
    """An environment at the model's first vote on who is eaten, and the text to continue."""
    env = zombi_env.text_env(
        players=6, questions=["victim"], context_window=1600, max_tokens=REPLY_TOKENS
    )
    messages, _info = env.reset(seed=seed)
    prompt = TOKENIZER.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)
    return env, prompt + OPENING


def reward(completions: list[str], seed: list[int], **_: Any) -> list[float]:
    """1 for a usable reply, plus the team's score if the seat then plays harmless moves."""
    starts, rewards = {each: position(each)[0] for each in set(seed)}, []
    for completion, its in zip(completions, seed, strict=True):
        env = copy.deepcopy(starts[its])
        _messages, score, over, _cut, first = env.step(OPENING + completion)
        while not over:
            _messages, score, over, _cut, _info = env.step("")
        rewards.append(first["usable"] + score)
    return rewards


@torch.no_grad()
def usable_share(model: Any) -> float:
    """Sample one reply at each of some positions that training never sees."""
    usable = 0
    for seed in range(10**6, 10**6 + TESTS):
        env, prompt = position(seed)
        inputs = TOKENIZER(prompt, return_tensors="pt")
        (tokens,) = model.generate(**inputs, max_new_tokens=REPLY_TOKENS, do_sample=True, top_k=0)
        reply = TOKENIZER.decode(tokens[inputs["input_ids"].shape[1] :], skip_special_tokens=True)
        usable += env.step(OPENING + reply)[4]["usable"]
    return usable / TESTS


if __name__ == "__main__":
    steps = int(sys.argv[1]) if sys.argv[1:] else 10
    data = Dataset.from_list([{"prompt": position(seed)[1], "seed": seed} for seed in range(steps)])
    config = GRPOConfig(
        "grpo",
        max_steps=steps,
        learning_rate=1e-4,
        num_generations=GROUP,
        max_completion_length=REPLY_TOKENS,
        per_device_train_batch_size=2,
        gradient_accumulation_steps=GROUP // 2,
        gradient_checkpointing=False,
        use_cpu=True,
        bf16=False,
        model_init_kwargs={"dtype": "float32"},
        logging_steps=1,
        report_to="none",
        save_strategy="no",
    )
    trainer = GRPOTrainer(MODEL, reward_funcs=reward, args=config, train_dataset=data)
    trainer.model.requires_grad_(False).model.layers[-TRAINED_LAYERS:].requires_grad_()
    print(f"Usable replies before: {usable_share(trainer.model.eval()):.0%}")
    trainer.train()
    print(f"Usable replies after: {usable_share(trainer.model.eval()):.0%}")
