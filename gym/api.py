"""The names that `gym` offers to Python."""

from engine.protocol.events import Operational, Story
from engine.protocol.messages import TownRefusal
from engine.protocol.plan import Plan
from gym.authoring.catalog import episodes as list_episodes
from gym.authoring.drafts import new_episode, try_episode
from gym.authoring.recorder import record_episode
from gym.batches.aggregate import Aggregate
from gym.batches.dispatch import Progress, bundle_batch, run_batch
from gym.batches.statistics import paired_difference
from gym.batches.trial import Trial, run_trial
from gym.checkpoints.fork import fork
from gym.checkpoints.replay import replay
from gym.checkpoints.resume import resume, stop
from gym.episodes.changes import Impair, Recast, Say, Swap
from gym.faults.link_policies import DELIVER, HOLD, Crossing, delay, drop
from gym.kernel.events import Catalog, DefinitionError, Restless
from gym.kernel.ledger import Ledger, Record
from gym.participants.actor import Endpoint, NetworkError, Socket
from gym.participants.agent import Connection, InProcess, Outside, Process
from gym.runner import play, play_async
from gym.runs.events import CORE_EVENTS
from gym.runs.execute import ClusterLost, ProgramFinished, Receipt, execute, execute_async
from gym.runs.society import Society
from gym.runs.spec import Cluster, RunSpec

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
