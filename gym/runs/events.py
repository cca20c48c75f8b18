"""What any run's ledger may hold. Whoever only reads ledgers need not import a town to know it."""

import gym.agents.events
import gym.kernel.events
import gym.links.events
import gym.towns.events

CORE_EVENTS = gym.kernel.events.EVENTS | gym.towns.events.EVENTS | gym.links.events.EVENTS | gym.agents.events.EVENTS
