"""The gym: episodes played in a real town, on a controlled clock, by active routines."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gym.playing import play, play_async

__all__ = ["play", "play_async"]


def __getattr__(name: str) -> Any:
    # The command's --help should not pay for the town's imports.
    if name in __all__:
        import gym.playing

        return getattr(gym.playing, name)
    raise AttributeError(name)
