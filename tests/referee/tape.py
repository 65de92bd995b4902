"""Reading a record one event at a time."""


class Foul(Exception):
    """The record breaks a rule."""


class EndOfRecord(Exception):
    """The record stops before the game does, which is allowed."""


class Tape:
    def __init__(self, events):
        self.events = list(events)
        self.position = 0

    def require(self, condition, complaint):
        if not condition:
            recent = self.events[max(0, self.position - 3) : self.position + 1]
            lines = [str({k: v for k, v in event.items() if k != "legal"}) for event in recent]
            raise Foul("\n".join([f"event {self.position}: {complaint}", *lines]))

    def peek(self, kind):
        """The next event, to read a move or a chance outcome from."""
        if self.position == len(self.events):
            raise EndOfRecord
        event = self.events[self.position]
        self.require(event["type"] == kind, f"expected a {kind} event")
        return event

    def expect(self, type_, /, **fields):
        """Step over the next event, which must have these fields."""
        event = self.peek(type_)
        for name, value in fields.items():
            if name not in event or event[name] != value:
                self.require(False, f"expected {name}={value!r}")
        self.position += 1

    def expect_nothing(self):
        self.require(self.position == len(self.events), "the game is over")
