"""The phrases that views, pictures and stories share."""

import json
from collections.abc import Iterable, Sequence

from zombi_env.move import card_goes_to
from zombi_env.rules import Rules

TEAMS = ("Red", "Blue", "Gold", "Violet", "Silver")
COLOURS = ("#e5534b", "#4c9be8", "#eab836", "#b07de8", "#c3ccd4")
ROOMS = ("attic", "hall", "basement")  # from the roof down
JOINERS = "\u200c\u200d"  # unprintable, but part of Persian spelling and of emoji
CARDS = {"weapon": "a weapon", "ammo": "one ammo", None: "a card"}
TERMS = {
    "request": "nothing in return",
    "ammo": "one ammo in return",
    "weapon": "a weapon in return",
    "truce": "a truce until morning",
}
VOTES = {
    "search": "for a searcher",
    "attic": "for the attic",
    "basement": "for the basement",
    "victim": "for a victim",
    "block": "on whom to block",
}


def count(number: int, noun: str) -> str:
    """Return a number with its noun, such as "no cards" or "1 card"."""
    return f"{number or 'no'} {noun}{'' if number == 1 or noun == 'ammo' else 's'}"


def listed(items: Iterable[str]) -> str:
    """Join items as in "a, b and c", or return "nobody" if there are none."""
    *rest, last = list(items) or ["nobody"]
    return f"{', '.join(rest)} and {last}" if rest else last


def hand(weapons: int, ammo: int) -> str:
    held = [count(number, noun) for number, noun in ((weapons, "weapon"), (ammo, "ammo")) if number]
    return listed(held or ["no cards"])


def attic_card(card: int) -> str:
    return f"{count(card, 'zombie')} to the {card_goes_to(card)}"


def vote_name(kind: str, again: bool) -> str:
    return f"{'re-vote' if again else 'vote'} {VOTES[kind]}"


def scores(by_team: Iterable[float]) -> str:
    return f"Scores: {', '.join(f'{TEAMS[t]} {score:.2g}' for t, score in enumerate(by_team))}."


def options(rules: Rules) -> str:
    """The options that a player must know, as one sentence."""
    talk = {"none": "no talk", "public": "public talk", "whispers": "public talk and whispers"}
    parts = [f"{rules.ballots} ballots", talk[rules.talk]]
    if rules.talk != "none":
        parts[1] += f" ({count(rules.talk_rounds, 'lap')} before each ballot)"
        parts.append("deals bind" if rules.binding else "any promise can be broken")
    parts += [
        "the attic deck is " + rules.attic_deck.replace("_", " "),
        "the most evacuees win" if rules.victory == "plurality" else "a majority of evacuees wins",
        f"at most {count(rules.max_days, 'day')}",
    ]
    house_rules = {
        "applications are sealed until the last is made": rules.applications == "sealed",
        "only the tied stand in a re-vote": rules.revote == "tied",
        "no ledger is shown": not rules.ledger,
    }
    parts += [words for words, in_force in house_rules.items() if in_force]
    return f"Rules: {'; '.join(parts)}."


def _drop_unprintable(name: str | None, also: str = "") -> str:
    """Remove the characters that could reorder or break a line, except those in `also`."""
    return "".join(each for each in name or "" if each.isprintable() or each in also).strip()


def quoted(words: str) -> str:
    """A player's words, which can neither leave their quotes nor steer a terminal."""
    return json.dumps(_drop_unprintable(" ".join(words.split()), JOINERS), ensure_ascii=False)


class Cast:
    """What each seat is called. The viewer is "you", and no two seats are called alike."""

    def __init__(self, names: Sequence[str | None], viewer: int | None) -> None:
        self.viewer, self.labels = viewer, []
        looks = [_drop_unprintable(name).casefold() for name in names]
        for seat, (name, look) in enumerate(zip(names, looks, strict=True)):
            label = _drop_unprintable(name, JOINERS) if look else f"Seat {seat}"
            unclear = look in ("you", "nobody") or "seat " in look or looks.count(look) > 1
            if unclear and label.casefold() != f"seat {seat}":
                label += f" (seat {seat})"
            self.labels.append(label)

    def name(self, seat: int | None) -> str:
        return "nobody" if seat is None else "you" if seat == self.viewer else self.labels[seat]

    def subject(self, seat: int) -> str:
        """The name that starts a sentence."""
        return "You" if seat == self.viewer else self.labels[seat]

    def names(self, seats: Iterable[int | None]) -> str:
        return listed(map(self.name, seats))

    def ballots(self, cast: Iterable[tuple[int, int | None, int]]) -> str:
        """Each choice with its votes and voters, the most first, from (voter, choice, ammo)."""
        backers: dict[int | None, list[tuple[int, int]]] = {}
        for seat, choice, extra in cast:
            backers.setdefault(choice, []).append((seat, extra))
        totals = {choice: sum(1 + extra for _, extra in each) for choice, each in backers.items()}
        parts = []
        for choice in sorted(totals, key=lambda choice: -totals[choice]):
            voters = [self.name(s) + (f" with {n} ammo" if n else "") for s, n in backers[choice]]
            parts.append(f"{totals[choice]} for {self.name(choice)} ({', '.join(voters)})")
        return "; ".join(parts)
