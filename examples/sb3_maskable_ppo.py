"""MaskablePPO on the native VecEnv, with the opponents changed halfway.

python examples/sb3_maskable_ppo.py [STEPS]
zombi convert model.zip model.safetensors
"""

import sys

from sb3_contrib import MaskablePPO

from zombi_env.train.vec_env import SeatVecEnv


def main(steps: int = 16_384) -> MaskablePPO:
    env = SeatVecEnv(games=128, players=9, opponents="random", whole_team=True)
    model = MaskablePPO("MlpPolicy", env, gamma=1, n_steps=64, batch_size=1024, n_epochs=2, seed=0)
    model.learn(steps // 2)
    env.env_method("set_opponents", ["random", "bloc"])
    model.learn(steps // 2, reset_num_timesteps=False)
    model.save("model.zip")
    print(f"Took {model.num_timesteps:,} steps and saved model.zip")
    return model


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
