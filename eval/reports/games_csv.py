"""games.csv: a row for each game."""

import csv
import io
from collections.abc import Mapping

import numpy as np

from zombi_env.agents.interface.guard import Fault
from zombi_env.eval.measures.conduct import name_counts
from zombi_env.eval.pairing import Pairing, deal_seeds
from zombi_env.eval.played import Match
from zombi_env.eval.reports.summary import culprit_name
from zombi_env.eval.reports.tables import as_text

MATCH = ("bot", "field", "players", "condition")
GAME = ("deal", "seed", "team", "team_size", "score", "fault", "fault_of")
COUNTS = (
    "ballots",
    "pledges",
    "pledges_kept",
    "claims",
    "claims_true",
    "deals_real_within",
    "deals_real_across",
    "deals_broken_within",
    "deals_broken_across",
)


def games_csv(matches: Mapping[Pairing, Match]) -> bytes:
    data = io.BytesIO()
    text = io.TextIOWrapper(data, "utf-8", newline="")
    writer = csv.writer(text)
    writer.writerow([*MATCH, *GAME, *COUNTS])
    for pairing, match in matches.items():
        teams = pairing.rules.teams
        names = as_text(pairing.bot.name), as_text(pairing.field.name)
        head = *names, pairing.rules.players, pairing.condition
        seeds, named = deal_seeds(pairing.seed, 0, len(match.scores)), name_counts(match.counts)
        counts = np.stack([named[name].ravel() for name in COUNTS], 1).tolist()
        games = zip(match.scores.ravel().tolist(), match.faults.ravel().tolist(), strict=True)
        for game, (score, code) in enumerate(games):
            deal, team = divmod(game, len(teams))
            fault = "", ""
            if code:
                culprit = culprit_name(pairing, code, match.culprits.item(game))
                fault = Fault(abs(code)).word, as_text(culprit)
            played = deal, seeds.item(deal), team, teams[team], f"{score:.9g}"
            writer.writerow([*head, *played, *fault, *counts[game]])
    text.flush()
    return data.getvalue()
