"""The events that any run's ledger may hold. They are listed here so that reading a ledger imports no town."""

import gym.faults.events
import gym.kernel.events
import gym.participants.events
import gym.towns.events

CORE_EVENTS = (
    gym.kernel.events.EVENTS | gym.towns.events.EVENTS | gym.faults.events.EVENTS | gym.participants.events.AGENT_EVENTS
)
