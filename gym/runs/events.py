"""What any run's ledger may hold. Whoever only reads ledgers need not import a town to know it."""

import gym.faults.events
import gym.kernel.events
import gym.participants.events
import gym.towns.events

CORE_EVENTS = (
    gym.kernel.events.EVENTS | gym.towns.events.EVENTS | gym.faults.events.EVENTS | gym.participants.events.AGENT_EVENTS
)
