import numba
import numpy as np

from zombi_env.engine.state import BOARD_BYTES, as_sight, scratch_sight


@numba.njit
def zombies_in(sight, room):
    return sight.table.zombies[room]


def test_writes_to_array_fields_last_in_the_function_that_made_the_record():
    @numba.njit
    def write(row, room):
        kept, scratch = as_sight(row), scratch_sight()
        scratch.table.zombies[room] = 5
        scratch.table.zombies[room] += 1
        kept.table.zombies[room] = 7
        return zombies_in(scratch, room)

    row = np.zeros(BOARD_BYTES, np.int8)
    assert (write(row, 1), as_sight(row).table.zombies[1]) == (6, 7)
