"""A move as its player would say it. No line tells more than the rules make public."""

from typing import Literal

from zombi_env.move import Move
from zombi_env.render.moves import kind_of
from zombi_env.views.parts import AnswerQuestion, Voting
from zombi_env.views.view import View

Language = Literal["en", "ru"]

# English, then Russian. The Russian keeps names in the nominative, and has no gendered verb.
LINES = {
    "seat": ("Seat {}", "Игрок {}"),
    "pass window": ("I'm done with my cards.", "С картами у меня всё."),
    "pass claim": ("I won't say what I saw.", "Что видно с чердака, не скажу."),
    "pass": ("I have nothing to add.", "Мне нечего добавить."),
    "keep": ("I'm keeping one card.", "Одну карту оставляю себе."),
    "give": ("{to}, take this card.", "{to}, держи карту."),
    "shoot": ("I shoot a zombie!", "Стреляю в зомби!"),
    "claim 1": ("One zombie is coming to the attic.", "На чердак лезет один зомби."),
    "claim 2": ("Two zombies are coming to the basement.", "В подвал идут два зомби."),
    "claim 3": ("Three zombies are coming to the basement.", "В подвал идут три зомби."),
    "claim 4": ("Four zombies are coming to the hall.", "В холл идут четыре зомби."),
    "claim 5": ("Five zombies are coming to the hall.", "В холл идут пять зомби."),
    "claim 6": ("Six zombies are coming to the hall.", "В холл идут шесть зомби."),
    "huddle": ("A moment with my team, please.", "Минутку, мне надо к своим."),
    "apply hall": ("I'm staying in the hall.", "Остаюсь в холле."),
    "apply attic": ("I want the attic.", "Хочу на чердак."),
    "apply basement": ("I want the basement.", "Хочу в подвал."),
    "for search": ("for {} to search", "так: подвал обыскивает {}"),
    "for attic": ("to send {} to the attic", "так: на чердак идёт {}"),
    "for basement": ("to send {} to the basement", "так: в подвал идёт {}"),
    "for victim": ("to give {} to the zombies", "так: к зомби отправляется {}"),
    "for my search": ("to do the search myself", "так: подвал обыскиваю я"),
    "for my attic": ("to send me to the attic", "так: на чердак иду я"),
    "for my basement": ("to send me to the basement", "так: в подвал иду я"),
    "for my victim": ("to give me to the zombies", "так: к зомби отправляюсь я"),
    "pledge": ("I'll vote {aim}.", "Буду голосовать {aim}."),
    "offer request": (
        "I'll vote {aim}. {to}, will you join me?",
        "Буду голосовать {aim}. {to}, поддержишь?",
    ),
    "offer ammo": (
        "I'll vote {aim}. {to}, join me and you get one ammo.",
        "Буду голосовать {aim}. {to}, поддержи — и получишь патрон.",
    ),
    "offer weapon": (
        "I'll vote {aim}. {to}, join me and you get a weapon.",
        "Буду голосовать {aim}. {to}, поддержи — и получишь оружие.",
    ),
    "offer truce": (
        "I'll vote {aim}. {to}, join me and we have a truce until morning.",
        "Буду голосовать {aim}. {to}, поддержи — и у нас перемирие до утра.",
    ),
    "accept": ("It's a deal, {to}.", "{to}, по рукам."),
    "decline": ("No deal, {to}.", "{to}, нет, не договоримся."),
    "sealed": ("My ballot is in.", "Мой голос отдан."),
    "vote": ("I vote {aim}.", "Голосую {aim}."),
    "vote extra": (
        "I vote {aim}, and spend {extra} ammo on it.",
        "Голосую {aim}. Добавляю голосов за патроны: {extra}.",
    ),
    "block": ("Grr! Not a word from {choice}.", "Р-р-р! Пусть {choice} помолчит."),
    "block nobody": ("Grr. Let them all speak.", "Р-р-р. Пусть говорят все."),
    "haunt hall": ("Braaains! I'm in the hall.", "Мозги-и! Я в холле."),
    "haunt attic": ("Braaains! I'm in the attic.", "Мозги-и! Я на чердаке."),
    "haunt basement": ("Braaains! I'm in the basement.", "Мозги-и! Я в подвале."),
    "haunt": ("I'll lurk outside.", "Поброжу снаружи."),
}


def _line(view: View, move: Move) -> str:
    """The key of what everyone may hear."""
    asked = view.question.type if view.question else None
    if asked == "whisper":
        return "huddle"  # whether or not anything is whispered
    if asked in ("vote", "block") and not (view.rules and view.rules.ballots == "open"):
        return "sealed"
    kind = kind_of(move, view)
    return kind if kind in LINES else move.type


def table_talk(view: View, move: Move, language: Language) -> tuple[str, str | None]:
    """What the whole table may hear, and what only the speaker's team may."""
    tongue, question = language == "ru", view.question

    def name(seat: int | None) -> str:
        if seat is None:
            return ""
        return view.players[seat].name or LINES["seat"][tongue].format(seat)

    aim = ""
    if isinstance(question, Voting):
        whose = "my " if move.choice == view.seat else ""
        aim = LINES[f"for {whose}{question.kind}"][tongue].format(name(move.choice))
    to = question.offer.seat if isinstance(question, AnswerQuestion) else move.to
    say = LINES[_line(view, move)][tongue].format(
        aim=aim, to=name(to), choice=name(move.choice), extra=move.extra
    )
    return say, LINES[f"claim {move.card}"][tongue] if move.type == "whisper" else None
