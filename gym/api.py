"""The names that `gym` offers to Python."""

from engine.protocol.events import Operational, Story
from engine.protocol.messages import TownRefusal
from engine.protocol.plan import Plan
from gym.agents.runtimes import Connection, InProcess, Outside, Process
from gym.authoring.catalog import episodes as list_episodes
from gym.authoring.drafts import try_episode
from gym.authoring.recording import record_episode
from gym.authoring.starting import new_episode
from gym.batches.aggregate import Aggregate
from gym.batches.planning import bundle_batch
from gym.batches.running import Progress, run_batch
from gym.batches.statistics import paired_difference
from gym.batches.trial import Trial, run_trial
from gym.episodes.changes import Impair, Recast, Say, Swap
from gym.kernel.catalog import Catalog
from gym.kernel.errors import DefinitionError, Restless
from gym.kernel.ledger import Ledger, Record
from gym.links.policies import DELIVER, HOLD, Crossing, delay, drop
from gym.playing import play, play_async
from gym.repeating.forking import fork
from gym.repeating.replaying import replay
from gym.repeating.resuming import resume, stop
from gym.runs.events import CORE_EVENTS
from gym.runs.execution import ClusterLost, ProgramFinished, Receipt, execute, execute_async
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec
from gym.towns.endpoint import Endpoint, NetworkError, Socket

__all__ = [
    "CORE_EVENTS",
    "DELIVER",
    "HOLD",
    "Aggregate",
    "Catalog",
    "Cluster",
    "ClusterLost",
    "Connection",
    "Crossing",
    "DefinitionError",
    "Endpoint",
    "Impair",
    "InProcess",
    "Ledger",
    "NetworkError",
    "Operational",
    "Outside",
    "Plan",
    "Process",
    "ProgramFinished",
    "Progress",
    "Recast",
    "Receipt",
    "Record",
    "Restless",
    "RunSpec",
    "Say",
    "Society",
    "Socket",
    "Story",
    "Swap",
    "TownRefusal",
    "Trial",
    "bundle_batch",
    "delay",
    "drop",
    "execute",
    "execute_async",
    "fork",
    "list_episodes",
    "new_episode",
    "paired_difference",
    "play",
    "play_async",
    "record_episode",
    "replay",
    "resume",
    "run_batch",
    "run_trial",
    "stop",
    "try_episode",
]
