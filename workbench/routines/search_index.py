"""Finding active routines by the words of their names and descriptions. More routines do not make it slower."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import combinations

from sqlalchemy import Connection, bindparam, intersect, select

from workbench.database import Statement, remove
from workbench.store.tables import shares, words

EVERYONE = ""  # the audience of shared routines. Any other audience is a project's ID
MAX_QUERY_WORDS = 12
# A word that this many routines have is common. It scores less, and only some of its routines are looked at.
COMMON = 10
IN_NAME, IN_DESCRIPTION = 1, 2  # lower is better, so that the index gives the best first

_POSTINGS = Statement(
    select(words.c.name)
    .filter_by(audience=bindparam("audience"), word=bindparam("word"))
    .order_by(words.c.weight, words.c.name)
    .limit(bindparam("most"))
)
_WEIGHTS = (
    select(words.c.name, words.c.word, words.c.weight)
    .filter_by(audience=bindparam("audience"))
    .where(words.c.word.in_(bindparam("words")), words.c.name.in_(bindparam("names")))
)


def terms(text: str) -> list[str]:
    """The distinct words of a text, without case, accents and the most common English endings."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    stems = (re.sub(r"(?<=\w{3})(ies|ing|ed|es|e|y|(?<!s)s)$", "", word[:60]) for word in re.findall(r"[^\W_]+", plain))
    return list(dict.fromkeys(stems))


def update(connection: Connection, project: str, name: str, description: str | None) -> None:
    """Index a routine by its name and description. A description of None removes it from the index."""
    shared = connection.scalar(select(shares.c.name).filter_by(name=name, owner=project))
    weights = dict.fromkeys(terms(description or ""), IN_DESCRIPTION) | dict.fromkeys(terms(name), IN_NAME)
    audiences = [project, EVERYONE] if shared else [project]
    for audience in audiences:
        remove(connection, words, audience=audience, name=name)
        if description is not None:
            rows = [{"audience": audience, "name": name, "word": word, "weight": weights[word]} for word in weights]
            connection.execute(words.insert(), rows)


def ranked(connection: Connection, audience: str, query: str, most: int) -> Counter[str]:
    """Score the routines that match `query` best.

    The number of matching words counts most. Then a rare word beats a common one, and a name beats a description.
    """
    wanted = terms(query)[:MAX_QUERY_WORDS]
    most = max(most, COMMON)
    postings = {
        word: [name for (name,) in _POSTINGS.rows(connection, {"audience": audience, "word": word, "most": most})]
        for word in wanted
    }
    candidates = {name for names in postings.values() for name in names}
    common = [word for word in wanted if len(postings[word]) == most]
    if len(common) > 1:
        with_all = _with_every_word(connection, audience, common, most)
        candidates.update(with_all)
        if not with_all and len(common) > 2:
            for pair in combinations(common[:4], 2):
                candidates.update(_with_every_word(connection, audience, pair, most))
    scores: Counter[str] = Counter()
    if not candidates:
        return scores
    asked = {"audience": audience, "words": wanted, "names": list(candidates)}
    for name, word, weight in connection.execute(_WEIGHTS, asked).all():
        scores[name] += 1000
        if word not in common:
            scores[name] += 30
        if weight == IN_NAME:
            scores[name] += 1
    return scores


def _with_every_word(connection: Connection, audience: str, wanted: Sequence[str], most: int) -> list[str]:
    given = {f"word{number}": word for number, word in enumerate(wanted)}
    return [
        name for (name,) in _intersection(len(wanted)).rows(connection, given | {"audience": audience, "most": most})
    ]


@cache
def _intersection(count: int) -> Statement:
    """A query for the names that have all of `count` words. It is sorted, so the index's lists can be merged."""
    names = select(words.c.name).filter_by(audience=bindparam("audience"))
    lists = (names.filter_by(word=bindparam(f"word{number}")) for number in range(count))
    return Statement(intersect(*lists).order_by("name").limit(bindparam("most")))
