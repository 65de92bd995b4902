"""How many tokens a text takes, without the model's tokenizer."""

import re

# One token each: a few Latin letters, a common pair of Russian letters, or a single one.
_ONE_TOKEN = re.compile(
    r" ?[A-Z][a-z]?| ?[a-z]{1,4}| [абвдзикмнопст]|о[вгдйлмр]|е[нрт]|а[нт]|[ис]т|[кр]а|[а-щыьюя]"
)


def estimate_tokens(text: str) -> int:
    """A high estimate. What is not English or Russian counts a token a byte, the most possible.

    It is set by SmolLM2's tokenizer, whose small vocabulary splits text finer than most.
    """
    rest, tokens = _ONE_TOKEN.subn("", text)
    return tokens + len(rest.encode(errors="replace"))
