"""A language model's games as training data: `python prompts_and_scores.py FOLDER > data.jsonl`.

FOLDER holds what `zombi simulate` wrote for a seat file with `keep_prompts = true`. Each line that
this prints has a prompt, the model's reply, and what the seat's team scored in the end.
"""

import json
import sys
from pathlib import Path

from zombi_env import Record

for prompts in sorted(Path(sys.argv[1]).glob("*.prompts.jsonl")):
    result = Record.load(prompts.with_name(prompts.name.replace(".prompts", ""))).replay().result
    for line in prompts.read_text("utf-8").splitlines():
        asked = json.loads(line)
        if result and not asked["unusable"]:
            score = result.rewards[asked["seat"]]
            print(
                json.dumps({"prompt": asked["messages"], "reply": asked["reply"], "score": score})
            )
