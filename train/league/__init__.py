"""The default trainer: PPO in a league. Start reading at run.py."""
