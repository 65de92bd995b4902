"""A picture of the house, from one seat or from above. It needs the `render` extra."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from zombi_env.game import Game
from zombi_env.render.canvas import INK, PAPER, Canvas, to_png
from zombi_env.render.scene import Scene
from zombi_env.render.words import COLOURS, ROOMS, TEAMS, attic_card
from zombi_env.views.parts import AnswerQuestion, Voting
from zombi_env.views.view import View

__all__ = ["draw", "draw_game"]
WIDTH, HEIGHT, PANEL, GROUND = 960, 640, 640, 452
SLATE, DIM, TIMBER, ALARM = "#232733", "#98a0b3", "#4a342a", "#ff8f7a"
# Where figures stand: the first survivor's and the last zombie's x, and each row's y.
FLOORS = {
    "attic": (278, 448, (196,)),
    "hall": (158, 566, (420, 360, 300)),
    "basement": (186, 540, (572,)),
}
SIGNS = {"attic": (360, 138), "hall": (360, 252), "basement": (360, 488)}


def _draw_backdrop(canvas: Canvas, night: bool) -> None:
    high, low = ((16, 20, 48), (58, 54, 96)) if night else ((120, 170, 205), (238, 214, 176))
    for band, shade in enumerate(np.linspace(high, low, GROUND // 4).astype(np.uint8)):
        canvas.box((0, band * 4, PANEL, band * 4 + 4), "#" + shade.tobytes().hex())
    canvas.disc(572, 112, 26, "#ece9d0" if night else "#fff3c4")
    for star in range(28 if night else 0):
        canvas.disc(star * 22 + 14, 68 + star**3 * 37 % 163, 0.8 + star % 2 / 2, PAPER)
    canvas.box((0, GROUND, PANEL, HEIGHT), "#2f2620" if night else "#54402f")
    canvas.box((0, GROUND - 4, PANEL, GROUND + 6), "#33472f" if night else "#5f8148")
    canvas.box((476, 112, 506, 200), "#6b3a32")
    canvas.box((471, 106, 511, 116), TIMBER, 2)
    canvas.shape((100, 236, 360, 72, 620, 236), "#7d3b34")
    canvas.shape((156, 222, 360, 94, 564, 222), "#5b4637" if night else "#8a6b4d")
    canvas.box((120, 230, 600, GROUND + 6), TIMBER)
    canvas.box((130, 236, 590, 446), "#6a5a4c" if night else "#b09778")
    canvas.box((130, 386, 590, 446), "#5d4e42" if night else "#9f8565")
    for x in (196, 360, 524):
        canvas.box((x - 30, 280, x + 30, 356), TIMBER, 3)
        canvas.box((x - 25, 285, x + 25, 351), "#252a52" if night else "#bcd3dc")
        for y, tilt in ((302, 5), (334, -7)):
            canvas.line((x - 36, y - tilt, x + 36, y + tilt), "#7d6345", 11)
    canvas.box((142, GROUND + 6, 578, 610), "#24242a", 4)
    canvas.box((152, 468, 568, 598), "#3f424d" if night else "#5c606b")
    for step in range(5):
        canvas.line((156, 478 + step * 13, 180, 478 + step * 13), TIMBER, 3)
    for rail in (158, 178):
        canvas.line((rail, 446, rail, 538), TIMBER, 3)


def _draw_player(canvas: Canvas, scene: Scene, seat: int, x: float, y: float) -> None:
    player = scene.view.players[seat]
    if seat == scene.view.asked:
        canvas.box((x - 20, y - 29, x + 20, y + 26), "#fffbe0", 9)
    (canvas.survivor if player.alive else canvas.zombie)(x, y, seat, COLOURS[player.team])
    if seat == scene.cast.viewer:
        canvas.box((x - 13, y + 21, x + 13, y + 33), INK, 5)
        canvas.write(x, y + 26, "you", 10, PAPER, "m")


def _draw_room(canvas: Canvas, scene: Scene, room: str) -> None:
    (left, right, rows), (sign_x, sign_y) = FLOORS[room], SIGNS[room]
    living, haunting = scene.seats(room, alive=True), scene.seats(room, alive=False)
    zombies = getattr(scene.view.zombies, room)
    living.sort(key=lambda seat: scene.view.players[seat].team)
    across = max(min(len(living), 5), -(-len(living) // len(rows)))
    for place, seat in enumerate(living):
        _draw_player(canvas, scene, seat, left + place % across * 39, rows[place // across])
    # Zombies huddle closer as they grow in number. The sign has their true count.
    space = right - left - across * 39 - 8
    shown = max(min(zombies, len(rows) * (space // 22 + 1)), len(haunting))
    across = max(min(shown, space // 36 + 1), -(-shown // len(rows)))
    gap = min(36, space / max(across - 1, 1))
    for place in reversed(range(shown)):
        x, y = right - place % across * gap, rows[place // across]
        if place < len(haunting):
            _draw_player(canvas, scene, haunting[place], x, y)
        else:
            canvas.zombie(x, y)
    outnumbered = zombies > len(living) > 0
    canvas.box((sign_x - 78, sign_y - 11, sign_x + 78, sign_y + 11), INK, 11)
    words = f"{room.capitalize()}: {zombies} zombie{'s' * (zombies != 1)}"
    canvas.write(sign_x, sign_y, words, 14, ALARM if outnumbered else PAPER, "m", 146)


def _draw_outside(canvas: Canvas, scene: Scene) -> None:
    for place, seat in enumerate(scene.seats(None, alive=False)):
        _draw_player(canvas, scene, seat, 97 - place % 3 * 37, 424 - place // 3 * 54)
    canvas.write(60, 470, "Outside", 13, "#c9b9a3", "m")


def _draw_hand(canvas: Canvas, scene: Scene, seat: int, y: float) -> None:
    known, piles = scene.view.cards, [0, 0, 0]
    if held := scene.hands.get(seat):
        piles[:2] = held.weapons, held.ammo
    elif known:
        piles[:2] = [each[seat] if each else 0 for each in (known.weapons_shown, known.ammo_shown)]
        piles[2] = known.hands[seat] - sum(piles)
    x = PANEL + 124
    for face, size in zip(("weapon", "ammo", None), piles, strict=True):
        if size > 0:
            canvas.card(x, y, face)
            canvas.write(x + 10, y + 4, str(size) * (size > 1), 11, PAPER)
            x += 31 if size > 1 else 19


def _seat_status(scene: Scene, seat: int) -> str:
    """Return the side panel's note on what a seat has done, such as "picked attic", or ""."""
    view, player = scene.view, scene.view.players[seat]
    question = view.question
    if not player.alive and not (question and question.type == "block"):
        return "eaten"
    if question is None:
        return "evacuated"
    if isinstance(question, Voting):
        for ballot in scene.ballots:
            if ballot.seat == seat:
                choice = "nobody" if ballot.choice is None else ballot.choice
                return f"voted for {choice}" + (f" (+{ballot.extra})" if ballot.extra else "")
        if seat == question.blocked:
            return "blocked"
        if view.order and seat in view.order.voted:
            return "ballot sealed"
        if view.talk and view.talk.pledges and view.talk.pledges[seat] is not None:
            dealt = any(seat in pair for pair in view.talk.deals)
            return f"{'deal' if dealt else 'pledge'}: vote for {view.talk.pledges[seat]}"
    daytime = not scene.night and question.type != "haunt"
    return f"picked {player.applied}" if player.applied and daytime else ""


def _panel_notes(scene: Scene) -> Iterator[str]:
    """Yield the side panel's last lines: the vote, the offer, cards, claims and truces."""
    view, question = scene.view, scene.view.question
    if isinstance(question, Voting):
        yield f"Candidates: {', '.join(map(str, question.candidates))}"
    if isinstance(question, AnswerQuestion):
        offer = question.offer
        yield f"Offer from {offer.seat}: vote for {offer.choice} ({offer.terms})"
    if any(scene.drawn):
        yield f"Drawn: {', '.join(map(str, scene.drawn))}"
    horde = view.history and view.history.horde
    for what, card in (
        ("Horde", horde),
        ("Secret card", scene.forecast),
        (f"Scout {view.scout} claims", not horde and view.talk and view.talk.claim),
        ("Whisper", not horde and scene.whisper),
    ):
        if card:
            yield f"{what}: {attic_card(card)}"
    if view.talk and view.talk.truces:
        yield f"Truces: {', '.join(f'{a} and {b}' for a, b in view.talk.truces)}"
    if view.cards:
        yield f"Cards in the basement deck: {view.cards.deck}"


def _draw_side_panel(canvas: Canvas, scene: Scene) -> None:
    view, teams = scene.view, scene.teams()
    step, y = min(32, 492 / (len(view.players) + len(teams))), 22.0
    for team, seats in enumerate(teams):
        left = sum(view.players[seat].alive for seat in seats)
        canvas.write(PANEL + 16, y + 2, f"Team {TEAMS[team]}", 15, COLOURS[team])
        canvas.write(WIDTH - 14, y + 2, f"{left} of {len(seats)} alive", 12, COLOURS[team], "r")
        for seat in seats:
            y += step
            if seat == view.asked:
                canvas.box((PANEL + 8, y - step / 2, WIDTH - 8, y + step / 2), "#3b4257", 6)
            alive = view.players[seat].alive
            canvas.token(PANEL + 26, y, seat, COLOURS[team] if alive else "#6d7386")
            canvas.write(
                PANEL + 42, y, scene.cast.subject(seat), 14, PAPER if alive else DIM, room=70
            )
            _draw_hand(canvas, scene, seat, y)
            canvas.write(WIDTH - 14, y, _seat_status(scene, seat), 12, DIM, "r", 104)
        y += step
    canvas.line((PANEL + 16, 514, WIDTH - 14, 514), "#3b4257")
    for place, note in enumerate(list(_panel_notes(scene))[:6]):
        canvas.write(PANEL + 16, 530 + 19 * place, note, 13, PAPER, room=292)


def _draw_scene(scene: Scene) -> NDArray[np.uint8]:
    labels = scene.cast.labels  # the built-in font has only English letters
    labels[:] = [name if name.isascii() else f"Seat {seat}" for seat, name in enumerate(labels)]
    canvas = Canvas(WIDTH, HEIGHT, SLATE)
    _draw_backdrop(canvas, scene.night)
    for room in ROOMS:
        _draw_room(canvas, scene, room)
    _draw_outside(canvas, scene)
    canvas.box((0, 0, PANEL, 58), INK)
    canvas.write(16, 19, scene.time, 20, PAPER)
    viewer = scene.cast.viewer
    whose = "from above, with all secrets" if viewer is None else f"as seat {viewer} knows it"
    canvas.write(PANEL - 16, 19, whose, 12, DIM, "r")
    canvas.write(16, 43, scene.turn, 14, "#d9d4c5", room=PANEL - 32)
    _draw_side_panel(canvas, scene)
    return canvas.pixels()


def draw(view: View) -> NDArray[np.uint8]:
    """Draw what the view's seat knows, as uint8 RGB pixels of shape (640, 960, 3)."""
    return _draw_scene(Scene.from_seat(view))


def draw_game(game: Game) -> NDArray[np.uint8]:
    """Draw the game with every seat's secrets, as uint8 RGB pixels of shape (640, 960, 3)."""
    return _draw_scene(Scene.from_above(game))


def as_png(shown: View | Game) -> bytes:
    return to_png(draw_game(shown) if isinstance(shown, Game) else draw(shown))
