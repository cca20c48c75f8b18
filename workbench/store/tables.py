"""The store's schema. A change here needs a migration."""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Index, Integer, LargeBinary, MetaData, Table, Text

metadata = MetaData()


def _project() -> Column[str]:
    return Column("project", Text, ForeignKey("projects.id"), primary_key=True)


projects = Table(
    "projects",
    metadata,
    Column("id", Text, primary_key=True),
    Column("folder", Text, nullable=False, unique=True),
    Column("covers_subfolders", Boolean, nullable=False),
    Column("keeps_traces", Boolean, nullable=False),
)

# Immutable. An ID is the SHA-256 of the body.
tasks = Table("tasks", metadata, Column("id", Text, primary_key=True), Column("body", LargeBinary, nullable=False))
versions = Table(
    "versions", metadata, Column("id", Text, primary_key=True), Column("body", LargeBinary, nullable=False)
)
evaluations = Table(
    "evaluations",
    metadata,
    Column("version", Text, primary_key=True),
    Column("engine", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("body", LargeBinary, nullable=False),
)

# The tasks and versions that a project has prepared or submitted, and so may look up and activate.
holdings = Table(
    "holdings",
    metadata,
    _project(),
    Column("kind", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("name", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Index("holdings_by_name", "project", "name", "at"),
)

# One row for each name that has ever been active in a project. `activation` is the event that `version` came from.
routines = Table(
    "routines",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("activation", Integer),
    Column("task", Text),
    Column("version", Text),
    Column("description", Text, nullable=False),
    Column("paused", Boolean, nullable=False),
)

# Append-only. An activation's `preceding` is the activation that undo returns to.
events = Table(
    "events",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("project", Text, ForeignKey("projects.id"), nullable=False),
    Column("name", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("task", Text),
    Column("version", Text),
    Column("replaced", Text),
    Column("preceding", Integer),
    Column("actor", Text, nullable=False),
    Column("reason", Text),
    Column("at", BigInteger, nullable=False),
    Index("events_by_name", "project", "name", "id"),
)

# The latest runs of each routine. Errors are numbered separately, so that good runs do not push them out.
runs = Table(
    "runs",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("errored", Boolean, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    Column("id", Text, nullable=False, index=True),
    Column("version", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
    Column("status", Text, nullable=False),
    Column("trace", LargeBinary),
)

grants = Table(
    "grants",
    metadata,
    _project(),
    Column("kind", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("body", LargeBinary, nullable=False),
)

# The files of each bundled routine as a project last saw them, so that an unchanged one is not compiled again.
releases = Table(
    "releases",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("version", Text, nullable=False),
)

# The names that are offered to every project of the store, and by whom.
shares = Table(
    "shares",
    metadata,
    Column("name", Text, primary_key=True),
    Column("owner", Text, ForeignKey("projects.id"), nullable=False),
)

# A receiving project's own settings for a shared routine. `accepted` is capability names, with spaces between.
receptions = Table(
    "receptions",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("owner", Text, ForeignKey("projects.id"), primary_key=True),
    Column("paused", Boolean, nullable=False),
    Column("accepted", Text, nullable=False),
)

exclusions = Table("exclusions", metadata, _project(), Column("name", Text, primary_key=True))

# The search index of active routines. `audience` is the owning project, or "" for a shared routine's second entry.
words = Table(
    "words",
    metadata,
    Column("audience", Text, primary_key=True),
    Column("name", Text, primary_key=True),
    Column("word", Text, primary_key=True),
    Column("weight", Integer, nullable=False),
    Index("words_by_weight", "audience", "word", "weight", "name"),
    Index("words_by_word", "audience", "word", "name"),
    sqlite_with_rowid=False,  # otherwise the planner prefers to scan the other index
)

# Digests of what this store has seen. They prove that a case is a real trace, or that a batch was started here.
recordings = Table("recordings", metadata, _project(), Column("digest", Text, primary_key=True))

# Where a routine's folder was last seen, and the task that its task file then gave.
folders = Table(
    "folders",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("folder", Text, nullable=False),
    Column("file_digest", Text, nullable=False),
    Column("task", Text, nullable=False),
)

# A passing revision that waits to be applied, and the version that it was made from.
staged = Table(
    "staged",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("version", Text, nullable=False),
    Column("base", Text, nullable=False),
)

# Tokens for the HTTP API and the pages. Only their hashes are kept.
tokens = Table(
    "tokens",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("digest", Text, nullable=False, unique=True),
    Column("scope", Text, nullable=False),
    Column("at", BigInteger, nullable=False),
)

# What a person allows a routine to reach while its active version is one that no person chose.
# `owner` is the project that owns the routine.
allowances = Table(
    "allowances",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("owner", Text, ForeignKey("projects.id"), primary_key=True),
    Column("access", Text, primary_key=True),
)

# How often agents have learned something about a routine's withheld cases, and how often they may.
probes = Table(
    "probes",
    metadata,
    _project(),
    Column("name", Text, primary_key=True),
    Column("used", Integer, nullable=False),
    Column("allowed", Integer, nullable=False),
)

# The versions from elsewhere whose JavaScript is not proved to come from their source.
unproved = Table(
    "unproved", metadata, Column("version", Text, primary_key=True), Column("reason", Text, nullable=False)
)
