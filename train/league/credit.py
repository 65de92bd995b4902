"""Credit: each seat's decisions form a chain that ends in its team's score, undiscounted."""

from zombi_env.arrays import Floats, Ints
from zombi_env.compiled import entry

# In place of the index of a seat's next decision:
OPEN = -1  # it has not been made yet
LAST = -2  # the game ended first


@entry
def estimate_advantages(
    following: Ints, values: Floats, scores: Floats, gae_lambda: float, advantages: Floats
) -> None:
    """An OPEN decision gets 0. It only lends its value to the one before."""
    for index in range(len(values) - 1, -1, -1):
        later = following[index]
        if later == OPEN:
            advantages[index] = 0
        elif later == LAST:
            advantages[index] = scores[index] - values[index]
        else:
            advantages[index] = values[later] - values[index] + gae_lambda * advantages[later]
