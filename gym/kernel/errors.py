"""What the kernel raises at a program's own mistakes."""


class DefinitionError(ValueError):
    """A catalog or a spec is wrong, and nothing has started."""


class Misuse(ValueError):
    """A call's arguments make no sense, and nothing changed."""


class Restless(Exception):
    """So much happens at one instant that the clock could never move."""
